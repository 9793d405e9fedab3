package dev.tributary.source.cassandra;

import io.smallrye.mutiny.Uni;
import java.util.List;
import java.util.concurrent.Executor;
import org.jspecify.annotations.Nullable;

/** One protocol's way to one table. No method blocks, and a server's failure is a {@link Fault}. */
interface Backend extends AutoCloseable {
  /**
   * Rows, with a value for each column that was asked for.
   *
   * @param next the state that leads to the next page, if there may be one
   * @param bytes the size of the answer
   */
  record Page(List<@Nullable Object[]> rows, @Nullable String next, long bytes) {}

  /** The most that one answer may hold. */
  int MAX_ANSWER_BYTES = 64 << 20;

  Uni<Layout> describe();

  Uni<Void> probe();

  /** At most {@code rows} rows, decoded on {@code workers}. Cancellation abandons the request. */
  Uni<Page> page(Select select, @Nullable String state, int rows, Executor workers);

  /** What {@link #page} sends, for EXPLAIN. */
  String text(Select select);

  /**
   * Writes rows whose keys differ, once. It gives each row's fault, or null if it is written, or
   * fails with the fault of them all.
   */
  Uni<List<@Nullable Fault>> insert(List<Insert> rows);

  @Override
  void close();
}
