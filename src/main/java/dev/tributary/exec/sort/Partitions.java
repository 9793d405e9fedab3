package dev.tributary.exec.sort;

import dev.tributary.batch.Arena;
import dev.tributary.batch.Buffer;
import dev.tributary.batch.Column;
import dev.tributary.batch.Positions;

/**
 * Rows in order within their partitions. A <i>place</i> is an index into that order, and
 * <i>peers</i> are the rows of a partition that tie on every sort key.
 *
 * @param positions the row at each place
 * @param changes a byte for each place and one past the last, which says what starts there
 */
public record Partitions(Buffer positions, Buffer changes, int rows) {
  static final int NEW_PEERS = 1;
  static final int NEW_PARTITION = 2;

  public int row(int place) {
    return positions.getInt(place);
  }

  /** The place after the last one of this place's partition. */
  public int partitionEnd(int place) {
    return next(place, NEW_PARTITION);
  }

  /** The place after this place's last peer. */
  public int peersEnd(int place) {
    return next(place, NEW_PEERS);
  }

  /** A column's values by place. */
  public Column arrange(Column column, Arena arena) {
    return Positions.take(column, positions, rows, arena);
  }

  private int next(int place, int change) {
    int end = place + 1;
    while (changes.getByte(end) < change) {
      end++;
    }
    return end;
  }
}
