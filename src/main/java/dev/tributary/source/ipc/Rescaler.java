package dev.tributary.source.ipc;

import dev.tributary.batch.Arena;
import dev.tributary.batch.Buffer;
import dev.tributary.batch.Int128;
import dev.tributary.batch.QueryException;
import dev.tributary.batch.Type;
import dev.tributary.batch.Type.Kind;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.nio.ByteBuffer;

/** Converts 128-bit and 256-bit decimals to a DECIMAL, HUGEINT or BIGINT, losing no digit. */
final class Rescaler {
  private final String column;
  private final int words;
  private final int scale;
  private final Type type;
  private final boolean same;

  /** The greatest unscaled value of the type. */
  private final BigInteger most;

  /** The greatest magnitude that needs no big arithmetic, or -1. */
  private final long mostSmall;

  private final long factor;

  Rescaler(String column, int width, int precision, int scale, Type type) {
    this.column = column;
    this.words = width / 8;
    this.scale = scale;
    this.type = type;
    this.same =
        width == 16
            && scale == type.scale()
            && (type.kind() == Kind.HUGEINT || precision <= type.precision());
    this.most =
        (type.kind() == Kind.DECIMAL
                ? BigInteger.TEN.pow(type.precision())
                : BigInteger.TWO.pow(type.kind() == Kind.BIGINT ? 63 : 127))
            .subtract(BigInteger.ONE);
    int shift = type.scale() - scale;
    boolean small = shift >= 0 && shift <= 18;
    this.factor = small ? Math.powExact(10L, shift) : 1;
    this.mostSmall = small ? most.min(BigInteger.valueOf(Long.MAX_VALUE)).longValue() / factor : -1;
  }

  Buffer apply(Buffer sent, Body.Node node, Arena arena) {
    if (same) {
      return sent;
    }
    boolean narrow = type.kind() == Kind.BIGINT;
    Buffer values = arena.allocate(node.rows() * (narrow ? 8L : 16L));
    for (int i = 0; i < node.rows(); i++) {
      long low = sent.getLong(i * words);
      if (!node.isValid(i) || (low <= mostSmall && low >= -mostSmall && fitsLong(sent, i))) {
        long value = low * factor;
        values.setLong(narrow ? i : 2 * i, value);
        if (!narrow) {
          values.setLong(2 * i + 1, value >> 63);
        }
      } else if (narrow) {
        values.setLong(i, rescale(sent, i).longValue());
      } else {
        Int128.set(values, i, rescale(sent, i));
      }
    }
    return values;
  }

  private boolean fitsLong(Buffer sent, int row) {
    long sign = sent.getLong(row * words) >> 63;
    for (int word = 1; word < words; word++) {
      if (sent.getLong(row * words + word) != sign) {
        return false;
      }
    }
    return true;
  }

  private BigInteger rescale(Buffer sent, int row) {
    ByteBuffer bigEndian = ByteBuffer.allocate(words * 8);
    for (int word = words - 1; word >= 0; word--) {
      bigEndian.putLong(sent.getLong(row * words + word));
    }
    BigInteger value;
    try {
      value =
          new BigDecimal(new BigInteger(bigEndian.array()), scale)
              .setScale(type.scale())
              .unscaledValue();
    } catch (ArithmeticException e) {
      throw new QueryException(
          QueryException.Code.SCHEMA_CHANGED,
          "A value of column '%s' has more fraction digits than %s".formatted(column, type),
          e);
    }
    BigInteger least = type.isInteger() ? most.not() : most.negate();
    if (value.compareTo(most) > 0 || value.compareTo(least) < 0) {
      throw NumberReaders.outOfRange(column, type);
    }
    return value;
  }
}
