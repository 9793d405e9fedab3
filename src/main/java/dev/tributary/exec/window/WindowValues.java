package dev.tributary.exec.window;

import dev.tributary.batch.Arena;
import dev.tributary.batch.Buffer;
import dev.tributary.batch.Column;
import dev.tributary.batch.ColumnBuilder;
import dev.tributary.exec.rows.Positions;
import org.jspecify.annotations.Nullable;

/**
 * A window call's result.
 *
 * @param index for each place, its row of {@code values} or -1 for NULL; absent if they are the
 *     same
 */
record WindowValues(Column values, @Nullable Buffer index) {
  Column slice(int from, int to, Arena arena) {
    return index == null
        ? new ColumnBuilder(values.type(), to - from, arena).appendRange(values, from, to).build()
        : values.take(Positions.read(index, from, to), to - from, arena);
  }
}
