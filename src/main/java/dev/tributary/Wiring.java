package dev.tributary;

import dev.tributary.api.ApiOptions;
import dev.tributary.batch.Disk;
import dev.tributary.batch.Memory;
import dev.tributary.batch.QueryException;
import dev.tributary.config.ConfigException;
import dev.tributary.pipeline.Maintenance;
import dev.tributary.pipeline.Queries;
import dev.tributary.pipeline.Registry;
import dev.tributary.pipeline.Reloader;
import dev.tributary.pipeline.Snapshot;
import dev.tributary.source.SourceServices;
import io.quarkus.runtime.ImageMode;
import io.quarkus.runtime.ShutdownEvent;
import io.quarkus.runtime.StartupEvent;
import io.quarkus.runtime.configuration.MemorySize;
import io.smallrye.mutiny.infrastructure.Infrastructure;
import io.vertx.core.Vertx;
import jakarta.enterprise.event.Observes;
import jakarta.enterprise.inject.Disposes;
import jakarta.enterprise.inject.Produces;
import jakarta.inject.Singleton;
import java.nio.file.Path;
import java.util.concurrent.Executor;
import java.util.concurrent.Executors;
import org.eclipse.microprofile.config.Config;
import org.jboss.logging.Logger;

/** Builds the plain-Java parts from the settings, and loads the files before the port opens. */
@Singleton
final class Wiring {
  private static final Logger LOG = Logger.getLogger(Wiring.class);

  private final Settings settings;
  private final MemoryBudget budget;
  private final Executor workers;
  private final Maintenance maintenance = new Maintenance();

  Wiring(Settings settings, Vertx vertx) {
    SettingsCheck.check(settings, vertx);
    this.settings = settings;
    this.budget = budget(settings.memory());
    this.workers =
        Executors.newFixedThreadPool(
            workerCount(), Thread.ofPlatform().name("tributary-worker-", 0).daemon().factory());
  }

  private int workerCount() {
    return settings.query().workers().orElse(Runtime.getRuntime().availableProcessors());
  }

  void start(
      @Observes StartupEvent event,
      ApiOptions checkedFirst,
      Registry registry,
      Reloader reloader,
      Memory memory,
      JobWiring jobs,
      Vertx vertx) {
    // Quarkus has Mutiny copy thread-locals around every callback, and nothing here reads them.
    Infrastructure.clearInterceptors();
    Infrastructure.setDroppedExceptionHandler(Wiring::logDropped);
    reloader.load();
    jobs.start(registry, memory, vertx, settings.reload().interval());
    maintenance.start(
        registry,
        reloader,
        new Maintenance.Intervals(
            settings.reload().interval(),
            settings.sources().probeInterval(),
            settings.sources().refreshInterval()));
    Snapshot loaded = registry.current();
    LOG.infof(
        "Loaded %d sources and %d pipelines. Memory in MiB: limit %d, heap %d, network %d, Arrow %d",
        loaded.sources().size(),
        loaded.pipelines().size(),
        budget.limit() >> 20,
        budget.heap() >> 20,
        budget.network() >> 20,
        memory.limitBytes() >> 20);
    if (budget.exceedsLimit(memory.limitBytes())) {
      LOG.warnf(
          "The heap, the network and Arrow may take more than the memory limit of %d MiB. To fit"
              + " it, start with -Xmx%dm and leave tributary.memory.arrow unset",
          budget.limit() >> 20, (budget.limit() >> 20) / 4);
    }
  }

  /**
   * When several parts of a query fail, its caller hears of the first and Mutiny drops the rest.
   */
  private static void logDropped(Throwable failure) {
    Logger.Level level =
        failure instanceof QueryException ? Logger.Level.DEBUG : Logger.Level.ERROR;
    LOG.log(level, "A query failed again after it had ended", failure);
  }

  void stop(@Observes ShutdownEvent event) {
    maintenance.close();
  }

  void close(@Disposes Registry registry) {
    registry.close();
  }

  @Produces
  @Singleton
  Registry registry(Vertx vertx) {
    Settings.Sources sources = settings.sources();
    SourceServices services =
        new SourceServices(
            vertx, System.getenv(), sources.connectTimeout(), sources.maxConnections());
    Registry.Options options =
        new Registry.Options(
            sources.required(),
            // Longer than a source's own limit, whose failure says more.
            sources.connectTimeout().multipliedBy(2),
            sources.schemaTimeout(),
            settings.query().pushdown(),
            settings.query().cachedPlans());
    return new Registry(SourceTypes.all(services), options, maintenance.planner());
  }

  @Produces
  @Singleton
  Reloader reloader(Registry registry) {
    Path context =
        settings
            .ctx()
            .orElseThrow(
                () -> new ConfigException("no context file: give --ctx FILE (see --help)"));
    return new Reloader(registry, context, settings.pipeline().orElse(null));
  }

  @Produces
  @Singleton
  Memory memory() {
    long shared = settings.memory().arrow().map(MemorySize::asLongValue).orElse(budget.arrow());
    long each = settings.memory().query().map(MemorySize::asLongValue).orElse(shared / 4 * 3);
    Path directory =
        settings.spill().directory().orElseGet(() -> Path.of(System.getProperty("java.io.tmpdir")));
    Disk disk = new Disk(directory, settings.spill().limit().asLongValue());
    return new Memory(shared, each, workers, workerCount(), disk);
  }

  @Produces
  @Singleton
  Queries queries(Registry registry, Memory memory) {
    Settings.Query query = settings.query();
    int maxRunning = query.maxRunning().orElse(budget.maxRunning());
    int perSource = settings.sources().maxRunning().orElse(Queries.sourceShare(maxRunning));
    return new Queries(
        registry,
        memory,
        workers,
        new Queries.Limits(maxRunning, perSource, query.maxQueued(), query.timeout()));
  }

  @Produces
  @Singleton
  ApiOptions api(Config config) {
    return ApiSettings.options(settings, config);
  }

  private static MemoryBudget budget(Settings.MemoryLimits limits) {
    Runtime runtime = Runtime.getRuntime();
    long limit =
        limits
            .limit()
            .map(MemorySize::asLongValue)
            .orElseGet(() -> ContainerLimit.read(Path.of("/")).orElse(4 * runtime.maxMemory()));
    return MemoryBudget.of(limit, runtime.maxMemory(), ImageMode.current().isNativeImage());
  }
}
