package dev.tributary.source.parquet;

import static dev.tributary.source.parquet.Unreadable.require;

import dev.tributary.batch.Arena;
import dev.tributary.batch.Buffer;

/** Integers as packed differences: the encoding DELTA_BINARY_PACKED. */
final class Deltas {
  private static final int MAX_BLOCK = 1 << 24;

  /** Up to this many bits lie in the one word that starts at their first byte. */
  private static final int BITS_IN_WORD = 57;

  private final Input input;
  private final int miniblocks;
  private final int perMiniblock;

  /** The values that no miniblock has been opened for. */
  private long unopened;

  private boolean atFirst;
  private long value;
  private long least;
  private long widths;
  private int nextMiniblock;
  private int left;
  private int width;
  private long bit;

  Deltas(Input input) {
    long block = input.readVarint();
    long parts = input.readVarint();
    require(
        parts > 0
            && block >= parts
            && block <= MAX_BLOCK
            && block % parts == 0
            && block / parts % 8 == 0,
        "a block of deltas is invalid");
    this.input = input;
    this.miniblocks = (int) parts;
    this.perMiniblock = (int) (block / parts);
    this.nextMiniblock = miniblocks;
    long count = input.readVarint();
    require(count >= 0 && count <= Integer.MAX_VALUE, "a count of deltas is invalid");
    this.atFirst = count > 0;
    this.unopened = Math.max(0, count - 1);
    this.value = input.readZigzag();
  }

  /** Takes a stream of deltas that other bytes follow. */
  static Deltas split(Input input) {
    Deltas deltas = new Deltas(input.copy());
    Deltas skipped = new Deltas(input);
    while (skipped.unopened > 0) {
      skipped.openMiniblock();
    }
    return deltas;
  }

  /** As longs, of which only the low half counts if they were written as 32 bits. */
  Buffer read(int count, Arena arena) {
    Buffer values = arena.allocate(count * 8L);
    int at = 0;
    if (atFirst && count > 0) {
      values.setLong(at++, value);
      atFirst = false;
    }
    while (at < count) {
      if (left == 0) {
        openMiniblock();
      }
      int end = at + Math.min(left, count - at);
      unpack(values, at, end);
      left -= end - at;
      at = end;
    }
    return values;
  }

  private void unpack(Buffer values, int from, int to) {
    Buffer bytes = input.bytes;
    int bits = width;
    long mask = bits == 0 ? 0 : Buffer.lowBits(bits);
    long step = least;
    long position = bit;
    long sum = value;
    for (int i = from; i < to; i++, position += bits) {
      long delta = bytes.getWord(position >>> 3) >>> (position & 7);
      if (bits > BITS_IN_WORD) {
        delta |= (long) bytes.getByte((position >>> 3) + 8) << 1 << (63 - (position & 7));
      }
      sum += step + (delta & mask);
      values.setLong(i, sum);
    }
    value = sum;
    bit = position;
  }

  private void openMiniblock() {
    require(unopened > 0, "a page has too few values");
    if (nextMiniblock == miniblocks) {
      least = input.readZigzag();
      widths = input.take(miniblocks);
      nextMiniblock = 0;
    }
    width = input.bytes.getByte(widths + nextMiniblock++);
    require(width >= 0 && width <= Long.SIZE, "a bit width is invalid");
    left = (int) Math.min(perMiniblock, unopened);
    unopened -= left;
    long needed = ((long) left * width + 7) / 8;
    long padded = Math.min((long) perMiniblock * width / 8, input.remaining());
    bit = input.take(Math.max(needed, padded)) * 8;
  }
}
