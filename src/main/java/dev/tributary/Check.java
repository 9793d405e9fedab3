package dev.tributary;

import dev.tributary.pipeline.Registry;
import dev.tributary.pipeline.Snapshot;
import io.quarkus.runtime.QuarkusApplication;

/** The {@code check} command. It runs only if start-up has accepted the files. */
public final class Check implements QuarkusApplication {
  private final Registry registry;
  private final JobWiring jobs;

  Check(Registry registry, JobWiring jobs) {
    this.jobs = jobs;
    this.registry = registry;
  }

  @Override
  public int run(String... args) {
    Snapshot snapshot = registry.current();
    System.out.printf(
        "OK: sources: %d, pipelines: %d%s%n",
        snapshot.sources().size(),
        snapshot.pipelines().size(),
        jobs.jobs().map(loaded -> ", jobs: " + loaded.all().size()).orElse(""));
    return 0;
  }
}
