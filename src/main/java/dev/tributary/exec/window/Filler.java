package dev.tributary.exec.window;

import dev.tributary.algebra.Plan.GapFill.Fill;
import dev.tributary.batch.Arena;
import dev.tributary.batch.Buffer;
import dev.tributary.batch.Column;
import dev.tributary.batch.ColumnBuilder;
import dev.tributary.batch.QueryException;
import dev.tributary.batch.QueryException.Code;
import dev.tributary.batch.Type;
import java.math.BigInteger;

/** Gives one column of a gap fill's output, from its values by place. */
final class Filler {
  /** A batch of output rows, each an existing row or a missing bin. */
  static final class Slots {
    /** The place of the row itself, or -1 for a missing bin. */
    private final int[] own;

    /** The first place that is not earlier. */
    private final int[] next;

    /** Some place in the same series. */
    private final int[] member;

    private final long[] time;

    /** The range of places whose values may fill the row. */
    private final int[] from;

    private final int[] to;
    int count;

    Slots(int capacity) {
      own = new int[capacity];
      next = new int[capacity];
      member = new int[capacity];
      time = new long[capacity];
      from = new int[capacity];
      to = new int[capacity];
    }

    boolean isFull() {
      return count == own.length;
    }

    void add(int ownPlace, int nextPlace, int memberPlace, long start, int fromPlace, int toPlace) {
      own[count] = ownPlace;
      next[count] = nextPlace;
      member[count] = memberPlace;
      time[count] = start;
      from[count] = fromPlace;
      to[count++] = toPlace;
    }
  }

  private final Fill fill;
  private final Column values;
  private final Column times;

  /** For each place and one past the last, the nearest earlier place with a value, or -1. */
  private final Buffer earlier;

  /** Likewise the nearest place with a value from this one on. */
  private final Buffer later;

  Filler(Fill fill, Column values, Column times, Arena arena) {
    if ((fill == Fill.LINEAR || fill == Fill.ZERO) && !values.type().isNumber()) {
      throw new QueryException(
          Code.INVALID_SQL, "Only numbers can be interpolated, not " + values.type());
    }
    this.fill = fill;
    this.values = values;
    this.times = times;
    int rows = fill == Fill.PREVIOUS || fill == Fill.LINEAR ? values.length() : 0;
    this.earlier = arena.allocate((rows + 1L) * 4);
    this.later = arena.allocate((rows + 1L) * 4);
    earlier.setInt(0, -1);
    later.setInt(rows, -1);
    for (int up = 0, down = rows - 1; up < rows; up++, down--) {
      earlier.setInt(up + 1, values.isNull(up) ? earlier.getInt(up) : up);
      later.setInt(down, values.isNull(down) ? later.getInt(down + 1) : down);
    }
  }

  /** The time column. */
  Column times(Slots slots, Arena arena) {
    ColumnBuilder result = new ColumnBuilder(times.type(), slots.count, arena);
    for (int i = 0; i < slots.count; i++) {
      if (slots.own[i] >= 0 && times.isNull(slots.own[i])) {
        result.appendNull();
      } else {
        result.appendLong(slots.time[i]);
      }
    }
    return result.build();
  }

  Column fill(Slots slots, Arena arena) {
    return switch (fill) {
      case KEY -> values.take(slots.member, slots.count, arena);
      case NULL -> values.take(slots.own, slots.count, arena);
      case PREVIOUS -> previous(slots, arena);
      case ZERO, LINEAR -> computed(slots, arena);
    };
  }

  private Column previous(Slots slots, Arena arena) {
    int[] places = new int[slots.count];
    for (int i = 0; i < slots.count; i++) {
      int own = slots.own[i];
      places[i] = own >= 0 && !values.isNull(own) ? own : neighbour(earlier, slots, i);
    }
    return values.take(places, slots.count, arena);
  }

  /** Overwrites the NULLs of a fresh copy. */
  private Column computed(Slots slots, Arena arena) {
    Column result = values.take(slots.own, slots.count, arena);
    Buffer validity = result.validity();
    for (int i = 0; validity != null && i < slots.count; i++) {
      if (validity.getBit(i)) {
        continue;
      }
      if (fill == Fill.ZERO) {
        int width = result.type().layout() == Type.Layout.INT128 ? 16 : 8;
        result.values().fill((long) i * width, width, 0);
        validity.setBit(i, true);
        continue;
      }
      int before = neighbour(earlier, slots, i);
      int after = neighbour(later, slots, i);
      if (before >= 0 && after >= 0) {
        interpolate(before, after, slots.time[i], result, i);
        validity.setBit(i, true);
      }
    }
    return result;
  }

  private static int neighbour(Buffer nearest, Slots slots, int i) {
    int place = nearest.getInt(slots.next[i]);
    return place >= slots.from[i] && place < slots.to[i] ? place : -1;
  }

  /** Whole numbers move from the earlier value by a step that is truncated towards zero. */
  private void interpolate(int before, int after, long time, Column result, int row) {
    BigInteger origin = Exact.read(times, before);
    BigInteger elapsed = BigInteger.valueOf(time).subtract(origin);
    BigInteger span = Exact.read(times, after).subtract(origin).max(BigInteger.ONE);
    if (values.type().isFloat()) {
      double first = values.values().getDouble(before);
      double rise = values.values().getDouble(after) - first;
      double value = first + rise * (elapsed.doubleValue() / span.doubleValue());
      result.values().setDouble(row, values.type().equals(Type.REAL) ? (float) value : value);
    } else {
      BigInteger first = Exact.read(values, before);
      BigInteger rise = Exact.read(values, after).subtract(first);
      Exact.write(result, row, first.add(rise.multiply(elapsed).divide(span)));
    }
  }
}
