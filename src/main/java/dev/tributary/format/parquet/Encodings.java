package dev.tributary.format.parquet;

/** Parquet's integer encodings. */
final class Encodings {
  private static final int GROUP = 8;
  private static final int MINIBLOCK = 32;
  private static final int MINIBLOCKS = 4;
  private static final int BLOCK = MINIBLOCK * MINIBLOCKS;

  private Encodings() {}

  /** How many bits the values up to this unsigned one need. */
  static int width(long most) {
    return Long.SIZE - Long.numberOfLeadingZeros(most);
  }

  /** The hybrid of runs and bit-packed groups of eight, without a length in front. */
  static void hybrid(long[] values, int count, int width, Bytes out) {
    int literals = 0;
    int at = 0;
    while (at < count) {
      int end = at + 1;
      while (end < count && values[end] == values[at]) {
        end++;
      }
      if (end - at < GROUP) {
        at += GROUP;
        continue;
      }
      groups(values, literals, at, width, out);
      run(values[at], end - at, width, out);
      literals = end;
      at = end;
    }
    groups(values, literals, count, width, out);
  }

  /** One value of the hybrid encoding, many times over. */
  static void run(long value, int count, int width, Bytes out) {
    out.writeVarint((long) count << 1);
    out.reserve(Integer.BYTES);
    out.put(value, (width + 7) / 8);
  }

  private static void groups(long[] values, int from, int to, int width, Bytes out) {
    if (from < to) {
      int groups = Math.ceilDiv(to - from, GROUP);
      out.writeVarint((long) groups << 1 | 1);
      pack(values, from, to, width, groups * width, out);
    }
  }

  /** DELTA_BINARY_PACKED, whose differences wrap around. It overwrites {@code values}. */
  static void delta(long[] values, int count, Bytes out) {
    out.writeVarint(BLOCK);
    out.writeVarint(MINIBLOCKS);
    out.writeVarint(count);
    out.writeVarint(zigzag(count == 0 ? 0 : values[0]));
    int deltas = count - 1;
    for (int start = 0; start < deltas; start += BLOCK) {
      int end = Math.min(deltas, start + BLOCK);
      long least = Long.MAX_VALUE;
      for (int i = start; i < end; i++) {
        values[i] = values[i + 1] - values[i];
        least = Math.min(least, values[i]);
      }
      out.writeVarint(zigzag(least));
      int widths = out.length;
      out.reserve(MINIBLOCKS);
      out.put(0, MINIBLOCKS);
      for (int from = start; from < end; from += MINIBLOCK) {
        int to = Math.min(end, from + MINIBLOCK);
        long bits = 0;
        for (int i = from; i < to; i++) {
          values[i] -= least;
          bits |= values[i];
        }
        int width = width(bits);
        out.array[widths++] = (byte) width;
        pack(values, from, to, width, MINIBLOCK / 8 * width, out);
      }
    }
  }

  /** Packs values from the lowest bit up, and fills up to {@code bytes} with zeros. */
  static void pack(long[] values, int from, int to, int width, int bytes, Bytes out) {
    out.reserve(bytes);
    int end = out.length + bytes;
    byte[] array = out.array;
    int at = out.length;
    long word = 0;
    int used = 0;
    for (int i = from; i < to; i++) {
      word |= values[i] << used;
      used += width;
      if (used >= Long.SIZE) {
        Bytes.setWord(array, at, word);
        at += Long.BYTES;
        used -= Long.SIZE;
        // In two steps, as a shift by 64 is none.
        word = values[i] >>> 1 >>> (width - used - 1);
      }
    }
    out.length = at;
    for (; out.length < end; word = 0) {
      out.put(word, Math.min(Long.BYTES, end - out.length));
    }
  }

  private static long zigzag(long value) {
    return value << 1 ^ value >> 63;
  }
}
