package dev.tributary.exec.aggregate;

import static java.util.Objects.requireNonNull;

import dev.tributary.batch.Arena;
import dev.tributary.batch.Buffer;
import dev.tributary.batch.Column;
import dev.tributary.batch.ColumnBuilder;
import dev.tributary.batch.Positions;
import dev.tributary.batch.QueryException;
import dev.tributary.batch.QueryException.Code;
import dev.tributary.batch.Type;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.util.List;

/** The functions of a whole group in order, each an {@link AllRows.Finisher}. */
final class Finishers {
  private Finishers() {}

  static Column list(List<Column> inputs, Buffer offsets, int groups, Type type, Arena arena) {
    return Column.nested(type, groups, nonEmpty(offsets, groups, arena), offsets, inputs);
  }

  /** Each value but a group's first comes after its own row's separator; a NULL one is empty. */
  static Column joined(List<Column> inputs, Buffer offsets, int groups, Type type, Arena arena) {
    Column values = inputs.getFirst();
    Column separators = inputs.get(1);
    ColumnBuilder pieces = new ColumnBuilder(type, values.length(), arena);
    Buffer ends = arena.allocateZeroed((groups + 1L) * 4);
    for (int group = 0; group < groups; group++) {
      for (int row = offsets.getInt(group); row < offsets.getInt(group + 1); row++) {
        if (row > offsets.getInt(group) && !separators.isNull(row)) {
          pieces.appendRange(separators, row, row + 1);
        }
        pieces.appendRange(values, row, row + 1);
      }
      ends.setInt(group + 1, pieces.length());
    }
    Column text = pieces.build();
    for (int group = 1; group <= groups; group++) {
      ends.setInt(group, text.offset(ends.getInt(group)));
    }
    return Column.bytes(type, groups, nonEmpty(offsets, groups, arena), ends, text.data());
  }

  /** Interpolates between the two nearest values; with no fraction given, it is the median. */
  static Column continuous(
      List<Column> inputs, Buffer offsets, int groups, Type type, Arena arena) {
    ColumnBuilder result = new ColumnBuilder(type, groups, arena);
    for (int group = 0; group < groups; group++) {
      int first = offsets.getInt(group);
      int size = offsets.getInt(group + 1) - first;
      if (size == 0) {
        result.appendNull();
        continue;
      }
      double place = (inputs.size() == 1 ? 0.5 : fraction(inputs, first)) * (size - 1);
      double below = number(inputs.getFirst(), first + (int) place);
      double above = number(inputs.getFirst(), first + (int) Math.ceil(place));
      result.appendDouble(between(below, above, place - Math.floor(place)));
    }
    return result.build();
  }

  /** The first value at or below which the fraction of the group lies. */
  static Column discrete(List<Column> inputs, Buffer offsets, int groups, Type type, Arena arena) {
    int[] rows = Positions.none(groups);
    for (int group = 0; group < groups; group++) {
      int first = offsets.getInt(group);
      int size = offsets.getInt(group + 1) - first;
      if (size > 0) {
        rows[group] = first + (int) discretePlace(fraction(inputs, first), size);
      }
    }
    return inputs.getFirst().take(rows, groups, arena).withType(type);
  }

  static long discretePlace(double fraction, long size) {
    // In floats, 0.07 of 100 rows is a little more than 7.
    BigDecimal rank = BigDecimal.valueOf(fraction).multiply(BigDecimal.valueOf(size));
    return Math.max(0, rank.setScale(0, RoundingMode.CEILING).longValue() - 1);
  }

  private static double between(double below, double above, double share) {
    if (below == above) {
      return below;
    }
    double step = above - below;
    return Double.isFinite(step) ? below + step * share : below * (1 - share) + above * share;
  }

  private static double fraction(List<Column> inputs, int row) {
    double fraction = number(inputs.get(1), row);
    if (fraction >= 0 && fraction <= 1) {
      return fraction;
    }
    throw new QueryException(
        Code.INVALID_VALUE, "A percentile must be between 0 and 1, but is " + fraction);
  }

  private static double number(Column column, int row) {
    return column.type().isFloat()
        ? column.values().getDouble(row)
        : ((Number) requireNonNull(column.get(row))).doubleValue();
  }

  private static Buffer nonEmpty(Buffer offsets, int groups, Arena arena) {
    Buffer validity = arena.allocateBits(groups);
    for (int group = 0; group < groups; group++) {
      validity.setBit(group, offsets.getInt(group + 1) > offsets.getInt(group));
    }
    return validity;
  }
}
