package dev.tributary.source;

import dev.tributary.batch.QueryException;

/**
 * A source refused a statement that came with held rows. Its {@link Connector#intake} is now lower,
 * so the query may succeed if it is placed again.
 */
public final class RowsRefused extends QueryException {
  private static final long serialVersionUID = 1L;

  public RowsRefused(QueryException refusal) {
    super(refusal.code(), refusal.getMessage(), refusal);
  }
}
