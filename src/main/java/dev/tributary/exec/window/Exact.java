package dev.tributary.exec.window;

import dev.tributary.batch.Buffer;
import dev.tributary.batch.Column;
import dev.tributary.batch.Int128;
import dev.tributary.batch.Type;
import java.math.BigInteger;

/** The unscaled values of LONG and INT128 columns, for arithmetic that must not overflow. */
final class Exact {
  private Exact() {}

  static BigInteger read(Column column, int row) {
    Buffer values = column.values();
    return column.type().layout() == Type.Layout.LONG
        ? BigInteger.valueOf(values.getLong(row))
        : Int128.toBigInteger(values.getLong(2 * row + 1), values.getLong(2 * row));
  }

  static void write(Column column, int row, BigInteger value) {
    if (column.type().layout() == Type.Layout.LONG) {
      column.values().setLong(row, value.longValueExact());
    } else {
      Int128.set(column.values(), row, value);
    }
  }
}
