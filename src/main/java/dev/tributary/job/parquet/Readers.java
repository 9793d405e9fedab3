package dev.tributary.job.parquet;

import dev.tributary.job.JobQuery;
import dev.tributary.job.TimeSpan;
import java.io.IOException;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Function;
import java.util.function.Supplier;

/**
 * Threads that each read the next slice in turn. After a failure nobody waits for the others: the
 * end of the run stops their queries.
 */
final class Readers {
  private final List<TimeSpan> slices;
  private final Function<TimeSpan, JobQuery> query;
  private final boolean flushEach;
  private final List<CompletableFuture<Void>> done;
  private final AtomicInteger next = new AtomicInteger();

  /**
   * With {@code flushEach} a slice's rows reach the files as it ends, otherwise by the last's end.
   */
  Readers(List<TimeSpan> slices, Function<TimeSpan, JobQuery> query, boolean flushEach) {
    this.slices = slices;
    this.query = query;
    this.flushEach = flushEach;
    this.done = slices.stream().map(_ -> new CompletableFuture<Void>()).toList();
  }

  /** Starts reading. Days and hours outside {@code wanted} are skipped. */
  void start(int threads, Supplier<Router> routers, TimeSpan wanted) {
    for (int i = 0; i < Math.min(threads, slices.size()); i++) {
      Router router = routers.get();
      Thread.ofPlatform().name("export-reader").daemon().start(() -> read(router, wanted));
    }
  }

  private void read(Router router, TimeSpan wanted) {
    try {
      for (int slice = next.getAndIncrement(), following;
          slice < slices.size();
          slice = following) {
        router.read(query.apply(slices.get(slice)), wanted);
        following = next.getAndIncrement();
        if (flushEach || following >= slices.size()) {
          router.flush();
        }
        done.get(slice).complete(null);
      }
    } catch (IOException | RuntimeException | Error e) {
      done.forEach(slice -> slice.completeExceptionally(e));
    }
  }

  /** Waits for a slice, or for the failure of any. */
  void await(int slice) throws IOException {
    try {
      done.get(slice).join();
    } catch (CompletionException e) {
      Parallel.rethrow(Objects.requireNonNull(e.getCause()));
    }
  }
}
