package dev.tributary.source.clickhouse;

import dev.tributary.batch.Batch;
import dev.tributary.batch.Field;
import dev.tributary.batch.QueryException;
import dev.tributary.batch.Scope;
import dev.tributary.source.SourceQuery;
import dev.tributary.source.clickhouse.dialect.Shortcut;
import dev.tributary.source.ipc.ArrowStream;
import io.smallrye.mutiny.Multi;
import io.smallrye.mutiny.Uni;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.LongConsumer;
import org.jspecify.annotations.Nullable;

/**
 * A statement, and the columns that are read from its result.
 *
 * @param fallback if the statement is a {@link Shortcut}, what runs when that does not hold
 */
record ClickHouseQuery(
    Server server,
    String text,
    String settings,
    List<Field> fields,
    List<ExternalTable> external,
    @Nullable ClickHouseQuery fallback)
    implements SourceQuery {

  @Override
  public Multi<Batch> read(Scope scope, LongConsumer received) {
    Multi<Batch> rows = Multi.createFrom().deferred(() -> start(scope, received));
    if (fallback == null) {
      return rows;
    }
    return Multi.createFrom()
        .deferred(
            () -> {
              AtomicBoolean started = new AtomicBoolean();
              return rows.invoke(() -> started.set(true))
                  .onFailure(failure -> !started.get() && didNotHold(failure))
                  .recoverWithMulti(fallback.read(scope, received));
            });
  }

  private Multi<Batch> start(Scope scope, LongConsumer received) {
    if (external.isEmpty()) {
      return send(Body.of(text), scope, received);
    }
    return Uni.createFrom()
        .item(() -> scope.guarded(() -> Body.of(text, external)))
        .runSubscriptionOn(scope.workers())
        .onItem()
        .transformToMulti(body -> send(body, scope, received))
        .onFailure(QueryException.class)
        .transform(failure -> server.failedWithRows((QueryException) failure));
  }

  private Multi<Batch> send(Body body, Scope scope, LongConsumer received) {
    ResultStream stream = new ResultStream(server, body, settings, scope.queryId(), received);
    return ArrowStream.read(scope, stream.bytes(), fields, stream::explain);
  }

  private static boolean didNotHold(Throwable failure) {
    return Errors.is(failure, Errors.DECIMAL_OVERFLOW)
        || (failure instanceof Errors.Reported reported
            && reported.getMessage().contains(Shortcut.FAILURE));
  }
}
