package dev.tributary.job;

import dev.tributary.config.JobDefinition;

/** A kind of destination. One instance serves the process. */
public interface DestinationType {
  /** The key under {@code spec.destination} that selects this kind, such as {@code path}. */
  String key();

  /**
   * Checks a definition without touching the destination.
   *
   * @throws dev.tributary.config.ConfigException if it is refused
   */
  Destination create(JobDefinition job);
}
