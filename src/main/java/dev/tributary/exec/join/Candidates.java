package dev.tributary.exec.join;

import dev.tributary.batch.Arena;
import dev.tributary.batch.Batch;
import dev.tributary.batch.Column;
import dev.tributary.batch.Scope;
import dev.tributary.batch.Widths;
import dev.tributary.exec.rows.RowStore;
import java.util.List;
import java.util.function.IntFunction;
import org.jspecify.annotations.Nullable;

/**
 * Lists the pairs of a left row and a right row of its bucket, a batch at a time. It goes round the
 * left rows with a quota that doubles, so a row that an early pair settles costs little.
 */
final class Candidates {
  final int[] leftRows;
  final int[] rightRows;

  private final Buckets buckets;
  private final int[] pending;
  private final int[] places;
  private final int[] ends;
  private int pendingCount;
  private int visited;
  private int carried;
  private int quota;

  /** {@code ids} has each left row's bucket, or -1. */
  Candidates(Buckets buckets, int[] ids, int firstQuota, int atOnce) {
    this.buckets = buckets;
    this.quota = firstQuota;
    this.pending = new int[ids.length];
    this.places = new int[ids.length];
    this.ends = new int[ids.length];
    long pairs = 0;
    for (int row = 0; row < ids.length; row++) {
      if (ids[row] >= 0) {
        pending[pendingCount++] = row;
        places[row] = buckets.start(ids[row]);
        ends[row] = buckets.end(ids[row]);
        pairs += ends[row] - places[row];
      }
    }
    this.leftRows = new int[(int) Math.min(pairs, atOnce)];
    this.rightRows = new int[leftRows.length];
  }

  /** How many pairs of rows of the mean size make one batch. */
  static int atOnce(Batch left, RowStore right, Scope scope) {
    long bytes =
        Widths.bytes(left.columns(), 0, left.rows()) / Math.max(1, left.rows())
            + Widths.bytes(right.columns(), 0, right.rows()) / Math.max(1, right.rows());
    return Widths.rowsPerBatch(bytes, 1, scope);
  }

  /** Writes the next pairs, leaving out settled left rows, and gives their count; 0 at the end. */
  int next(boolean @Nullable [] settled) {
    int count = 0;
    while (count < leftRows.length && (visited < pendingCount || startRound())) {
      int row = pending[visited++];
      if (settled != null && settled[row]) {
        continue;
      }
      int place = places[row];
      int stop = place + Math.min(ends[row] - place, Math.min(quota, leftRows.length - count));
      for (; place < stop; place++) {
        leftRows[count] = row;
        rightRows[count++] = buckets.row(place);
      }
      places[row] = stop;
      if (stop < ends[row]) {
        pending[carried++] = row;
      }
    }
    return count;
  }

  /** The columns of the pairs, the left side's first, each gathered when it is asked for. */
  IntFunction<Column> columns(Batch left, List<Column> right, int count, Arena arena) {
    int width = left.columns().size();
    return column ->
        column < width
            ? left.column(column).take(leftRows, count, arena)
            : right.get(column - width).take(rightRows, count, arena);
  }

  private boolean startRound() {
    pendingCount = carried;
    carried = 0;
    visited = 0;
    quota = Math.min(2 * quota, Batch.TARGET_ROWS);
    return pendingCount > 0;
  }
}
