package dev.tributary.exec.sort;

import dev.tributary.algebra.SortKey;
import dev.tributary.batch.Buffer;
import dev.tributary.batch.Column;
import dev.tributary.batch.QueryException;
import dev.tributary.batch.QueryException.Code;
import dev.tributary.batch.Type;
import java.util.List;

/** Compares two rows at a time, in the order that {@link Sorter} gives. */
public final class RowOrder {
  private final SortKey[] keys;

  /** Refuses keys of a type that has no order. */
  public RowOrder(List<Type> types, List<SortKey> keys) {
    keys.forEach(key -> requireOrdered(types.get(key.column())));
    this.keys = keys.toArray(SortKey[]::new);
  }

  public static void requireOrdered(Type type) {
    if (type.isNested()) {
      throw new QueryException(
          Code.INVALID_SQL, "Values of type " + type + " have no order; use one of their parts");
    }
  }

  /** A signed word in the float's order, with NaN greatest and -0.0 just below 0.0. */
  public static long word(double value) {
    long bits = Double.doubleToLongBits(value);
    return bits ^ (bits >> 63 >>> 1);
  }

  /** The inverse of {@link #word}. */
  public static double toDouble(long word) {
    return Double.longBitsToDouble(word ^ (word >> 63 >>> 1));
  }

  public int compare(Column[] first, int firstRow, Column[] second, int secondRow) {
    for (SortKey key : keys) {
      Column left = first[key.column()];
      Column right = second[key.column()];
      boolean leftNull = left.isNull(firstRow);
      if (leftNull != right.isNull(secondRow)) {
        return leftNull == key.nullsFirst() ? -1 : 1;
      }
      int order = leftNull ? 0 : compareValues(left, firstRow, right, secondRow);
      if (order != 0) {
        return key.descending() ? -order : order;
      }
    }
    return 0;
  }

  /** Compares two values of one ordered type, neither of them NULL. */
  public static int compareValues(Column first, int firstRow, Column second, int secondRow) {
    Buffer left = first.values();
    Buffer right = second.values();
    return switch (first.type().layout()) {
      case BIT -> Boolean.compare(left.getBit(firstRow), right.getBit(secondRow));
      case LONG -> Long.compare(left.getLong(firstRow), right.getLong(secondRow));
      case DOUBLE ->
          Double.compare(left.getDouble(firstRow) + 0.0, right.getDouble(secondRow) + 0.0);
      case INT128 -> {
        int high = Long.compare(left.getLong(2 * firstRow + 1), right.getLong(2 * secondRow + 1));
        yield high != 0
            ? high
            : Long.compareUnsigned(left.getLong(2 * firstRow), right.getLong(2 * secondRow));
      }
      case BYTES -> SortWords.compareStrings(first, firstRow, second, secondRow);
      case LIST, STRUCT -> throw new AssertionError(first.type());
    };
  }
}
