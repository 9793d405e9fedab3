package dev.tributary.api;

import static java.util.concurrent.TimeUnit.NANOSECONDS;

import dev.tributary.algebra.Plan;
import dev.tributary.exec.Observer;
import io.opentelemetry.api.trace.Span;
import java.time.Duration;
import java.util.concurrent.atomic.AtomicLong;
import org.jboss.logging.Logger;
import org.jspecify.annotations.Nullable;

/** Reports one request to the metrics, the trace and the log. */
final class Observation implements Observer {
  private static final Logger LOG = Logger.getLogger("dev.tributary.requests");
  private static final Logger SLOW = Logger.getLogger("dev.tributary.slow");

  private final Metrics metrics;
  private final @Nullable Trace trace;
  private final Duration slowQuery;
  private final String requestId;
  private final String pipeline;
  private final long startedNanos = System.nanoTime();
  private final AtomicLong sourceRows = new AtomicLong();
  private final AtomicLong sourceBytes = new AtomicLong();
  private volatile boolean ended;

  Observation(
      Metrics metrics,
      @Nullable Trace trace,
      Duration slowQuery,
      String requestId,
      String pipeline) {
    this.metrics = metrics;
    this.trace = trace;
    this.slowQuery = slowQuery;
    this.requestId = requestId;
    this.pipeline = pipeline;
  }

  long startedNanos() {
    return startedNanos;
  }

  @Override
  public Step fetching(Plan.Fetch fetch, String source, String text) {
    return new SourceStep(metrics.source(source), trace == null ? null : trace.sourceQuery(source));
  }

  void cached(ResultCache.Status status) {
    metrics.cache(pipeline, status).increment();
  }

  boolean hasEnded() {
    return ended;
  }

  void ended(@Nullable ApiError error) {
    ended = true;
    long nanos = System.nanoTime() - startedNanos;
    Metrics.PipelineMeters meters = metrics.pipeline(pipeline);
    meters.duration().record(nanos, NANOSECONDS);
    (error == null ? meters.successes() : meters.errors()).increment();
    if (error != null) {
      metrics.errors(pipeline, error.type()).increment();
      // The message stays out of the log: it may quote the caller's values.
      Logger.Level level = error.status() >= 500 ? Logger.Level.WARN : Logger.Level.DEBUG;
      LOG.logf(
          level,
          "Request %s for %s failed: %d %s",
          requestId,
          pipeline,
          error.status(),
          error.type());
    }
    if (slowQuery.isPositive() && nanos >= slowQuery.toNanos()) {
      SLOW.warnf(
          "Slow query: request %s for %s took %d ms and read %d rows, %d bytes from its sources",
          requestId, pipeline, NANOSECONDS.toMillis(nanos), sourceRows.get(), sourceBytes.get());
    }
    if (trace != null) {
      trace.end(error);
    }
  }

  private final class SourceStep implements Step {
    private final Metrics.SourceMeters meters;
    private final @Nullable Span span;
    private final long started = System.nanoTime();
    private final AtomicLong rows = new AtomicLong();
    private final AtomicLong bytes = new AtomicLong();

    SourceStep(Metrics.SourceMeters meters, @Nullable Span span) {
      this.meters = meters;
      this.span = span;
    }

    @Override
    public void rows(int count) {
      meters.rows().increment(count);
      rows.addAndGet(count);
      sourceRows.addAndGet(count);
    }

    @Override
    public void bytes(long count) {
      meters.bytes().increment((double) count);
      bytes.addAndGet(count);
      sourceBytes.addAndGet(count);
    }

    @Override
    public void ended(@Nullable Throwable failure) {
      meters.duration().record(System.nanoTime() - started, NANOSECONDS);
      if (failure != null) {
        meters.errors().increment();
      }
      if (span != null) {
        Trace.end(span, rows.get(), bytes.get(), failure != null);
      }
    }
  }
}
