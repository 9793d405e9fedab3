package dev.tributary;

import io.quarkus.runtime.configuration.MemorySize;
import io.smallrye.config.ConfigMapping;
import io.smallrye.config.WithDefault;
import java.nio.file.Path;
import java.util.Optional;
import java.util.OptionalInt;

/** The settings of jobs. A test checks that docs/jobs.md lists each with its default. */
@ConfigMapping(prefix = "tributary.jobs")
public interface JobSettings {
  /** A job file, or a directory of them. Without it, there are no jobs. */
  Optional<Path> path();

  /** The ledger. A server's default is ~/.tributary/jobs.db. */
  Optional<Path> db();

  /** How many runs go on at once. */
  @WithDefault("2")
  int maxRunning();

  /** How many more may wait. */
  @WithDefault("100")
  int maxQueued();

  /** How many finished runs of each job the ledger keeps. */
  @WithDefault("500")
  int history();

  /** How many slices one run reads at once. */
  OptionalInt slices();

  /** How much of the Arrow memory all runs together may hold. */
  Optional<MemorySize> memory();
}
