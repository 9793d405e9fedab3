package dev.tributary.source.ipc;

import dev.tributary.batch.Buffer;
import dev.tributary.batch.QueryException;

/**
 * Decodes an LZ4 frame of a known plain size. Blocks may be linked, as Arrow's C++ writer makes
 * them and the Java libraries refuse. Checksums are skipped.
 *
 * <p>Copies go by whole words, and overshoot by at most {@link Buffer#PADDING}.
 */
final class Lz4Frame {
  private static final int MAGIC = 0x184D2204;
  private static final int VERSION_AND_DICTIONARY = 0b1100_0001;
  private static final int VERSION_ONE = 0b0100_0000;
  private static final int BLOCK_CHECKSUMS = 0b1_0000;
  private static final int CONTENT_SIZE = 0b1000;
  private static final int MIN_MATCH = 4;
  private static final int LONG_COPY = 128;

  private Lz4Frame() {}

  /** Fills {@code plain} exactly, or fails. */
  static void decode(Buffer frame, Buffer plain) {
    if (frame.size() < 7
        || frame.getInt(0) != MAGIC
        || (frame.getByte(4) & VERSION_AND_DICTIONARY) != VERSION_ONE) {
      throw malformed();
    }
    int flags = frame.getByte(4);
    long in = (flags & CONTENT_SIZE) == 0 ? 7 : 15;
    long out = 0;
    while (in + 4 <= frame.size()) {
      int header = (int) frame.getWord(in);
      int length = header & Integer.MAX_VALUE;
      in += 4;
      if (header == 0 && out == plain.size()) {
        return;
      }
      if (header == 0 || length > frame.size() - in) {
        break;
      }
      if (header > 0) {
        out = decodeBlock(frame, in, in + length, plain, out);
      } else if (length <= plain.size() - out) {
        plain.copy(out, frame, in, length);
        out += length;
      } else {
        break;
      }
      in += length + ((flags & BLOCK_CHECKSUMS) == 0 ? 0L : 4L);
    }
    throw malformed();
  }

  private static long decodeBlock(Buffer frame, long start, long end, Buffer plain, long written) {
    long limit = plain.size();
    long in = start;
    long out = written;
    while (in < end) {
      long token = frame.getByte(in++) & 0xffL;
      long literals = token >>> 4;
      if (literals == 15) {
        long more = extraLength(frame, in, end);
        literals += more;
        in += more / 255 + 1;
      }
      if (literals > end - in || literals > limit - out) {
        break;
      }
      copy(frame, in, plain, out, literals);
      in += literals;
      out += literals;
      if (in == end) {
        return out;
      }
      int distance = (int) frame.getWord(in) & 0xffff;
      in += 2;
      long match = (token & 15) + MIN_MATCH;
      if (match == 15 + MIN_MATCH) {
        long more = extraLength(frame, in, end);
        match += more;
        in += more / 255 + 1;
      }
      if (distance == 0 || distance > out || match > limit - out) {
        break;
      }
      repeat(plain, out, distance, match);
      out += match;
    }
    throw malformed();
  }

  /** The sum of a run of 255s and the byte that ends it. */
  private static long extraLength(Buffer frame, long start, long end) {
    for (long at = start; at < end; at++) {
      int part = frame.getByte(at) & 0xff;
      if (part != 255) {
        return (at - start) * 255 + part;
      }
    }
    throw malformed();
  }

  private static void copy(Buffer from, long in, Buffer to, long out, long length) {
    to.setWord(out, from.getWord(in));
    if (length > LONG_COPY) {
      to.copy(out, from, in, length);
    } else {
      for (int i = 8; i < length; i += 8) {
        to.setWord(out + i, from.getWord(in + i));
      }
    }
  }

  /** Appends {@code length} bytes that start {@code distance} back, and may overlap their copy. */
  private static void repeat(Buffer plain, long out, int distance, long length) {
    long from = out - distance;
    if (distance >= 8) {
      plain.setWord(out, plain.getWord(from));
      for (long i = 8; i < length; i += 8) {
        plain.setWord(out + i, plain.getWord(from + i));
      }
      return;
    }
    long pattern = plain.getWord(from) & ((1L << (8 * distance)) - 1);
    for (int bits = 8 * distance; bits < 64; bits *= 2) {
      pattern |= pattern << bits;
    }
    int wholePeriods = 8 - 8 % distance;
    for (long i = 0; i < length; i += wholePeriods) {
      plain.setWord(out + i, pattern);
    }
  }

  private static QueryException malformed() {
    return IpcDecoder.corrupt("a malformed LZ4 frame");
  }
}
