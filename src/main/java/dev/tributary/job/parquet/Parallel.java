package dev.tributary.job.parquet;

import com.google.common.base.Throwables;
import java.io.IOException;
import java.util.List;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;

/** Work on many files, which mostly waits for a disk or a server. */
final class Parallel {
  private static final int THREADS = 6;

  interface Action<T> {
    void apply(T item) throws IOException;
  }

  private Parallel() {}

  /**
   * Starts nothing after the first failure, and throws that once all that was started has ended.
   */
  static <T> void each(List<T> items, Action<T> action) throws IOException {
    AtomicInteger next = new AtomicInteger();
    AtomicReference<@Nullable Throwable> failure = new AtomicReference<>();
    Runnable work =
        () -> {
          try {
            for (int i; failure.get() == null && (i = next.getAndIncrement()) < items.size(); ) {
              action.apply(items.get(i));
            }
          } catch (IOException | RuntimeException | Error e) {
            failure.compareAndSet(null, e);
          }
        };
    try (ExecutorService helpers =
        Executors.newThreadPerTaskExecutor(Thread.ofPlatform().name("export-files").factory())) {
      for (int i = 1; i < Math.min(THREADS, items.size()); i++) {
        helpers.execute(work);
      }
      work.run();
    }
    rethrow(failure.get());
  }

  /** Throws another thread's failure as it is, if there is one. */
  static void rethrow(@Nullable Throwable failure) throws IOException {
    if (failure != null) {
      Throwables.throwIfUnchecked(failure);
      throw (IOException) failure;
    }
  }
}
