package dev.tributary.api;

import dev.tributary.pipeline.HeldOutput;
import dev.tributary.pipeline.Registry;
import dev.tributary.source.Output;
import io.micrometer.core.instrument.FunctionCounter;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.Timer;
import io.quarkus.runtime.StartupEvent;
import jakarta.annotation.Priority;
import jakarta.enterprise.event.Observes;
import jakarta.inject.Singleton;
import jakarta.interceptor.Interceptor;
import java.util.HashSet;
import java.util.Set;
import java.util.function.ToLongFunction;

/** The meters of the sources that are written to, by requests and by jobs. */
@Singleton
final class OutputMetrics {
  private static final String PREFIX = "tributary.output.";
  private static final String SOURCE = "source";

  private final MeterRegistry meters;
  private final Registry registry;
  private final Set<String> registered = new HashSet<>();

  OutputMetrics(MeterRegistry meters, Registry registry) {
    this.meters = meters;
    this.registry = registry;
  }

  static Timer.Builder duration(String source) {
    return Timer.builder(PREFIX + "write.duration")
        .description("From when a request's rows are queued until all are written or have failed")
        .tag(SOURCE, source);
  }

  void start(@Observes @Priority(Interceptor.Priority.LIBRARY_AFTER) StartupEvent event) {
    registry.watch(snapshot -> HeldOutput.all(snapshot).forEach(table -> register(table.source())));
  }

  private void register(String source) {
    if (!registered.add(source)) {
      return;
    }
    String rows = "Rows, by whether they were written, failed, or found the queue full";
    counter("rows", rows, source, Output.Counts::written, "outcome", "written");
    counter("rows", rows, source, Output.Counts::failed, "outcome", "failed");
    counter("rows", rows, source, Output.Counts::turnedAway, "outcome", "turned_away");
    counter("retries", "How often a row was sent again", source, Output.Counts::retried);
    counter("batches", "Batches that were sent", source, Output.Counts::batches);
    Gauge.builder(PREFIX + "queued.rows", () -> count(source, Output.Counts::queued))
        .description("Rows that are waiting or on their way")
        .tag(SOURCE, source)
        .register(meters);
    duration(source).register(meters);
  }

  private void counter(
      String name, String help, String source, ToLongFunction<Output.Counts> part, String... tags) {
    FunctionCounter.builder(PREFIX + name, this, _ -> count(source, part))
        .description(help)
        .tag(SOURCE, source)
        .tags(tags)
        .register(meters);
  }

  /** By name, since a reload may have replaced the source. Its counts then start again. */
  private double count(String source, ToLongFunction<Output.Counts> part) {
    return HeldOutput.all(registry.current()).stream()
        .filter(table -> table.source().equals(source))
        .mapToDouble(table -> (double) part.applyAsLong(table.output().counts()))
        .sum();
  }
}
