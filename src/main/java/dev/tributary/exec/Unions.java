package dev.tributary.exec;

import dev.tributary.batch.Batch;
import io.smallrye.mutiny.Multi;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.atomic.AtomicBoolean;

/** UNION ALL: the batches of several inputs, as they come. */
final class Unions {
  /** Later inputs start as earlier ones end, so that a source is not sent hundreds of queries. */
  static final int AT_ONCE = 16;

  private Unions() {}

  static Multi<Batch> merge(List<Multi<Batch>> inputs) {
    return Multi.createFrom()
        .deferred(
            () -> {
              Queued queued = new Queued();
              return Multi.createBy()
                  .merging()
                  .withConcurrency(Math.min(inputs.size(), AT_ONCE))
                  .withRequests(1)
                  .streams(inputs.stream().map(input -> queued.watch(input)).toList())
                  .select()
                  .where(queued::remove)
                  .onTermination()
                  .invoke(queued::close);
            });
  }

  /** The batches inside Mutiny's merge, which drops them when it is cancelled or fails. */
  private static final class Queued {
    private final Set<Batch> batches = new HashSet<>();
    private final AtomicBoolean failed = new AtomicBoolean();
    private boolean closed;

    /** Mutiny would print any failure after the first. */
    Multi<Batch> watch(Multi<Batch> input) {
      return input
          .invoke(this::add)
          .onFailure(_ -> failed.getAndSet(true))
          .recoverWithMulti(Multi.createFrom().nothing());
    }

    private synchronized void add(Batch batch) {
      if (closed) {
        batch.close();
      } else {
        batches.add(batch);
      }
    }

    synchronized boolean remove(Batch batch) {
      return batches.remove(batch);
    }

    synchronized void close() {
      closed = true;
      batches.forEach(Batch::close);
      batches.clear();
    }
  }
}
