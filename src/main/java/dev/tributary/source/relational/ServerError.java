package dev.tributary.source.relational;

import dev.tributary.batch.QueryException;
import io.vertx.sqlclient.DatabaseException;
import java.util.function.Predicate;

/** A failure that the server reported. Its own error may name the user, so it is not the cause. */
final class ServerError extends QueryException {
  private static final long serialVersionUID = 1L;

  private final transient DatabaseException error;

  ServerError(Code code, String message, DatabaseException error) {
    super(code, message);
    this.error = error;
  }

  static boolean matches(Throwable failure, Predicate<DatabaseException> test) {
    return failure instanceof ServerError reported && test.test(reported.error);
  }
}
