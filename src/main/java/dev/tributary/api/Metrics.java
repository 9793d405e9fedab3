package dev.tributary.api;

import com.google.common.collect.Maps;
import dev.tributary.batch.Disk;
import dev.tributary.batch.Memory;
import dev.tributary.pipeline.OpenSource;
import dev.tributary.pipeline.Pipeline;
import dev.tributary.pipeline.Queries;
import dev.tributary.pipeline.Registry;
import dev.tributary.pipeline.Reloader;
import dev.tributary.pipeline.Snapshot;
import io.micrometer.core.instrument.Counter;
import io.micrometer.core.instrument.FunctionCounter;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.MultiGauge;
import io.micrometer.core.instrument.Tags;
import io.micrometer.core.instrument.Timer;
import io.quarkus.runtime.Startup;
import jakarta.inject.Provider;
import jakarta.inject.Singleton;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Supplier;
import java.util.function.ToDoubleFunction;
import java.util.stream.LongStream;

/** Every meter of ours. Each label's values come from the user's files or from a fixed list. */
@Singleton
@Startup
final class Metrics {
  /** The {@code pipeline} label of ad-hoc SQL. */
  static final String AD_HOC = "(query)";

  /** The {@code pipeline} label of a request for a pipeline that is not loaded. */
  static final String UNKNOWN = "(unknown)";

  private static final Duration[] BUCKETS =
      LongStream.of(1, 2, 5, 10, 25, 50, 100, 250, 500, 1000, 2500, 5000, 10_000, 30_000)
          .mapToObj(Duration::ofMillis)
          .toArray(Duration[]::new);

  record PipelineMeters(Counter successes, Counter errors, Timer duration) {}

  record SourceMeters(Counter rows, Counter bytes, Counter errors, Timer duration) {}

  private final MeterRegistry meters;
  private final Map<String, PipelineMeters> pipelines = new ConcurrentHashMap<>();
  private final Map<String, SourceMeters> sources = new ConcurrentHashMap<>();
  private final Map<String, Map<ResultCache.Status, Counter>> caches = new ConcurrentHashMap<>();

  Metrics(
      MeterRegistry meters,
      Registry registry,
      Reloader reloader,
      Queries queries,
      Memory memory,
      ResponseBuffers buffers,
      RequestMemory requests,
      Provider<CachedCalls> cache) {
    this.meters = meters;
    gauge("queries.running", "Queries that are running", queries::running);
    gauge("queries.queued", "Queries that wait for their turn", queries::queued);
    gauge("memory.arrow.used.bytes", "Arrow memory in use", memory::allocatedBytes);
    gauge("memory.arrow.limit.bytes", "Arrow memory that queries share", memory::limitBytes);
    gauge("spill.used.bytes", "Disk space in use by spill files", memory.disk()::usedBytes);
    gauge("spill.limit.bytes", "Disk space that queries share", memory.disk()::limitBytes);
    FunctionCounter.builder("tributary.spill.written.bytes", memory.disk(), Disk::writtenBytes)
        .description("Bytes written to spill files")
        .register(meters);
    gauge(
        "memory.request.used.bytes",
        "Heap that is set aside for large requests",
        requests::usedBytes);
    gauge("memory.response.used.bytes", "Pooled memory that holds responses", buffers::usedBytes);
    gauge("cache.used.bytes", "Heap that holds cached results", () -> cache.get().usedBytes());
    gauge("cache.limit.bytes", "Heap that cached results share", () -> cache.get().limitBytes());
    gauge(
        "reload.failing",
        "1 while the files on disk are refused and older ones are served",
        () -> reloader.status().problem() == null ? 0 : 1);
    reloads("applied", reloader, it -> it.status().applied());
    reloads("refused", reloader, it -> it.status().refused());
    for (String state : List.of("ready", "waiting", "broken")) {
      Gauge.builder("tributary.pipelines", () -> count(registry.current(), state))
          .description("Loaded pipelines, by state")
          .tag("state", state)
          .register(meters);
    }
    MultiGauge up =
        MultiGauge.builder("tributary.source.up")
            .description("1 if the source answered when it was last asked")
            .register(meters);
    registry.watch(snapshot -> follow(snapshot, up));
  }

  static String state(Pipeline pipeline) {
    return switch (pipeline) {
      case Pipeline.Ready _ -> "ready";
      case Pipeline.Waiting _ -> "waiting";
      case Pipeline.Broken _ -> "broken";
    };
  }

  PipelineMeters pipeline(String label) {
    return pipelines.computeIfAbsent(
        label,
        _ -> {
          Tags tags = Tags.of("pipeline", label);
          String requests = "Requests that ran a query, or tried to";
          return new PipelineMeters(
              counter("requests", requests, tags.and("status", "success")),
              counter("requests", requests, tags.and("status", "error")),
              timer("request.duration", "From a request's arrival to its last byte", tags));
        });
  }

  Counter cache(String label, ResultCache.Status status) {
    return Objects.requireNonNull(
        caches
            .computeIfAbsent(
                label,
                _ -> Maps.toMap(List.of(ResultCache.Status.values()), s -> cacheCounter(label, s)))
            .get(status));
  }

  private Counter cacheCounter(String label, ResultCache.Status status) {
    Tags tags = Tags.of("pipeline", label, "result", status.name().toLowerCase(Locale.ROOT));
    return counter("cache.requests", "Requests for a cached pipeline, by their answer", tags);
  }

  Counter errors(String label, String errorType) {
    Tags tags = Tags.of("pipeline", label, "error_type", errorType);
    return counter("errors", "Failed requests, by the envelope's error type", tags);
  }

  SourceMeters source(String name) {
    return sources.computeIfAbsent(
        name,
        _ -> {
          Tags tags = Tags.of("source", name);
          return new SourceMeters(
              counter("source.rows", "Rows received from the source", tags),
              counter("source.bytes", "Bytes received from the source", tags),
              counter("source.errors", "Queries that failed at the source", tags),
              timer("source.query.duration", "From a source query's start to its end", tags));
        });
  }

  /** Series start at zero when their subject is loaded, so that a rate sees the first request. */
  private void follow(Snapshot snapshot, MultiGauge up) {
    snapshot.pipelines().forEach(pipeline -> pipeline(pipeline.name()));
    snapshot.sources().forEach(entry -> source(entry.source().name()));
    up.register(snapshot.sources().stream().map(entry -> row(entry.source())).toList(), true);
  }

  private static MultiGauge.Row<?> row(OpenSource source) {
    return MultiGauge.Row.of(
        Tags.of("source", source.name()), source, it -> it.problem() == null ? 1 : 0);
  }

  private static long count(Snapshot snapshot, String state) {
    return snapshot.pipelines().stream().filter(pipeline -> state(pipeline).equals(state)).count();
  }

  private void gauge(String name, String description, Supplier<Number> value) {
    Gauge.builder("tributary." + name, value).description(description).register(meters);
  }

  private void reloads(String result, Reloader reloader, ToDoubleFunction<Reloader> count) {
    FunctionCounter.builder("tributary.reloads", reloader, count)
        .description("Changes to the context and pipeline files")
        .tag("result", result)
        .register(meters);
  }

  private Counter counter(String name, String description, Tags tags) {
    return Counter.builder("tributary." + name)
        .description(description)
        .tags(tags)
        .register(meters);
  }

  private Timer timer(String name, String description, Tags tags) {
    return Timer.builder("tributary." + name)
        .description(description)
        .tags(tags)
        .serviceLevelObjectives(BUCKETS)
        .register(meters);
  }
}
