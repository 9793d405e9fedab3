package dev.tributary.plan;

import dev.tributary.batch.QueryException;

/** A request's value that is missing or does not fit its parameter. */
public final class ParameterException extends QueryException {
  private static final long serialVersionUID = 1L;

  private final String parameter;

  ParameterException(String parameter, String reason) {
    super(Code.INVALID_PARAMETER, "Parameter '" + parameter + "': " + reason);
    this.parameter = parameter;
  }

  public String parameter() {
    return parameter;
  }
}
