package dev.tributary.pipeline;

import java.util.List;

/** A request for a pipeline that is not loaded. */
public final class UnknownPipelineException extends RuntimeException {
  private static final long serialVersionUID = 1L;

  private final String requested;
  private final transient List<String> available;

  public UnknownPipelineException(String requested, List<String> available) {
    super("Pipeline '" + requested + "' not found");
    this.requested = requested;
    this.available = available;
  }

  public String requested() {
    return requested;
  }

  public List<String> available() {
    return available;
  }
}
