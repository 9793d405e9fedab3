package dev.tributary.exec.aggregate;

import dev.tributary.batch.Buffer;
import dev.tributary.batch.Column;

/**
 * The rows of a batch that take part in an aggregate.
 *
 * @param rows the positions, of which the first {@code count} are used
 * @param groups each row's group, by its position in the batch
 * @param oneGroup whether every row is in group 0
 */
@SuppressWarnings("ArrayRecordComponent")
record Selection(int[] rows, int count, int[] groups, boolean oneGroup) {
  Selection withoutNulls(Column column) {
    Buffer validity = column.validity();
    if (validity == null) {
      return this;
    }
    int[] kept = new int[count];
    int size = 0;
    for (int i = 0; i < count; i++) {
      kept[size] = rows[i];
      size += validity.getBit(rows[i]) ? 1 : 0;
    }
    return new Selection(kept, size, groups, oneGroup);
  }
}
