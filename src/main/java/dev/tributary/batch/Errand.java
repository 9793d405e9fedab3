package dev.tributary.batch;

import java.util.List;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.IntConsumer;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Work that another worker may do for a stage. Whoever needs it first does it, so the stage waits
 * only for work that is under way, and a busy pool costs it nothing but the help.
 */
public final class Errand {
  private final Scope scope;
  private final Runnable work;
  private final AtomicBoolean taken = new AtomicBoolean();
  private final CompletableFuture<@Nullable Throwable> outcome = new CompletableFuture<>();

  public Errand(Scope scope, Runnable work) {
    this.scope = scope;
    this.work = work;
  }

  /** Runs {@code work} for each number below {@code count}. None is running when this ends. */
  public static void forEach(int count, Scope scope, IntConsumer work) {
    List<Errand> all =
        IntStream.range(0, count).mapToObj(i -> new Errand(scope, () -> work.accept(i))).toList();
    Queue<Errand> open = new ConcurrentLinkedQueue<>(all);
    for (int i = 1; i < Math.min(count, scope.parallelism()); i++) {
      help(open, scope);
    }
    all.forEach(Errand::run);
    all.forEach(Errand::settle);
    all.forEach(Errand::join);
  }

  /** A helper goes to the back of the pool's queue after each errand, behind other queries. */
  private static void help(Queue<Errand> open, Scope scope) {
    scope
        .workers()
        .execute(
            () -> {
              for (Errand next = open.poll(); next != null; next = open.poll()) {
                if (next.run()) {
                  help(open, scope);
                  return;
                }
              }
            });
  }

  public void offer() {
    scope.workers().execute(this::run);
  }

  /** Does the work, unless it was taken before, and says whether it did. */
  public boolean run() {
    if (!take()) {
      return false;
    }
    try {
      if (!scope.guard(work)) {
        scope.check();
      }
      outcome.complete(null);
    } catch (RuntimeException | Error e) {
      outcome.complete(e);
    }
    return true;
  }

  public boolean isDone() {
    return outcome.isDone();
  }

  /** Waits for work that was taken, and throws its failure. */
  public void join() {
    switch (outcome.join()) {
      case RuntimeException failure -> throw failure;
      case Error failure -> throw failure;
      case null, default -> {}
    }
  }

  /** After this the work is not running, and never will. */
  public void settle() {
    if (take()) {
      outcome.complete(null);
    }
    outcome.join();
  }

  private boolean take() {
    return !taken.getAndSet(true);
  }
}
