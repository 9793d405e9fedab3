package dev.tributary.plan;

import dev.tributary.batch.QueryException;

/** A request's value that is missing or does not fit its parameter. */
public final class ParameterException extends QueryException {
  private static final long serialVersionUID = 1L;

  private final String parameter;
  private final String reason;

  public ParameterException(String parameter, String reason) {
    super(Code.INVALID_PARAMETER, "Parameter '" + parameter + "': " + reason);
    this.parameter = parameter;
    this.reason = reason;
  }

  public String parameter() {
    return parameter;
  }

  public String reason() {
    return reason;
  }
}
