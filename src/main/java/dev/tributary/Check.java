package dev.tributary;

import dev.tributary.pipeline.Registry;
import dev.tributary.pipeline.Snapshot;
import io.quarkus.runtime.QuarkusApplication;

/** The {@code check} command. It runs only if start-up has accepted the files. */
public final class Check implements QuarkusApplication {
  private final Registry registry;

  Check(Registry registry) {
    this.registry = registry;
  }

  @Override
  public int run(String... args) {
    Snapshot snapshot = registry.current();
    System.out.printf(
        "OK: sources: %d, pipelines: %d%n", snapshot.sources().size(), snapshot.pipelines().size());
    return 0;
  }
}
