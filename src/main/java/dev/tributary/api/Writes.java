package dev.tributary.api;

import dev.tributary.pipeline.HeldOutput;
import dev.tributary.pipeline.Registry;
import dev.tributary.source.Output;
import dev.tributary.source.Output.Failure;
import dev.tributary.source.OutputTable;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.Timer;
import io.quarkus.runtime.ShutdownDelayInitiatedEvent;
import io.quarkus.runtime.ShutdownEvent;
import io.smallrye.mutiny.Uni;
import jakarta.enterprise.event.Observes;
import jakarta.enterprise.event.Reception;
import jakarta.inject.Singleton;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.SortedMap;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import org.eclipse.microprofile.config.inject.ConfigProperty;

/**
 * The rows that requests have queued. They are written even if the caller or the process leaves.
 */
@Singleton
final class Writes {
  /** How a request's rows fared. */
  record Outcome(int rows, SortedMap<Integer, Failure> failures) {}

  private record Open(Output output, CompletableFuture<?> write) {}

  private static final System.Logger LOG = System.getLogger(Writes.class.getName());

  private final Registry registry;
  private final MeterRegistry meters;
  private final Duration patience;
  private final Set<Open> open = ConcurrentHashMap.newKeySet();
  private volatile boolean ending;

  Writes(
      Registry registry,
      MeterRegistry meters,
      @ConfigProperty(name = "quarkus.shutdown.timeout") Duration patience) {
    this.registry = registry;
    this.meters = meters;
    this.patience = patience;
  }

  /** Queues rows now. It throws if the source takes none, or has no room. */
  Uni<Outcome> start(String source, Function<OutputTable, List<Output.Row>> reader) {
    HeldOutput held = HeldOutput.of(registry, source);
    try {
      Output output = held.table().output();
      List<Output.Row> rows = reader.apply(held.table());
      int count = rows.size();
      Timer.Sample clock = Timer.start(meters);
      CompletableFuture<SortedMap<Integer, Failure>> write = output.offer(rows);
      if (write == null) {
        throw new ApiError(
            429, "output_full", "The queue of '" + source + "' is full; no row was taken");
      }
      Open entry = new Open(output, write);
      open.add(entry);
      if (ending) {
        output.hurry();
      }
      // Cancelling what whenComplete gives would skip it, and so a caller gets a copy of that.
      return Uni.createFrom()
          .completionStage(
              write
                  .whenComplete(
                      (_, _) -> {
                        clock.stop(OutputMetrics.duration(source).register(meters));
                        open.remove(entry);
                        held.close();
                      })
                  .copy())
          .map(failures -> new Outcome(count, failures));
    } catch (RuntimeException | Error e) {
      held.close();
      throw e;
    }
  }

  /** Requests are about to be waited for, so their rows must not linger. */
  void hurry(@Observes(notifyObserver = Reception.IF_EXISTS) ShutdownDelayInitiatedEvent event) {
    ending = true;
    open.forEach(entry -> entry.output.hurry());
  }

  /** For the rows of callers who have left. */
  void flush(@Observes(notifyObserver = Reception.IF_EXISTS) ShutdownEvent event) {
    open.forEach(entry -> entry.output.hurry());
    CompletableFuture.allOf(open.stream().map(Open::write).toArray(CompletableFuture[]::new))
        .completeOnTimeout(null, patience.toMillis(), TimeUnit.MILLISECONDS)
        .join();
    long lost =
        open.stream().map(Open::output).distinct().mapToLong(it -> it.counts().queued()).sum();
    if (lost > 0) {
      LOG.log(System.Logger.Level.WARNING, "The process ends with " + lost + " rows unwritten");
    }
  }
}
