package dev.tributary.source.relational;

import io.vertx.core.Future;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;

/** What an {@link Exchange} has its session do. */
interface Request {
  /**
   * Succeeds once every result is whole, or once the rest is no longer {@code wanted}. It may be
   * run again on another session, if nothing came back.
   */
  Future<Void> run(Session session, Consumer<Rows> reader, BooleanSupplier wanted);

  /** Follows {@link #run}, however that ended. If it succeeds, the session is fit for another. */
  default Future<?> tidy(Session session) {
    return Future.succeededFuture();
  }

  /** Statements whose results all come in one round trip. */
  static Request of(String sql) {
    return (session, reader, _) -> session.run(sql, reader);
  }
}
