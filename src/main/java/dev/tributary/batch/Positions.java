package dev.tributary.batch;

import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;

/** Lists of row numbers: an int array for one batch, and a buffer for all of an operator's rows. */
public final class Positions {
  private static final int[] IDENTITY = IntStream.range(0, 1 << 16).toArray();

  private Positions() {}

  /** At least {@code count} positions from 0, which the caller must not change. */
  public static int[] identity(int count) {
    return count <= IDENTITY.length ? IDENTITY : IntStream.range(0, count).toArray();
  }

  public static Buffer identity(int count, Arena arena) {
    Buffer positions = arena.allocate(count * 4L);
    for (int i = 0; i < count; i++) {
      positions.setInt(i, i);
    }
    return positions;
  }

  /** Positions that all give NULL. */
  public static int[] none(int count) {
    int[] positions = new int[count];
    Arrays.fill(positions, -1);
    return positions;
  }

  public static int[] read(Buffer positions, int from, int to) {
    int[] rows = new int[to - from];
    for (int i = 0; i < rows.length; i++) {
      rows[i] = positions.getInt(from + i);
    }
    return rows;
  }

  /** The numbers at the first {@code count} of some rows. */
  public static int[] pick(int[] numbers, int[] rows, int count) {
    int[] picked = new int[count];
    for (int i = 0; i < count; i++) {
      picked[i] = numbers[rows[i]];
    }
    return picked;
  }

  /** Where the batch that starts at {@code from} ends, of {@code total} rows. */
  public static int batchEnd(int from, int total) {
    return from + Math.min(Batch.TARGET_ROWS, total - from);
  }

  public static List<Column> take(List<Column> columns, int[] rows, int count, Arena arena) {
    return columns.stream().map(column -> column.take(rows, count, arena)).toList();
  }

  /** A batch of as many of the rows at some positions as fit one. */
  public static Batch takeFitting(List<Column> columns, int[] rows, Arena arena) {
    int count = new Widths(rows.length).add(columns, rows, 0).fitting(arena.scope());
    return new Batch(take(columns, rows, count, arena), count);
  }

  /** As {@link Column#take}, for any number of rows. */
  public static Column take(Column column, Buffer positions, int count, Arena arena) {
    ColumnBuilder taken = new ColumnBuilder(column.type(), count, arena);
    for (int from = 0; from < count; from = batchEnd(from, count)) {
      arena.scope().check();
      int[] rows = read(positions, from, batchEnd(from, count));
      taken.append(column, rows, rows.length);
    }
    return taken.build();
  }

  /** Row or group numbers as a BIGINT column. */
  public static Column toColumn(int[] numbers, int count, Arena arena) {
    Buffer values = arena.allocate(count * 8L);
    for (int i = 0; i < count; i++) {
      values.setLong(i, numbers[i]);
    }
    return Column.fixed(Type.BIGINT, count, null, values);
  }

  /** Sets {@code numbers} to -1 at the rows where {@code column} is NULL. */
  public static void clearNulls(Column column, int[] numbers) {
    fillNulls(column, numbers, -1);
  }

  /** Sets {@code numbers} to {@code value} at the rows where {@code column} is NULL. */
  public static void fillNulls(Column column, int[] numbers, int value) {
    Buffer validity = column.validity();
    for (int first = 0; validity != null && first < numbers.length; first += 64) {
      long nulls = ~validity.getLong(first >>> 6) & Buffer.lowBits(numbers.length - first);
      for (; nulls != 0; nulls &= nulls - 1) {
        numbers[first + Long.numberOfTrailingZeros(nulls)] = value;
      }
    }
  }

  /** The rows whose numbers are negative, in order. */
  public static int[] negative(int[] numbers) {
    int count = 0;
    for (int number : numbers) {
      count += number >>> 31;
    }
    int[] rows = new int[count];
    for (int row = 0, found = 0; found < count; row++) {
      rows[found] = row;
      found += numbers[row] >>> 31;
    }
    return rows;
  }
}
