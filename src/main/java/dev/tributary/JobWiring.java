package dev.tributary;

import dev.tributary.batch.Memory;
import dev.tributary.config.ConfigException;
import dev.tributary.job.DestinationType;
import dev.tributary.job.JobService;
import dev.tributary.job.Jobs;
import dev.tributary.job.Ledger;
import dev.tributary.job.Runner;
import dev.tributary.job.parquet.ParquetDestinationType;
import dev.tributary.job.table.TableDestinationType;
import dev.tributary.pipeline.Registry;
import io.quarkus.runtime.ShutdownEvent;
import io.quarkus.runtime.configuration.MemorySize;
import io.vertx.core.Vertx;
import jakarta.enterprise.event.Observes;
import jakarta.enterprise.inject.Produces;
import jakarta.inject.Singleton;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.Executors;
import org.jspecify.annotations.Nullable;

/** Builds the parts that jobs need, if there are jobs. */
@Singleton
final class JobWiring {
  /** A stopped run only has to remove its unfinished files. */
  private static final Duration CLEAN_UP_LIMIT = Duration.ofSeconds(10);

  private final JobSettings settings;
  private @Nullable Jobs jobs;
  private volatile @Nullable JobService service;

  JobWiring(JobSettings settings) {
    atLeast(1, "max-running", settings.maxRunning());
    atLeast(0, "max-queued", settings.maxQueued());
    atLeast(1, "history", settings.history());
    atLeast(1, "slices", settings.slices().orElse(1));
    atLeast(1, "memory", settings.memory().map(size -> size.asBigInteger().signum()).orElse(1));
    this.settings = settings;
  }

  /** Each kind of destination is registered here. */
  private static List<DestinationType> destinationTypes(Vertx vertx, Registry registry) {
    return List.of(
        new ParquetDestinationType(vertx, System.getenv()), new TableDestinationType(registry));
  }

  /** Loads the jobs, once the registry has its tables. */
  void start(Registry registry, Memory memory, Vertx vertx, Duration reload) {
    if (settings.path().isEmpty()) {
      return;
    }
    String command = System.getProperty(Arguments.COMMAND, "serve");
    Jobs loaded = Jobs.load(registry, destinationTypes(vertx, registry), settings.path().get());
    jobs = loaded;
    if (command.equals("check")) {
      return;
    }
    boolean serving = command.equals("serve");
    int cores = Runtime.getRuntime().availableProcessors();
    // Requests keep half of the memory and their own workers, whatever the runs do.
    Memory share =
        memory.share(
            settings
                .memory()
                .map(MemorySize::asLongValue)
                .orElse(memory.limitBytes() / (serving ? 2 : 1)),
            Executors.newFixedThreadPool(
                cores, Thread.ofPlatform().name("tributary-job-worker-", 0).daemon().factory()));
    Runner runner =
        new Runner(
            new Runner.Services(
                registry,
                share,
                ledger(serving, loaded),
                settings.slices().orElse(Math.clamp(cores, 2, 4))),
            new Runner.Limits(settings.maxRunning(), settings.maxQueued()));
    service = new JobService(loaded, runner);
    if (serving && reload.isPositive()) {
      vertx.setPeriodic(
          Math.max(1, reload.toMillis()),
          _ -> vertx.executeBlocking(Executors.callable(loaded::poll)));
    }
  }

  private Ledger ledger(boolean serving, Jobs loaded) {
    Path usual = Path.of(System.getProperty("user.home"), ".tributary", "jobs.db");
    return serving || settings.db().isPresent()
        ? Ledger.open(settings.db().orElse(usual), settings.history(), loaded::afterCrash)
        : Ledger.inMemory(settings.history());
  }

  Optional<Jobs> jobs() {
    return Optional.ofNullable(jobs);
  }

  @Produces
  @Singleton
  JobService.Provider provider() {
    return () -> Optional.ofNullable(service);
  }

  void stop(@Observes ShutdownEvent event) {
    provider().find().ifPresent(started -> started.runner().close(CLEAN_UP_LIMIT));
  }

  private static void atLeast(int least, String name, int value) {
    if (value < least) {
      throw new ConfigException("tributary.jobs." + name + " must be at least " + least);
    }
  }
}
