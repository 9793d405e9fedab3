package dev.tributary.exec.rows;

import dev.tributary.batch.Arena;
import dev.tributary.batch.Buffer;
import dev.tributary.batch.Column;
import dev.tributary.batch.ColumnBuilder;
import dev.tributary.batch.Positions;
import dev.tributary.batch.QueryException;
import dev.tributary.batch.QueryException.Code;
import dev.tributary.batch.Type;
import java.util.List;

/** Rows that an operator holds, copied into one contiguous column each. */
public final class RowStore {
  private final List<Type> types;
  private Arena current;
  private Arena spare;
  private List<ColumnBuilder> builders;
  private int rows;

  public RowStore(List<Type> types, Arena arena) {
    this(types, 0, arena);
  }

  public RowStore(List<Type> types, int expectedRows, Arena arena) {
    this.types = types;
    this.current = arena.child();
    this.spare = arena.child();
    this.builders = builders(types, expectedRows, current);
  }

  public int rows() {
    return rows;
  }

  /** The rows so far, valid until {@link #keep}. */
  public List<Column> columns() {
    return builders.stream().map(ColumnBuilder::build).toList();
  }

  public void append(List<Column> columns, int count) {
    appendRange(columns, 0, count);
  }

  public void appendRange(List<Column> columns, int from, int to) {
    grow(to - from);
    for (int i = 0; i < builders.size(); i++) {
      builders.get(i).appendRange(columns.get(i), from, to);
    }
  }

  public void append(List<Column> columns, int[] positions, int count) {
    grow(count);
    for (int i = 0; i < builders.size(); i++) {
      builders.get(i).append(columns.get(i), positions, count);
    }
  }

  /**
   * Keeps only the rows at the first {@code count} positions, in that order, and frees the rest.
   */
  public void keep(Buffer positions, int count) {
    List<Column> before = columns();
    Arena old = current;
    current = spare;
    spare = old;
    builders = builders(types, count, current);
    rows = 0;
    while (rows < count) {
      int[] kept = Positions.read(positions, rows, Positions.batchEnd(rows, count));
      append(before, kept, kept.length);
    }
    old.close();
  }

  private void grow(int count) {
    // The 128-bit layout indexes longs by twice the row.
    if (count >= (1 << 30) - rows) {
      throw new QueryException(
          Code.OUT_OF_MEMORY, "A step of the query holds more than a billion rows at once");
    }
    rows += count;
  }

  private static List<ColumnBuilder> builders(List<Type> types, int rows, Arena arena) {
    return types.stream().map(type -> new ColumnBuilder(type, rows, arena)).toList();
  }
}
