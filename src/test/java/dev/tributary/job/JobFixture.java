package dev.tributary.job;

import dev.tributary.batch.Memory;
import dev.tributary.config.ContextFile;
import dev.tributary.pipeline.Registry;
import dev.tributary.source.SourceServices;
import dev.tributary.source.clickhouse.ClickHouseSourceType;
import dev.tributary.source.csv.CsvSourceType;
import dev.tributary.source.influxdb.InfluxSourceType;
import dev.tributary.source.influxdb1.Influx1SourceType;
import dev.tributary.testing.Deployment;
import dev.tributary.testing.Eventually;
import io.vertx.core.Vertx;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ForkJoinPool;
import java.util.function.Function;

/** Runs jobs in this process, over a deployment's sources. Closing it checks for leaked memory. */
public final class JobFixture implements AutoCloseable {
  private static final Duration PATIENCE = Duration.ofMinutes(2);

  private final Deployment files;
  private final List<DestinationType> destinations;
  private final Vertx vertx = Vertx.vertx();
  private final Memory memory = new Memory(512L << 20, 512L << 20, ForkJoinPool.commonPool());
  private final Registry registry;
  private final Runner runner;

  /** {@code environment} has the variables that the sources name. */
  public JobFixture(
      Deployment files,
      Map<String, String> environment,
      Function<Vertx, DestinationType> destination) {
    this(files, environment, destination, new Runner.Limits(2, 10), Ledger.inMemory(100));
  }

  JobFixture(
      Deployment files,
      Map<String, String> environment,
      Function<Vertx, DestinationType> destination,
      Runner.Limits limits,
      Ledger ledger) {
    this.files = files;
    destinations = List.of(destination.apply(vertx));
    SourceServices services = new SourceServices(vertx, environment, PATIENCE, 16);
    registry =
        new Registry(
            List.of(
                new ClickHouseSourceType(services),
                new InfluxSourceType(services),
                new Influx1SourceType(services),
                new CsvSourceType(services)),
            new Registry.Options(true, PATIENCE, PATIENCE, true, 0),
            ForkJoinPool.commonPool());
    registry.load(ContextFile.load(files.publish().context()), List.of());
    runner = new Runner(new Runner.Services(registry, memory, ledger, 3), limits);
  }

  /** A job's file. {@code spec} is what stands under that key, not indented. */
  public static String yaml(String name, String spec) {
    return "kind: job\nmetadata: {name: %s, version: '1'}\nspec:\n%s"
        .formatted(name, spec.indent(2));
  }

  /** Writes and loads a job. */
  public Job job(String name, String spec) {
    return load(files.file(name + ".yaml", yaml(name, spec))).named(name);
  }

  public Jobs load(Path path) {
    return Jobs.load(registry, destinations, path);
  }

  public Runner runner() {
    return runner;
  }

  /** Gives the run's id. */
  public String submit(Job job, RunRequest request) {
    return runner.submit(job, request, null).id();
  }

  public String submit(Job job) {
    return submit(job, new RunRequest(Map.of(), null));
  }

  /** Waits for a run to end, in whatever way. */
  public RunRecord outcome(String id) {
    return runner
        .outcome(id)
        .orTimeout(PATIENCE.toSeconds(), java.util.concurrent.TimeUnit.SECONDS)
        .join();
  }

  public RunRecord run(Job job) {
    return outcome(submit(job));
  }

  @Override
  public void close() {
    runner.close(PATIENCE);
    registry.close();
    Eventually.holds(() -> memory.allocatedBytes() == 0);
    vertx.close();
  }
}
