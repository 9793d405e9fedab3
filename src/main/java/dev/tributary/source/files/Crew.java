package dev.tributary.source.files;

import static java.util.Objects.requireNonNull;

import com.google.common.base.Throwables;
import com.google.common.util.concurrent.Uninterruptibles;
import dev.tributary.storage.Patience;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Executor;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;

/**
 * Blocking work on a list, with help from other threads. The caller works too, and waits only for
 * items that are under way, so a busy pool costs it nothing but the help.
 */
public final class Crew {
  private static final int HELPERS = 7;

  /** The work on one item. */
  public interface Task<T, R> {
    R apply(T item) throws IOException;
  }

  private Crew() {}

  static <T, R> List<R> map(List<T> items, Task<T, R> task, Executor pool) throws IOException {
    List<FutureTask<R>> results =
        items.stream().map(item -> new FutureTask<>(() -> task.apply(item))).toList();
    AtomicInteger next = new AtomicInteger();
    AtomicBoolean over = new AtomicBoolean();
    Callable<Boolean> help =
        () -> {
          for (int i; !over.get() && (i = next.getAndIncrement()) < results.size(); ) {
            results.get(i).run();
          }
          return true;
        };
    for (int i = 0; i < Math.min(HELPERS, items.size() - 1); i++) {
      pool.execute(new FutureTask<>(() -> Patience.until(over::get, help)));
    }
    try {
      List<R> all = new ArrayList<>();
      for (FutureTask<R> result : results) {
        result.run();
        all.add(await(result));
      }
      return all;
    } finally {
      over.set(true);
    }
  }

  private static <R> R await(FutureTask<R> result) throws IOException {
    while (!Patience.isOver()) {
      try {
        return Uninterruptibles.getUninterruptibly(result, 100, TimeUnit.MILLISECONDS);
      } catch (TimeoutException e) {
        // The caller may have left meanwhile.
      } catch (ExecutionException e) {
        Throwable cause = requireNonNull(e.getCause());
        Throwables.throwIfUnchecked(cause);
        throw (IOException) cause;
      }
    }
    throw new IOException("nobody waits for the result");
  }
}
