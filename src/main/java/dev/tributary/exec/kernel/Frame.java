package dev.tributary.exec.kernel;

import static java.util.Objects.requireNonNull;

import dev.tributary.batch.Arena;
import dev.tributary.batch.Batch;
import dev.tributary.batch.Buffer;
import dev.tributary.batch.Column;
import dev.tributary.batch.Positions;
import dev.tributary.batch.Type;
import java.util.Arrays;
import java.util.function.IntFunction;
import java.util.function.IntToLongFunction;
import org.jspecify.annotations.Nullable;

/**
 * What a kernel runs over: the input, and which of its rows are wanted. CASE, AND and OR guard by
 * making rows inactive, so no column is copied for them.
 */
final class Frame {
  private final IntFunction<Vector> input;
  private final int rows;
  private final Arena arena;

  /** One bit per row, clear past the last row; absent when all rows are active. */
  private final long @Nullable [] active;

  private Frame(IntFunction<Vector> input, int rows, Arena arena, long @Nullable [] active) {
    this.input = input;
    this.rows = rows;
    this.arena = arena;
    this.active = active;
  }

  static Frame of(Batch batch, Arena arena) {
    return new Frame(index -> Vector.of(batch.column(index)), batch.rows(), arena, null);
  }

  /** For an expression that reads one column, whatever its number. */
  static Frame of(Column only, Arena arena) {
    return new Frame(_ -> Vector.of(only), only.length(), arena, null);
  }

  /** The same rows, with other columns. */
  Frame over(Vector[] columns) {
    return new Frame(index -> columns[index], rows, arena, active);
  }

  /** A copy on which {@link #retain} may be called. */
  Frame narrowable() {
    long[] copy = new long[Buffer.words(rows)];
    Arrays.setAll(copy, this::activeWord);
    return new Frame(input, rows, arena, copy);
  }

  /** Keeps the rows whose bits are set, and says whether any are left. */
  boolean retain(IntToLongFunction words) {
    long[] bits = requireNonNull(active);
    long any = 0;
    for (int word = 0; word < bits.length; word++) {
      bits[word] &= words.applyAsLong(word);
      any |= bits[word];
    }
    return any != 0;
  }

  Vector column(int index) {
    return input.apply(index);
  }

  int rows() {
    return rows;
  }

  Arena arena() {
    return arena;
  }

  long activeWord(int word) {
    if (active != null) {
      return active[word];
    }
    return word < rows >>> 6 ? -1 : (1L << rows) - 1;
  }

  boolean isActive(int row) {
    return active == null || (active[row >>> 6] >>> row & 1) != 0;
  }

  int activeCount() {
    int count = 0;
    for (int word = 0; word < Buffer.words(rows); word++) {
      count += Long.bitCount(activeWord(word));
    }
    return count;
  }

  /** Writes the active rows in order, and gives their count. */
  int activeRows(int[] target) {
    int[] identity = Positions.identity(rows);
    int count = 0;
    for (int word = 0; word < Buffer.words(rows); word++) {
      long bits = activeWord(word);
      if (bits == -1) {
        System.arraycopy(identity, word * 64, target, count, 64);
        count += 64;
        continue;
      }
      for (; bits != 0; bits &= bits - 1) {
        target[count++] = word * 64 + Long.numberOfTrailingZeros(bits);
      }
    }
    return count;
  }

  /** A bitmap over the rows, filled 64 at a time. */
  Buffer bitmap(IntToLongFunction words) {
    Buffer bitmap = arena.allocate(Buffer.words(rows) * 8L);
    for (int word = 0; word < Buffer.words(rows); word++) {
      bitmap.setLong(word, words.applyAsLong(word));
    }
    return bitmap;
  }

  /** The rows in which no argument is NULL; absent if that is all of them. */
  @Nullable Buffer validity(Vector... arguments) {
    Buffer all = null;
    for (Vector argument : arguments) {
      Buffer own = argument.column().validity();
      Buffer others = all;
      if (own != null && others != null) {
        all = bitmap(word -> others.getLong(word) & argument.validWord(word));
      } else if (own != null) {
        all = argument.isConstant() ? bitmap(argument::validWord) : own;
      }
    }
    return all;
  }

  Vector booleans(@Nullable Buffer validity, Buffer values) {
    return Vector.of(Column.fixed(Type.BOOLEAN, rows, validity, values));
  }
}
