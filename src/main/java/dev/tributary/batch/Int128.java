package dev.tributary.batch;

import java.math.BigInteger;
import java.nio.ByteBuffer;

/** Signed 128-bit integers, held as a high and a low long. */
public final class Int128 {
  private Int128() {}

  public static boolean fitsLong(long high, long low) {
    return high == low >> 63;
  }

  public static BigInteger toBigInteger(long high, long low) {
    return fitsLong(high, low)
        ? BigInteger.valueOf(low)
        : new BigInteger(ByteBuffer.allocate(16).putLong(high).putLong(low).array());
  }

  /** Stores {@code value} as a column's row, or fails if it needs more than 128 bits. */
  public static void set(Buffer values, int row, BigInteger value) {
    if (value.bitLength() > 127) {
      throw new QueryException(QueryException.Code.INVALID_VALUE, "A number overflows 128 bits");
    }
    values.setLong(2 * row, value.longValue());
    values.setLong(2 * row + 1, value.shiftRight(64).longValue());
  }
}
