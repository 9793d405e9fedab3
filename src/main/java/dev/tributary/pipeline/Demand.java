package dev.tributary.pipeline;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A kind of query, for sharing out places and workers.
 *
 * @param pipeline null for ad-hoc SQL
 * @param sources those that it reads, as far as they are known
 */
record Demand(@Nullable String pipeline, List<String> sources) {
  /** Ad-hoc SQL that is yet to be planned. */
  static final Demand UNKNOWN = new Demand(null, List.of());

  static Demand of(@Nullable String pipeline, List<OpenSource> sources) {
    return new Demand(pipeline, sources.stream().map(OpenSource::name).toList());
  }
}
