package dev.tributary.batch.hash;

import dev.tributary.batch.Arena;
import dev.tributary.batch.Column;
import dev.tributary.batch.Positions;
import dev.tributary.batch.Type;
import java.util.List;

/**
 * Numbers the distinct keys of any number of columns from 0, in the order in which they first come.
 * NULL equals NULL, NaN equals NaN and -0.0 equals 0.0. With no columns, all rows have one key.
 */
public final class KeyTable {
  private final List<ColumnTable> columns;

  /** For each column after the first, pairs the id of the columns before it with its own. */
  private final List<PairTable> pairs;

  private int size;

  public KeyTable(List<Type> types, Arena arena) {
    columns = types.stream().map(type -> new ColumnTable(type, arena)).toList();
    pairs = types.stream().skip(1).map(_ -> new PairTable(arena)).toList();
  }

  public int size() {
    return size;
  }

  /** Each row's id, in a new array. */
  public int[] insert(List<Column> keys, int rows, Arena scratch) {
    return ids(keys, rows, true, scratch);
  }

  /** Each row's id, or -1 for a key that was never inserted, in a new array. */
  public int[] find(List<Column> keys, int rows, Arena scratch) {
    return ids(keys, rows, false, scratch);
  }

  /** The rows at which the ids from {@code known} on, just given by {@link #insert}, first came. */
  public int[] firstRows(int[] ids, int known) {
    int[] rows = new int[size - known];
    for (int row = 0, found = 0; found < rows.length; row++) {
      rows[found] = row;
      found += ids[row] == known + found ? 1 : 0;
    }
    return rows;
  }

  int[] ids(List<Column> keys, int rows, boolean insert, Arena scratch) {
    if (columns.isEmpty()) {
      size |= insert && rows > 0 ? 1 : 0;
      return size == 0 ? Positions.none(rows) : new int[rows];
    }
    int[] ids = columns.getFirst().ids(keys.getFirst(), rows, insert, scratch);
    for (int i = 1; i < columns.size(); i++) {
      int[] seconds = columns.get(i).ids(keys.get(i), rows, insert, scratch);
      ids = pairs.get(i - 1).ids(ids, seconds, insert, scratch);
    }
    size = pairs.isEmpty() ? columns.getFirst().size() : pairs.getLast().size();
    return ids;
  }
}
