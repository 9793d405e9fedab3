package dev.tributary.exec.kernel;

import dev.tributary.batch.Buffer;

/** Spans of bytes, read a word at a time. The last word may reach into a buffer's padding. */
final class Bytes {
  private static final long HIGH_BITS = 0x8080808080808080L;

  private Bytes() {}

  /**
   * The bytes from {@code from}, at most eight and at least one, with zeros from {@code end} on.
   */
  static long word(Buffer data, long from, long end) {
    long word = data.getWord(from);
    return end - from >= 8 ? word : word & ((1L << (8 * (end - from))) - 1);
  }

  /** -1, 0 or 1. Bytes of UTF-8 sort as their code points do. */
  static int compare(
      Buffer left, int leftFrom, int leftLength, Buffer right, int rightFrom, int rightLength) {
    int shared = Math.min(leftLength, rightLength);
    for (int i = 0; i < shared; i += 8) {
      long first = word(left, leftFrom + i, leftFrom + shared);
      long second = word(right, rightFrom + i, rightFrom + shared);
      if (first != second) {
        return Long.compareUnsigned(Long.reverseBytes(first), Long.reverseBytes(second)) < 0
            ? -1
            : 1;
      }
    }
    return Integer.signum(leftLength - rightLength);
  }

  /** 0 if the spans are equal. Up to 16 bytes, no branch depends on them. */
  static long difference(
      Buffer left, int leftFrom, int leftLength, Buffer right, int rightFrom, int rightLength) {
    int shared = Math.min(leftLength, rightLength);
    int last = Math.max(shared - 8, 0);
    long ends =
        (left.getWord(leftFrom) ^ right.getWord(rightFrom))
            | (left.getWord(leftFrom + last) ^ right.getWord(rightFrom + last));
    long difference = (ends & Buffer.lowBytes(shared)) | (leftLength ^ rightLength);
    for (int i = 8; i < last && difference == 0; i += 8) {
      difference = left.getWord(leftFrom + i) ^ right.getWord(rightFrom + i);
    }
    return difference;
  }

  static int codePoints(Buffer data, int from, int end) {
    int continuations = 0;
    for (int i = from; i < end; i += 8) {
      long word = word(data, i, end);
      continuations += Long.bitCount(word & ~(word << 1) & HIGH_BITS);
    }
    return end - from - continuations;
  }

  /** The offset so many code points on, or the end. */
  static int skip(Buffer data, int from, int end, long codePoints) {
    if (codePoints >= end - from) {
      return end;
    }
    int position = from;
    for (long i = 0; i < codePoints && position < end; i++) {
      do {
        position++;
      } while (position < end && (data.getByte(position) & 0xc0) == 0x80);
    }
    return position;
  }
}
