package dev.tributary.batch;

import org.jspecify.annotations.Nullable;

/** A query's failure. The message is shown to the caller, so it names the cause and no secret. */
public class QueryException extends RuntimeException {
  private static final long serialVersionUID = 1L;

  /** Whose fault it is, and so what the caller can do about it. */
  public enum Code {
    /** The SQL does not parse, does not validate, or uses what is not supported. */
    INVALID_SQL,
    /** A parameter's value is missing or does not fit its type. */
    INVALID_PARAMETER,
    /** A value cannot be computed: a failed cast, an overflow, a division by zero. */
    INVALID_VALUE,
    /** The source cannot be reached now; the same request may succeed later. */
    SOURCE_UNAVAILABLE,
    /** The source refused the query, or its answer broke off or cannot be read. */
    SOURCE_FAILED,
    /** A table is no longer as it was when the query was planned. */
    SCHEMA_CHANGED,
    OUT_OF_MEMORY,
    /** The query had to spill, and the disk limit or the disk itself did not let it. */
    OUT_OF_DISK,
    TIMEOUT,
    CANCELLED
  }

  private final Code code;

  public QueryException(Code code, String message) {
    this(code, message, null);
  }

  public QueryException(Code code, String message, @Nullable Throwable cause) {
    super(message, cause);
    this.code = code;
  }

  public Code code() {
    return code;
  }

  @Override
  public String getMessage() {
    return String.valueOf(super.getMessage());
  }
}
