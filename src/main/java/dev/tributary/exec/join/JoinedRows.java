package dev.tributary.exec.join;

import dev.tributary.algebra.Plans;
import dev.tributary.batch.Arena;
import dev.tributary.batch.Batch;
import dev.tributary.batch.Column;
import dev.tributary.batch.Positions;
import dev.tributary.batch.Widths;
import dev.tributary.exec.rows.Job;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Pairs of a left and a right row, where -1 gives NULLs, put side by side a batch at a time. */
final class JoinedRows implements Job {
  private final List<Column> left;
  private final int[] leftRows;
  private final List<Column> right;
  private final int[] rightRows;
  private final int count;
  private boolean isWholeLeft;
  private int sent;

  JoinedRows(List<Column> left, int[] leftRows, List<Column> right, int[] rightRows, int count) {
    this.left = left;
    this.leftRows = leftRows;
    this.right = right;
    this.rightRows = rightRows;
    this.count = count;
  }

  /**
   * Joins each left row to at most one right row, and copies no left column if all rows stay.
   *
   * @param matches each left row's right row, or -1; it is overwritten
   * @param outer whether left rows without a match stay
   */
  static JoinedRows oneToOne(Batch left, List<Column> right, int[] matches, boolean outer) {
    int[] leftRows = new int[left.rows()];
    int count = 0;
    for (int row = 0; row < leftRows.length; row++) {
      int match = matches[row];
      leftRows[count] = row;
      matches[count] = match;
      count += outer || match >= 0 ? 1 : 0;
    }
    JoinedRows joined = new JoinedRows(left.columns(), leftRows, right, matches, count);
    joined.isWholeLeft = count == left.rows();
    return joined;
  }

  /** Writes the rows whose flag is {@code wanted}, and gives their count. */
  static int where(boolean[] flags, boolean wanted, int[] rows) {
    int count = 0;
    for (int row = 0; row < flags.length; row++) {
      rows[count] = row;
      count += flags[row] == wanted ? 1 : 0;
    }
    return count;
  }

  @Override
  public @Nullable Batch next(Arena arena) {
    if (sent == count) {
      return null;
    }
    int from = sent;
    Widths widths = new Widths(count - from).add(right, rightRows, from);
    if (isWholeLeft && from == 0 && widths.fitting(arena.scope()) == count) {
      sent = count;
      return new Batch(Plans.concat(left, take(right, rightRows, from, arena)), count);
    }
    sent += Math.min(widths.add(left, leftRows, from).fitting(arena.scope()), Batch.TARGET_ROWS);
    return new Batch(
        Plans.concat(take(left, leftRows, from, arena), take(right, rightRows, from, arena)),
        sent - from);
  }

  private List<Column> take(List<Column> columns, int[] rows, int from, Arena arena) {
    int[] some = from == 0 ? rows : Arrays.copyOfRange(rows, from, sent);
    return Positions.take(columns, some, sent - from, arena);
  }
}
