package dev.tributary.source.parquet;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteOrder;

/**
 * Decodes Snappy's raw format. A page of numbers is an unpredictable mix of literals and copies of
 * a few bytes each, on which aircompressor's branches cost most of a scan. Here the input and the
 * output lie in one array, so that both kinds are the same move from a computed place.
 */
final class Snappy {
  /** The bytes after the output that may be overwritten. */
  static final int SLACK = 16;

  private static final VarHandle WORDS =
      MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.LITTLE_ENDIAN);
  private static final int LONGEST_SHORT_LITERAL = 60;

  /** By tag: the length, then from bit 8 the offset's high bits, and from bit 16 its mask. */
  private static final int[] TAGS = new int[256];

  static {
    for (int tag = 0; tag < TAGS.length; tag++) {
      TAGS[tag] =
          switch (tag & 3) {
            case 1 -> 4 + (tag >>> 2 & 7) | tag >>> 5 << 8 | 0xff << 16;
            case 2 -> 1 + (tag >>> 2) | 0xffff << 16;
            default -> 1 + (tag >>> 2);
          };
    }
  }

  private Snappy() {}

  /**
   * Decodes the array's first {@code length} bytes into the {@code size} bytes after them, and says
   * whether they were exactly that.
   */
  static boolean decode(byte[] bytes, int length, int size) {
    int in = 0;
    long stated = 0;
    do {
      stated |= (bytes[in] & 0x7fL) << (7 * in);
    } while (bytes[in++] < 0 && in < 5);
    int out = length;
    int end = length + size;
    while (in < length && out < end) {
      long word = (long) WORDS.get(bytes, in);
      int kind = (int) word & 3;
      int upper = (int) word >>> 2 & 63;
      int entry = TAGS[(int) word & 0xff];
      int count = entry & 0xff;
      int offset = (entry & 0xff00) | ((int) word >>> 8 & entry >>> 16);
      int literal = (kind - 1) >> 31;
      int from = ((in + 1) & literal) | ((out - offset) & ~literal);
      if ((SLACK - count | ((offset - Long.BYTES | from - length) & ~literal)) >= 0) {
        WORDS.set(bytes, out, (long) WORDS.get(bytes, from));
        WORDS.set(bytes, out + Long.BYTES, (long) WORDS.get(bytes, from + Long.BYTES));
        in += 1 + kind + ((upper + 1) & literal);
      } else if (kind == 0) {
        int digits = Math.max(0, count - LONGEST_SHORT_LITERAL);
        long many = digits == 0 ? count : 1 + ((word >>> 8) & ((1L << (8 * digits)) - 1));
        in += 1 + digits;
        if (many > Math.min(length - in, end - out)) {
          return false;
        }
        count = (int) many;
        System.arraycopy(bytes, in, bytes, out, count);
        in += count;
      } else {
        offset = kind == 3 ? (int) (word >>> 8) : offset;
        if (offset <= 0 || offset > out - length || count > end - out) {
          return false;
        }
        repeat(bytes, out - offset, out, out + count);
        in += kind == 3 ? 5 : 1 + kind;
      }
      out += count;
    }
    return stated == size && in == length && out == end;
  }

  /** Each step leaves twice as much of a short pattern to copy from. */
  private static void repeat(byte[] bytes, int from, int to, int end) {
    while (to < end) {
      WORDS.set(bytes, to, (long) WORDS.get(bytes, from));
      int step = Math.min(to - from, Long.BYTES);
      from += step & Long.BYTES;
      to += step;
    }
  }
}
