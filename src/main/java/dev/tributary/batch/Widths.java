package dev.tributary.batch;

import java.util.List;
import org.jspecify.annotations.Nullable;

/** Adds up the sizes of rows that are about to be gathered, to tell how many make one batch. */
public final class Widths {
  private final int count;
  private long fixed;
  private long @Nullable [] varying;

  public Widths(int count) {
    this.count = count;
  }

  public static long bytes(List<Column> columns, int from, int to) {
    long total = 0;
    for (Column column : columns) {
      total += column.bytes(from, to);
    }
    return total;
  }

  /** How many rows of this mean size make one batch. */
  public static int rowsPerBatch(long bytes, long rows, Scope scope) {
    return Math.clamp(scope.batchBytes() / (1 + bytes / Math.max(1, rows)), 1, Batch.TARGET_ROWS);
  }

  /** Counts the rows at the positions from {@code rows[first]} on, where -1 is a NULL. */
  public Widths add(List<Column> columns, int[] rows, int first) {
    for (Column column : columns) {
      switch (column.type().layout()) {
        case BIT -> fixed++;
        case LONG, DOUBLE -> fixed += 8;
        case INT128 -> fixed += 16;
        case BYTES, LIST, STRUCT -> addVarying(column, rows, first);
      }
    }
    return this;
  }

  private void addVarying(Column column, int[] rows, int first) {
    long[] sizes = varying == null ? new long[count] : varying;
    varying = sizes;
    boolean nested = column.type().isNested();
    for (int i = 0; i < count; i++) {
      int row = rows[first + i];
      if (row >= 0) {
        sizes[i] +=
            nested ? column.bytes(row, row + 1) : 4L + column.offset(row + 1) - column.offset(row);
      }
    }
  }

  /** How many of the first rows fit one batch; at least one, if there is any. */
  public int fitting(Scope scope) {
    long left = scope.batchBytes();
    int most = (int) Math.min(count, Math.max(1, left / Math.max(1, fixed)));
    for (int i = 0; varying != null && i < most; i++) {
      left -= fixed + varying[i];
      if (left < 0) {
        return Math.max(1, i);
      }
    }
    return most;
  }
}
