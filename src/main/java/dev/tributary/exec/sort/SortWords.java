package dev.tributary.exec.sort;

import dev.tributary.algebra.SortKey;
import dev.tributary.batch.Arena;
import dev.tributary.batch.Buffer;
import dev.tributary.batch.Column;

/**
 * Spells each value of a sort key as a sequence of signed words that compare as the values do. The
 * word at depth 0 tells NULLs from values, and the value's own words start at depth 1.
 */
record SortWords(Column column, SortKey key) {
  /** A word holds this many bytes of a string, then how many were left, counted up to one more. */
  private static final int STRING_BYTES = 7;

  /** The first depth at which the column's rows can differ. */
  int firstDepth() {
    return column.validity() == null ? 1 : 0;
  }

  /** Whether values that tie on {@code word} at {@code depth} have another word. */
  boolean continues(long word, int depth) {
    if (depth == 0) {
      return word == 0;
    }
    return switch (column.type().layout()) {
      case INT128 -> depth == 1;
      case BYTES -> ((key.descending() ? ~word : word) & 0xff) > STRING_BYTES;
      case BIT, LONG, DOUBLE, LIST, STRUCT -> false;
    };
  }

  /** Writes the words of the rows at some positions, each at its position's index. */
  void load(Buffer positions, int from, int to, int depth, Buffer words) {
    Buffer values = column.values();
    long flip = key.descending() ? -1 : 0;
    if (depth == 0) {
      for (int i = from; i < to; i++) {
        words.setLong(i, column.isNull(positions.getInt(i)) ? key.nullsFirst() ? -1 : 1 : 0);
      }
      return;
    }
    switch (column.type().layout()) {
      case BIT -> {
        for (int i = from; i < to; i++) {
          words.setLong(i, (values.getBit(positions.getInt(i)) ? 1 : 0) ^ flip);
        }
      }
      case LONG -> {
        for (int i = from; i < to; i++) {
          words.setLong(i, values.getLong(positions.getInt(i)) ^ flip);
        }
      }
      case DOUBLE -> {
        for (int i = from; i < to; i++) {
          words.setLong(i, RowOrder.word(values.getDouble(positions.getInt(i)) + 0.0) ^ flip);
        }
      }
      case INT128 -> {
        long unsigned = depth == 1 ? 0 : Long.MIN_VALUE;
        for (int i = from; i < to; i++) {
          words.setLong(i, values.getLong(2 * positions.getInt(i) + 2 - depth) ^ unsigned ^ flip);
        }
      }
      case BYTES -> {
        for (int i = from; i < to; i++) {
          words.setLong(i, stringWord(column, positions.getInt(i), depth) ^ flip);
        }
      }
      case LIST, STRUCT -> throw new AssertionError(column.type());
    }
  }

  /** One word per row that never contradicts the order, though rows that differ may tie on it. */
  Buffer leading(Buffer positions, int count, Arena arena) {
    Buffer words = arena.allocate(count * 8L);
    load(positions, 0, count, 1, words);
    if (column.validity() != null) {
      for (int i = 0; i < count; i++) {
        if (column.isNull(positions.getInt(i))) {
          words.setLong(i, key.nullsFirst() ? Long.MIN_VALUE : Long.MAX_VALUE);
        }
      }
    }
    return words;
  }

  static int compareStrings(Column first, int firstRow, Column second, int secondRow) {
    for (int depth = 1; ; depth++) {
      long word = stringWord(first, firstRow, depth);
      int order = Long.compare(word, stringWord(second, secondRow, depth));
      if (order != 0 || (word & 0xff) <= STRING_BYTES) {
        return order;
      }
    }
  }

  private static long stringWord(Column strings, int row, int depth) {
    int start = strings.offset(row) + (depth - 1) * STRING_BYTES;
    int left = Math.min(strings.offset(row + 1) - start, STRING_BYTES + 1);
    long bytes = strings.data().getWord(start) & ((1L << (8 * Math.min(left, STRING_BYTES))) - 1);
    return (Long.reverseBytes(bytes) | left) ^ Long.MIN_VALUE;
  }
}
