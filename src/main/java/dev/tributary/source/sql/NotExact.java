package dev.tributary.source.sql;

/** Thrown while a statement is written, to refuse the plan. It is cheap: it has no stack trace. */
public final class NotExact extends RuntimeException {
  private static final long serialVersionUID = 1L;

  /** Takes what completes "ClickHouse is not sent …", such as "a join on floats". */
  public NotExact(String what) {
    super(what, null, false, false);
  }
}
