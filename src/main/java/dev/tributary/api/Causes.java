package dev.tributary.api;

import dev.tributary.batch.QueryException;
import org.jboss.logging.Logger;
import org.jboss.logging.Logger.Level;
import org.jspecify.annotations.Nullable;

/**
 * How much of a query's failure a caller is told. The cause may quote a row that the pipeline's
 * filter would have hidden, or a source's address, tables and cells.
 */
final class Causes {
  private static final Logger LOG = Logger.getLogger("dev.tributary.causes");

  private Causes() {}

  /** The failure's message, or only its kind. A cause that is withheld goes to the log. */
  static String told(QueryException failure, Caller caller, String requestId) {
    String instead = instead(failure.code(), caller);
    if (instead == null) {
      return failure.getMessage();
    }
    LOG.logf(
        failure.code() == QueryException.Code.INVALID_VALUE ? Level.DEBUG : Level.WARN,
        "The cause of request %s: %s",
        requestId,
        failure.getMessage().replaceAll("\\p{Cc}", " "));
    return instead;
  }

  /** What the caller is told in place of a failure's message; null if they may see that. */
  static @Nullable String instead(QueryException.Code code, Caller caller) {
    String kind =
        switch (code) {
          case INVALID_VALUE ->
              "A value cannot be computed, as in a failed cast, an overflow or a division by zero";
          case SOURCE_FAILED -> "A source refused the query, or its answer broke off";
          case SOURCE_UNAVAILABLE -> "A source cannot be reached";
          case SCHEMA_CHANGED -> "The query no longer fits its tables";
          case INVALID_SQL, INVALID_PARAMETER, OUT_OF_MEMORY, OUT_OF_DISK, TIMEOUT, CANCELLED ->
              null;
        };
    boolean ofRow = code == QueryException.Code.INVALID_VALUE;
    if (kind == null || caller.may(Right.SQL) || (!ofRow && caller.may(Right.METADATA))) {
      return null;
    }
    return "%s. The right '%s' shows the cause".formatted(kind, ofRow ? "sql" : "metadata");
  }
}
