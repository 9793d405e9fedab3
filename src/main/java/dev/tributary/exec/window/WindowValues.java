package dev.tributary.exec.window;

import dev.tributary.batch.Buffer;
import dev.tributary.batch.Column;
import dev.tributary.batch.Positions;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * A window call's result.
 *
 * @param index for each place, its row of {@code values} or -1 for NULL; absent if they are the
 *     same
 */
record WindowValues(Column values, @Nullable Buffer index) {
  /** The rows of {@code values} for the places from {@code from} up to {@code to}. */
  int[] rows(int from, int to) {
    return index == null ? IntStream.range(from, to).toArray() : Positions.read(index, from, to);
  }
}
