package dev.tributary.source.clickhouse;

import dev.tributary.algebra.Plan;
import dev.tributary.batch.Batch;
import dev.tributary.batch.Scope;
import dev.tributary.source.Connector;
import dev.tributary.source.Lessons;
import dev.tributary.source.SourceQuery;
import io.smallrye.mutiny.Multi;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Function;
import java.util.function.LongConsumer;
import org.jspecify.annotations.Nullable;

/**
 * A top-N by a float. ClickHouse's own running threshold loses NaN rows, so one from earlier
 * results is tried in its place. If that leaves too few rows, the whole query runs.
 *
 * <p>The threshold may come from another caller's rows. So it is not in {@link #text}, and no error
 * that could quote it is passed on. Nor are the bytes of a short result, which tell how many rows
 * pass it.
 */
record TopQuery(
    TopRows top,
    SourceQuery whole,
    Lessons<Threshold> thresholds,
    Function<Plan, Connector.Offer> offers)
    implements SourceQuery {

  @Override
  public String text() {
    return whole.text();
  }

  @Override
  public Multi<Batch> read(Scope scope, LongConsumer received) {
    return Multi.createFrom()
        .deferred(
            () -> {
              Threshold known = thresholds.about(top.plan());
              Ending ending = new Ending();
              return rows(known != null && known.held() ? known.value() : null, scope, received)
                  .invoke(batch -> scope.guarded(() -> ending.see(batch)))
                  .onCompletion()
                  .invoke(() -> thresholds.learn(top.plan(), ending::threshold));
            });
  }

  private Multi<Batch> rows(@Nullable Double threshold, Scope scope, LongConsumer received) {
    Multi<Batch> all = whole.read(scope, received);
    if (threshold == null || !(offers.apply(top.within(threshold)) instanceof SourceQuery near)) {
      return all;
    }
    AtomicLong bytes = new AtomicLong();
    return near.read(scope, bytes::addAndGet)
        .collect()
        .asList()
        .onFailure(TopQuery::mayBeDueToThreshold)
        .recoverWithItem(List.of())
        .onItem()
        .transformToMulti(
            batches -> {
              if (batches.stream().mapToLong(Batch::rows).sum() == top.rows()) {
                received.accept(bytes.get());
                return Multi.createFrom().iterable(batches);
              }
              batches.forEach(Batch::close);
              return all;
            });
  }

  /** A statement that the server or its administrator stopped is not started again. */
  private static boolean mayBeDueToThreshold(Throwable failure) {
    return failure instanceof Errors.Reported
        && !Errors.is(failure, Errors.KILLED, Errors.TIMED_OUT);
  }

  /** How a result ends. */
  private final class Ending {
    private long rows;
    private @Nullable Double key;

    Batch see(Batch batch) {
      if (batch.rows() > 0) {
        rows += batch.rows();
        key = (Double) batch.column(top.key().column()).get(batch.rows() - 1);
      }
      return batch;
    }

    Threshold threshold(@Nullable Threshold known) {
      return Threshold.after(known, rows == top.rows() ? key : null, top.key().descending());
    }
  }
}
