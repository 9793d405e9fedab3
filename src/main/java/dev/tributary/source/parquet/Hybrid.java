package dev.tributary.source.parquet;

import static dev.tributary.source.parquet.Unreadable.require;

import dev.tributary.batch.Buffer;
import java.util.Arrays;

/** Small numbers in runs, each one value repeated or packed bits: levels and dictionary indexes. */
final class Hybrid {
  private final Input input;
  private final int width;
  private final int greatest;
  private long left;
  private boolean packed;
  private int repeated;
  private long bit;

  /** A number above {@code greatest} is an error. */
  Hybrid(Input input, int width, int greatest) {
    require(width <= Integer.SIZE, "a bit width is invalid");
    this.input = input;
    this.width = width;
    this.greatest = greatest;
  }

  static Hybrid ofLevels(Input input, int greatest) {
    return new Hybrid(input, Integer.SIZE - Integer.numberOfLeadingZeros(greatest), greatest);
  }

  /** Passes over the next numbers if one run says that they are all the greatest. */
  boolean skipGreatest(int count) {
    if (left == 0) {
      nextRun();
    }
    if (packed || repeated != greatest || left < count) {
      return false;
    }
    left -= count;
    return true;
  }

  void read(int[] target, int offset, int count) {
    for (int at = offset, end = offset + count; at < end; ) {
      if (left == 0) {
        nextRun();
      }
      int stop = at + (int) Math.min(left, end - at);
      if (packed) {
        unpack(target, at, stop);
      } else {
        Arrays.fill(target, at, stop, repeated);
      }
      left -= stop - at;
      at = stop;
    }
  }

  private void unpack(int[] target, int from, int to) {
    Buffer bytes = input.bytes;
    int bits = width;
    int mask = (int) ((1L << bits) - 1);
    long position = bit;
    int i = from;
    // A word has at least 57 bits from any position on, which hold four narrow numbers.
    for (int last = bits <= 14 ? to - 3 : from; i < last; i += 4, position += 4L * bits) {
      long word = bytes.getWord(position >>> 3) >>> (position & 7);
      target[i] = (int) word & mask;
      word >>>= bits;
      target[i + 1] = (int) word & mask;
      word >>>= bits;
      target[i + 2] = (int) word & mask;
      target[i + 3] = (int) (word >>> bits) & mask;
    }
    for (; i < to; i++, position += bits) {
      target[i] = (int) (bytes.getWord(position >>> 3) >>> (position & 7)) & mask;
    }
    bit = position;
    require(inRange(target, from, to), "a level or an index is out of range");
  }

  /** In a loop of its own, which the compiler turns into vector instructions. */
  private boolean inRange(int[] numbers, int from, int to) {
    int most = greatest;
    int invalid = 0;
    for (int i = from; i < to; i++) {
      invalid |= numbers[i] | (most - numbers[i]);
    }
    return invalid >= 0;
  }

  private void nextRun() {
    long header = input.readVarint();
    require(header >>> Integer.SIZE == 0, "a run is too long");
    packed = (header & 1) == 1;
    left = header >>> 1;
    if (packed) {
      // Some writers leave out the padding of the last run.
      long size = Math.min(left * width, input.remaining());
      left = width == 0 ? left * 8 : size * 8 / width;
      bit = input.take(size) * 8;
    } else {
      int size = (width + 7) / 8;
      repeated = (int) (input.bytes.getWord(input.take(size)) & ((1L << (8 * size)) - 1));
      require(
          left == 0 || (repeated >= 0 && repeated <= greatest),
          "a level or an index is out of range");
    }
  }
}
