package dev.tributary.pipeline;

import static java.lang.System.Logger.Level.ERROR;
import static java.util.concurrent.TimeUnit.MILLISECONDS;

import io.smallrye.mutiny.Uni;
import java.time.Duration;
import java.util.concurrent.Executor;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.function.Supplier;

/** The background work that keeps a registry current, on threads that queries do not wait for. */
public final class Maintenance implements AutoCloseable {
  /** How often to do each thing; zero is never. */
  public record Intervals(Duration reload, Duration probe, Duration schemaRefresh) {}

  private static final System.Logger LOG = System.getLogger(Maintenance.class.getName());

  // A reload may keep one thread waiting for a slow source. The other is free for planning.
  private final ScheduledExecutorService threads =
      Executors.newScheduledThreadPool(
          2, Thread.ofPlatform().name("tributary-maintenance-", 0).daemon().factory());

  public Executor planner() {
    return threads;
  }

  public void start(Registry registry, Reloader reloader, Intervals intervals) {
    every(intervals.reload(), reloader::poll);
    every(intervals.probe(), () -> launch(registry::probeAll));
    every(intervals.schemaRefresh(), () -> launch(registry::refreshAll));
  }

  @Override
  public void close() {
    threads.shutdownNow();
  }

  @SuppressWarnings("FutureReturnValueIgnored") // The task logs its own failures.
  private void every(Duration interval, Runnable task) {
    if (interval.isPositive()) {
      Runnable guarded =
          () -> {
            try {
              task.run();
            } catch (RuntimeException | Error e) {
              failed(e);
            }
          };
      long millis = Math.max(1, interval.toMillis());
      threads.scheduleWithFixedDelay(guarded, millis, millis, MILLISECONDS);
    }
  }

  private void launch(Supplier<Uni<Void>> work) {
    work.get().subscribe().with(_ -> {}, this::failed);
  }

  private void failed(Throwable failure) {
    if (!threads.isShutdown()) {
      LOG.log(ERROR, "Background work failed", failure);
    }
  }
}
