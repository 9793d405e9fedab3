package dev.tributary.source.parquet;

import static dev.tributary.source.parquet.Unreadable.require;

import dev.tributary.batch.Buffer;

/**
 * The unread part of a page. Buffers check no bounds, so all that a decoder reads is taken here.
 */
final class Input {
  final Buffer bytes;
  private final long end;
  private long at;

  Input(Buffer bytes) {
    this(bytes, 0, bytes.size());
  }

  private Input(Buffer bytes, long at, long end) {
    this.bytes = bytes;
    this.at = at;
    this.end = end;
  }

  long remaining() {
    return end - at;
  }

  /** Passes over this many bytes, and gives the offset of the first. */
  long take(long count) {
    require(count >= 0 && count <= end - at, "a page ends early");
    at += count;
    return at - count;
  }

  /** The next bytes as an input of their own. */
  Input split(long count) {
    long start = take(count);
    return new Input(bytes, start, start + count);
  }

  /** A 32-bit length, and then as many bytes. */
  Input splitPrefixed() {
    return split(bytes.getWord(take(Integer.BYTES)) & 0xffff_ffffL);
  }

  /** The same bytes, to be read apart from this. */
  Input copy() {
    return new Input(bytes, at, end);
  }

  int readByte() {
    return bytes.getByte(take(1)) & 0xff;
  }

  long readVarint() {
    long value = 0;
    for (int shift = 0; shift < Long.SIZE; shift += 7) {
      int next = readByte();
      value |= (long) (next & 0x7f) << shift;
      if (next < 0x80) {
        return value;
      }
    }
    throw Unreadable.damaged("a number is too long");
  }

  long readZigzag() {
    long value = readVarint();
    return (value >>> 1) ^ -(value & 1);
  }
}
