package dev.tributary.batch.hash;

import dev.tributary.batch.Buffer;
import dev.tributary.batch.Column;
import dev.tributary.batch.Type;
import java.util.Arrays;
import java.util.List;

/** Hashes rows so that keys which a {@link KeyTable} takes as equal have equal hashes. */
public final class RowHash {
  private static final long NULL = 0x5851F42D4C957F2DL;

  private RowHash() {}

  /** Rows that collide under one seed are spread by another. */
  public static long[] of(List<Column> keys, int rows, int seed) {
    long[] hashes = new long[rows];
    Arrays.fill(hashes, mix(NULL, seed));
    for (Column key : keys) {
      for (int row = 0; row < rows; row++) {
        hashes[row] = mix(hashes[row], word(key, row));
      }
    }
    return hashes;
  }

  private static long word(Column column, int row) {
    if (column.isNull(row)) {
      return NULL;
    }
    Buffer values = column.values();
    return switch (column.type().layout()) {
      case BIT -> values.getBit(row) ? 1 : 0;
      case LONG -> values.getLong(row);
      case DOUBLE -> Double.doubleToLongBits(values.getDouble(row) + 0.0);
      case INT128 -> mix(mix(NULL, values.getLong(2 * row)), values.getLong(2 * row + 1));
      case BYTES ->
          BytesTable.word(
              column.data(), column.offset(row), column.offset(row + 1) - column.offset(row));
      case LIST, STRUCT -> nestedWord(column, row);
    };
  }

  private static long nestedWord(Column column, int row) {
    boolean list = column.type().layout() == Type.Layout.LIST;
    int from = list ? column.offset(row) : row;
    int to = list ? column.offset(row + 1) : row + 1;
    long hash = 1;
    for (Column child : column.children()) {
      for (int i = from; i < to; i++) {
        hash = mix(hash + 1, word(child, i));
      }
    }
    return hash;
  }

  /** The multipliers are not a {@link WordTable}'s, so that one partition's keys fill all of it. */
  private static long mix(long hash, long word) {
    long mixed = (hash ^ word) * 0xBF58476D1CE4E5B9L;
    mixed = (mixed ^ (mixed >>> 29)) * 0x94D049BB133111EBL;
    return mixed ^ (mixed >>> 32);
  }
}
