package dev.tributary.job;

import dev.tributary.batch.Batch;
import dev.tributary.batch.Scope;
import org.jspecify.annotations.Nullable;

/**
 * One reading of a query, for one thread at a time. A few batches are fetched ahead. Its memory is
 * freed by {@link #close} and by nothing else, so its batches need no guard until then.
 */
public interface Rows extends AutoCloseable {
  /**
   * Waits for the next batch, which the caller closes. Null means that the result was whole.
   *
   * @throws dev.tributary.batch.QueryException if the query fails or the run is stopped
   */
  @Nullable Batch next();

  /** The memory of this reading, for arenas of the caller's own. */
  Scope scope();

  /** Stops the query if it still runs, and frees every batch of it. */
  @Override
  void close();
}
