package dev.tributary.source.relational;

import dev.tributary.algebra.Plans;
import io.vertx.core.Future;
import io.vertx.core.Promise;
import io.vertx.sqlclient.Cursor;
import io.vertx.sqlclient.PreparedStatement;
import io.vertx.sqlclient.SqlConnection;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Reads a statement through the client's cursor: a portal in PostgreSQL, and COM_STMT_FETCH in
 * MySQL. The server is asked for more rows only when the reader has taken those before.
 */
final class CursorRead implements Request {
  /** Fetches double from here, so an early end is cheap and a long result has few round trips. */
  static final int FETCH_ROWS = 10_000;

  private static final int MOST_FETCH_ROWS = 80_000;
  private static final int ALL_ROWS = 0;

  private final Product product;
  private final List<String> checks;
  private final String statement;
  private volatile @Nullable PreparedStatement prepared;
  private int fetch = FETCH_ROWS;

  /** The results of {@code checks} come first, and each has no rows. */
  CursorRead(Product product, List<String> checks, String statement) {
    this.product = product;
    this.checks = checks;
    this.statement = statement;
  }

  @Override
  public Future<Void> run(Session session, Consumer<Rows> reader, BooleanSupplier wanted) {
    prepared = null;
    Cursors cursors = product.cursors();
    String explain = cursors.explain(statement);
    List<String> ahead = explain == null ? checks : Plans.concat(checks, List.of(explain));
    String opening = cursors.begin() + product.preamble() + String.join("; ", ahead);
    return session.run(
        connection ->
            open(connection, opening)
                .compose(
                    cursor -> {
                      Promise<Void> done = Promise.promise();
                      read(cursor, session, wanted, done);
                      return done.future();
                    }),
        rows -> {
          if (explain == null || rows.result() != checks.size()) {
            reader.accept(rows);
          } else if (Rows.texts(List.of(rows), rows.result()).stream()
              .anyMatch(line -> cursors.needsOneFetch(line.getFirst()))) {
            fetch = ALL_ROWS;
          }
        });
  }

  /** Both are sent at once. The second fails if the first did, whose error then says more. */
  private Future<Cursor> open(SqlConnection connection, String opening) {
    Future<?> opened =
        opening.isEmpty() ? Future.succeededFuture() : connection.query(opening).execute();
    Future<PreparedStatement> ready = connection.prepare(statement).onSuccess(it -> prepared = it);
    return ready.transform(_ -> opened.compose(_ -> ready)).map(PreparedStatement::cursor);
  }

  /** Composed futures would keep a link for each fetch, so one promise serves them all. */
  private void read(Cursor cursor, Session session, BooleanSupplier wanted, Promise<Void> done) {
    session.whenResumed(
        () -> {
          if (!wanted.getAsBoolean()) {
            done.complete();
            return;
          }
          cursor
              .read(fetch)
              .onFailure(done::fail)
              .onSuccess(
                  _ -> {
                    if (cursor.hasMore()) {
                      fetch = Math.min(2 * fetch, MOST_FETCH_ROWS);
                      read(cursor, session, wanted, done);
                    } else {
                      done.complete();
                    }
                  });
        });
  }

  /** The statement is closed within the transaction, while a pooler still gives us its server. */
  @Override
  public Future<?> tidy(Session session) {
    PreparedStatement open = prepared;
    String end = product.cursors().end();
    return session
        .run(
            connection ->
                Future.join(
                    open == null ? Future.succeededFuture() : open.close(),
                    end == null ? Future.succeededFuture() : connection.query(end).execute()),
            _ -> {})
        .timeout(Session.SHORT_SECONDS, TimeUnit.SECONDS)
        .onFailure(_ -> session.abort());
  }
}
