package dev.tributary.exec.join;

import dev.tributary.batch.Arena;
import dev.tributary.batch.Batch;
import dev.tributary.batch.Column;
import dev.tributary.exec.rows.Lists;
import dev.tributary.exec.rows.Positions;
import java.util.List;

/** Puts left and right rows side by side. */
final class JoinedRows {
  private JoinedRows() {}

  /**
   * Joins each left row to at most one right row, and copies no left column if all rows stay.
   *
   * @param matches each left row's right row, or -1; it is overwritten
   * @param outer whether left rows without a match stay
   */
  static Batch oneToOne(Batch left, List<Column> right, int[] matches, boolean outer, Arena arena) {
    int[] leftRows = new int[left.rows()];
    int count = 0;
    for (int row = 0; row < leftRows.length; row++) {
      int match = matches[row];
      leftRows[count] = row;
      matches[count] = match;
      count += outer || match >= 0 ? 1 : 0;
    }
    return of(narrow(left, leftRows, count, arena), right, matches, count, arena);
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

  /** The columns of some rows, which are given in order and without repeats. */
  static List<Column> narrow(Batch batch, int[] rows, int count, Arena arena) {
    return count == batch.rows()
        ? batch.columns()
        : Positions.take(batch.columns(), rows, count, arena);
  }

  /** Adds the right rows at some positions to columns of as many rows. */
  static Batch of(List<Column> left, List<Column> right, int[] rightRows, int count, Arena arena) {
    return count == 0
        ? JoinStage.NOTHING_YET
        : new Batch(Lists.concat(left, Positions.take(right, rightRows, count, arena)), count);
  }
}
