package dev.tributary.format.parquet;

import java.util.Arrays;
import org.apache.parquet.format.Statistics;

/** The least and the greatest value of a column chunk, by which readers skip row groups. */
final class Extremes {
  /** A longer value would bloat the footer. */
  private static final int MAX_BYTES = 1024;

  private final Stored stored;
  private byte[] least = {};
  private byte[] greatest = {};
  private boolean seen;

  /** Readers disagree on where NaN sorts, and would skip rows that match. */
  private boolean hasNaN;

  Extremes(Stored stored) {
    this.stored = stored;
  }

  void add(Bytes plain) {
    if (plain.length == 0) {
      return;
    }
    if (stored.width == 0 || stored.width > Long.BYTES) {
      addArrays(plain);
      return;
    }
    int lowAt = 0;
    int highAt = 0;
    long low = rank(plain.word(0));
    long high = low;
    for (int at = stored.width; at < plain.length; at += stored.width) {
      long rank = rank(plain.word(at));
      if (rank < low) {
        low = rank;
        lowAt = at;
      } else if (rank > high) {
        high = rank;
        highAt = at;
      }
    }
    if (!seen || low < rank(word(least))) {
      least = Arrays.copyOfRange(plain.array, lowAt, lowAt + stored.width);
    }
    if (!seen || high > rank(word(greatest))) {
      greatest = Arrays.copyOfRange(plain.array, highAt, highAt + stored.width);
    }
    seen = true;
  }

  /** A signed number that sorts as the value in the word's low bytes does. */
  private long rank(long word) {
    return switch (stored) {
      case BOOLEAN -> word & 1;
      case INT32 -> (int) word;
      case UINT64 -> word ^ Long.MIN_VALUE;
      case FLOAT -> rank((double) Float.intBitsToFloat((int) word));
      case DOUBLE -> rank(Double.longBitsToDouble(word));
      default -> word;
    };
  }

  private long rank(double value) {
    hasNaN |= Double.isNaN(value);
    long bits = Double.doubleToRawLongBits(value);
    return bits ^ (bits >> 63 >>> 1);
  }

  private static long word(byte[] value) {
    long word = 0;
    for (int i = 0; i < value.length; i++) {
      word |= (value[i] & 0xFFL) << (8 * i);
    }
    return word;
  }

  private void addArrays(Bytes plain) {
    int prefix = stored.width == 0 ? Integer.BYTES : 0;
    for (int at = 0, end; at < plain.length; at = end) {
      end = at + stored.size(plain, at);
      int from = at + prefix;
      int to = Math.min(end, from + MAX_BYTES + 1);
      if (!seen || compare(plain.array, from, to, least) < 0) {
        least = Arrays.copyOfRange(plain.array, from, to);
      }
      if (!seen || compare(plain.array, from, to, greatest) > 0) {
        greatest = Arrays.copyOfRange(plain.array, from, to);
      }
      seen = true;
    }
  }

  private int compare(byte[] array, int from, int to, byte[] other) {
    return stored == Stored.LONG_DECIMAL && array[from] != other[0]
        ? Byte.compare(array[from], other[0])
        : Arrays.compareUnsigned(array, from, to, other, 0, other.length);
  }

  Statistics statistics(long nulls) {
    Statistics statistics = new Statistics().setNull_count(nulls);
    if (seen && !hasNaN && Math.max(least.length, greatest.length) <= MAX_BYTES) {
      statistics.setMin_value(signZero(least, true)).setMax_value(signZero(greatest, false));
    }
    return statistics;
  }

  /** The format wants a range of floats that touches zero to hold both zeros. */
  private byte[] signZero(byte[] value, boolean negative) {
    boolean isFloat = stored == Stored.FLOAT || stored == Stored.DOUBLE;
    if (isFloat && word(value) << (Long.SIZE + 1 - 8 * value.length) == 0) {
      value[value.length - 1] = (byte) (negative ? 0x80 : 0);
    }
    return value;
  }
}
