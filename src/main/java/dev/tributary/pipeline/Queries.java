package dev.tributary.pipeline;

import dev.tributary.batch.Memory;
import io.smallrye.mutiny.Uni;
import io.vertx.core.Context;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.Executor;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

/** Runs statements within the limits on their number and their time. */
public final class Queries {
  /** The {@code timeout} includes the wait for a turn, and the caller's reading of the result. */
  public record Limits(int maxRunning, int maxRunningPerSource, int maxQueued, Duration timeout) {}

  /** Who asks. Both ids may be the caller's own choice, so neither is unique. */
  public record Caller(String requestId, @Nullable String sessionId) {}

  /** What all queries share. */
  record Services(
      Registry registry,
      Memory memory,
      Turns workers,
      Admission<RunningQuery> admission,
      Duration timeout) {
    Duration timeLimit(Statement statement) {
      Snapshot current = registry.current();
      Duration own =
          statement instanceof Statement.Call call && current.hasPipeline(call.pipeline())
              ? current.pipeline(call.pipeline()).definition().serving().timeout()
              : null;
      return own == null ? timeout : own;
    }
  }

  private final Services services;
  private final AtomicLong ids = new AtomicLong();

  public Queries(Registry registry, Memory memory, Executor workers, Limits limits) {
    Admission<RunningQuery> admission = new Admission<>(limits, RunningQuery::admit);
    this.services = new Services(registry, memory, new Turns(workers), admission, limits.timeout());
  }

  /** The part of the process's places that one source gets by default. */
  public static int sourceShare(int places) {
    return places - places / 4;
  }

  /**
   * Runs a statement and ends on {@code context}, where it must be subscribed to. By then, and also
   * after a cancellation, the query's memory is freed and its sources are told to stop.
   */
  public Uni<Void> run(Context context, Caller caller, Statement statement, Delivery delivery) {
    return Uni.createFrom()
        .emitter(
            outcome ->
                new RunningQuery(
                        ids.incrementAndGet(), caller, statement, delivery, services, context)
                    .start(outcome));
  }

  /** The pipeline's own timeout, or else the usual one. */
  public Duration timeLimit(Statement statement) {
    return services.timeLimit(statement);
  }

  /** The running queries, then the waiting ones. */
  public List<RunningQuery> all() {
    return services.admission().all();
  }

  public int running() {
    return services.admission().running();
  }

  public int queued() {
    return services.admission().queued();
  }
}
