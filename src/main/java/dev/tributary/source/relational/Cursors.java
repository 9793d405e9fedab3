package dev.tributary.source.relational;

import io.vertx.sqlclient.DatabaseException;
import org.jspecify.annotations.Nullable;

/** What is particular to one product's cursors. */
public interface Cursors {
  /** Whether the server computes and stores a cursor's whole result before it gives a row. */
  boolean materialise();

  /** What comes before all else in a request that has a cursor. */
  String begin();

  /** What undoes {@link #begin}, if anything must. */
  @Nullable String end();

  /** A statement that gives the plan of another, if fetching in parts can make a plan slower. */
  @Nullable String explain(String statement);

  /** Whether this line of a plan says that it is fast only if all its rows are fetched at once. */
  boolean needsOneFetch(String line);

  /** Whether the error is the cursor's alone, so that the statement may succeed without one. */
  boolean isRefusal(DatabaseException error);
}
