package dev.tributary.source;

import dev.tributary.config.SourceDefinition;

/** A kind of source. One instance serves the process, so its sources can share connections. */
public interface SourceType {
  /** The {@code type} in a context file. */
  String name();

  /**
   * Checks a definition without contacting the source.
   *
   * @throws dev.tributary.config.ConfigException if it is refused
   */
  Source create(SourceDefinition definition);
}
