package dev.tributary.batch;

import java.util.HashSet;
import java.util.List;
import java.util.Set;

/**
 * Rows as columns; there may be no columns. A batch keeps its columns' buffers alive, and has one
 * owner, who closes it or passes it on.
 */
public final class Batch implements AutoCloseable {
  /** The size that producers aim for. Consumers take any. */
  public static final int TARGET_ROWS = 8192;

  /**
   * An output of a {@link Stage} that is dropped. A long job gives it between its steps, to let
   * cancellation and other queries in.
   */
  public static final Batch NOT_YET = new Batch(List.of(), 0);

  private final List<Column> columns;
  private final int rows;
  private boolean closed;

  public Batch(List<Column> columns, int rows) {
    this.columns = List.copyOf(columns);
    this.rows = rows;
    for (Column column : columns) {
      assert column.length() == rows : column.length() + " rows in a batch of " + rows;
      column.forEachBuffer(Buffer::retain);
    }
  }

  public List<Column> columns() {
    return columns;
  }

  public Column column(int index) {
    return columns.get(index);
  }

  public int rows() {
    return rows;
  }

  /** The size of the buffers that the columns view. */
  public long bytes() {
    long[] total = {0};
    columns.forEach(column -> column.forEachBuffer(buffer -> total[0] += buffer.size()));
    return total[0];
  }

  /** The memory that the batch keeps alive: all of a buffer, of which a column may view a part. */
  public long retainedBytes() {
    Set<Buffer> roots = new HashSet<>();
    columns.forEach(column -> column.forEachBuffer(buffer -> roots.add(buffer.root())));
    return roots.stream().mapToLong(Buffer::size).sum();
  }

  /** A new batch of the rows at the first {@code count} positions, where -1 gives NULLs. */
  public Batch take(int[] positions, int count, Arena arena) {
    return new Batch(columns.stream().map(c -> c.take(positions, count, arena)).toList(), count);
  }

  @Override
  public void close() {
    if (!closed) {
      closed = true;
      columns.forEach(column -> column.forEachBuffer(Buffer::release));
    }
  }
}
