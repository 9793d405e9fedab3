package dev.tributary.source;

import dev.tributary.algebra.Plan;
import dev.tributary.batch.QueryException;

/**
 * The failure of a {@link SourceQuery} that was too large for its source, before any row. Whoever
 * runs the query runs {@link #parts} in its place.
 */
public final class TryInParts extends QueryException {
  private static final long serialVersionUID = 1L;

  private final transient Plan parts;

  public TryInParts(QueryException refusal, Plan parts) {
    super(refusal.code(), refusal.getMessage(), refusal.getCause());
    this.parts = parts;
  }

  /**
   * A plan with the same rows, whose Fetches are smaller and may fail in this way again. Its Unions
   * read their inputs one after another, and so keep their order.
   */
  public Plan parts() {
    return parts;
  }
}
