package dev.tributary.source;

import io.smallrye.mutiny.Uni;
import java.util.List;

/**
 * One configured source. No method blocks. Failures are {@link
 * dev.tributary.batch.QueryException}s, with the code SOURCE_UNAVAILABLE where the source cannot be
 * reached.
 */
public interface Source extends AutoCloseable {
  /** Reads the tables' schemas afresh: one table, or a catalog's. */
  Uni<List<SourceTable>> tables();

  /** Asks the source, cheaply, whether it would answer a query now. */
  Uni<Void> probe();

  /** Called when no query uses the source any more. */
  @Override
  void close();
}
