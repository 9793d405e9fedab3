package dev.tributary.job;

import java.util.Map;
import org.jspecify.annotations.Nullable;

/** A run's refusal or failure. The message is shown to users: it names the cause and no secret. */
public final class JobException extends RuntimeException {
  private static final long serialVersionUID = 1L;

  /** In lower case, each is an {@code error_type} of the API. */
  public enum Kind {
    JOBS_DISABLED,
    UNKNOWN_JOB,
    /** Too many runs wait, or the process is ending. */
    OVERLOADED,
    LEDGER_FAILED,
    /** The request asks for what this job cannot do, such as a backfill. */
    INVALID_REQUEST,
    /** The query's columns do not suit the destination. */
    SCHEMA_MISMATCH,
    /** Another run is writing there. */
    DESTINATION_BUSY,
    /** The destination cannot be read or written. */
    DESTINATION_FAILED
  }

  private final Kind kind;
  private final transient Map<String, Object> details;

  public JobException(Kind kind, String message) {
    this(kind, message, Map.of(), null);
  }

  public JobException(Kind kind, String message, @Nullable Throwable cause) {
    this(kind, message, Map.of(), cause);
  }

  public JobException(
      Kind kind, String message, Map<String, Object> details, @Nullable Throwable cause) {
    super(message, cause);
    this.kind = kind;
    this.details = details;
  }

  public Kind kind() {
    return kind;
  }

  /** The {@code details} of the API's envelope. */
  public Map<String, Object> details() {
    return details;
  }

  @Override
  public String getMessage() {
    return String.valueOf(super.getMessage());
  }
}
