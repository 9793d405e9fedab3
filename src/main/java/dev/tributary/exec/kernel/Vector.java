package dev.tributary.exec.kernel;

import dev.tributary.algebra.Expr;
import dev.tributary.batch.Arena;
import dev.tributary.batch.Buffer;
import dev.tributary.batch.Column;
import dev.tributary.batch.ColumnBuilder;
import org.jspecify.annotations.Nullable;

/**
 * A column, or a constant held as a column of one row. Loops read the slot {@code row & mask}, so
 * one loop serves both.
 *
 * @param constant a constant's boxed value
 */
record Vector(Column column, int mask, @Nullable Object constant) {
  static Vector of(Column column) {
    return new Vector(column, -1, null);
  }

  static Vector of(Expr.Constant constant, Arena arena) {
    Column single = new ColumnBuilder(constant.type(), 1, arena).append(constant.value()).build();
    return new Vector(single, 0, constant.value());
  }

  boolean isConstant() {
    return mask == 0;
  }

  @Nullable Object get(int row) {
    return isConstant() ? constant : column.get(row);
  }

  long getLong(int row) {
    return column.values().getLong(row & mask);
  }

  double getDouble(int row) {
    return column.values().getDouble(row & mask);
  }

  long low(int row) {
    return column.values().getLong(2 * (row & mask));
  }

  long high(int row) {
    return column.values().getLong(2 * (row & mask) + 1);
  }

  int start(int row) {
    return column.offset(row & mask);
  }

  int end(int row) {
    return column.offset((row & mask) + 1);
  }

  /** Which of 64 rows hold a value. */
  long validWord(int word) {
    Buffer validity = column.validity();
    return validity == null ? -1 : bits(validity, word);
  }

  long trueWord(int word) {
    return validWord(word) & bits(column.values(), word);
  }

  long falseWord(int word) {
    return validWord(word) & ~bits(column.values(), word);
  }

  private long bits(Buffer bitmap, int word) {
    return isConstant() ? -(bitmap.getByte(0) & 1L) : bitmap.getLong(word);
  }
}
