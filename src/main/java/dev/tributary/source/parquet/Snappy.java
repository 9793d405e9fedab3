package dev.tributary.source.parquet;

import dev.tributary.batch.Buffer;

/**
 * Decodes Snappy's raw format. A page of numbers is an unpredictable mix of literals and copies of
 * a few bytes each, on which aircompressor's branches cost most of a scan. Here a step takes a
 * literal, which may be empty, and the copy after it, so no branch asks which comes next.
 */
final class Snappy {
  private static final int SHORT = 16;
  private static final int LONGEST_COPY = 64;
  private static final int LONGEST_SHORT_LITERAL = 60;

  /** Shifted left by a tag, it is negative if the tag's two low bits say that a literal follows. */
  private static final long LITERALS = 0x8888_8888_8888_8888L;

  /** The bytes after the output that may be overwritten. */
  static final int SLACK = SHORT + LONGEST_COPY;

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

  private final Buffer input;
  private final Buffer output;
  private final long size;
  private long in;
  private long out;

  private Snappy(Buffer input, Buffer output) {
    this.input = input;
    this.output = output;
    this.size = output.size() - SLACK;
  }

  /** Fills the output up to its {@link #SLACK}, and says whether the input was exactly that. */
  static boolean decode(Buffer input, Buffer output) {
    return new Snappy(input, output).decode();
  }

  private boolean decode() {
    long stated = 0;
    do {
      stated |= (input.getByte(in) & 0x7fL) << (7 * in);
    } while (input.getByte(in++) < 0 && in < 5);
    do {
      pairs();
    } while (in < input.size() && out < size && element());
    return stated == size && in == input.size() && out == size;
  }

  /** Goes on while literals are short and copies come from at least a word back. */
  private void pairs() {
    long at = in;
    long to = out;
    for (long last = input.size() - SHORT - 2; at < last && to < size; ) {
      long first = input.getByte(at) & 0xff;
      long isLiteral = LITERALS << first >> 63;
      long literal = ((first >>> 2) + 1) & isLiteral;
      long second = at + (((first >>> 2) + 2) & isLiteral);
      if (literal > SHORT) {
        break;
      }
      int word = (int) input.getWord(second);
      int entry = TAGS[word & 0xff];
      long offset = offset(entry, word);
      long copy = to + literal;
      long from = copy - offset;
      if (((offset - Long.BYTES) | from) < 0) {
        break;
      }
      output.setWord(to, input.getWord(at + 1));
      output.setWord(to + Long.BYTES, input.getWord(at + 1 + Long.BYTES));
      output.setWord(copy, output.getWord(from));
      output.setWord(copy + Long.BYTES, output.getWord(from + Long.BYTES));
      long count = entry & 0xff;
      if (count > SHORT) {
        repeat(from + SHORT, copy + SHORT, copy + count);
      }
      at = second + 1 + (word & 3);
      to = copy + count;
    }
    in = at;
    out = to;
  }

  /** That of a copy with one or two bytes of offset, and otherwise 0. */
  private static int offset(int entry, int word) {
    return (entry & 0xff00) | (word >>> 8 & entry >>> 16);
  }

  /** Takes one literal or copy of any kind, and says whether it was valid. */
  private boolean element() {
    long word = input.getWord(in);
    int kind = (int) word & 3;
    int entry = TAGS[(int) word & 0xff];
    long count = entry & 0xff;
    if (kind == 0) {
      long digits = Math.max(0, count - LONGEST_SHORT_LITERAL);
      count = digits == 0 ? count : 1 + ((word >>> 8) & Buffer.lowBytes((int) digits));
      long start = in + 1 + digits;
      if (count > Math.min(input.size() - start, size - out)) {
        return false;
      }
      if (count > LONGEST_SHORT_LITERAL) {
        output.copy(out, input, start, count);
      } else {
        output.copyWords(out, input, start, (int) count);
      }
      in = start + count;
    } else {
      long offset = kind == 3 ? (int) (word >>> 8) : offset(entry, (int) word);
      if (offset <= 0 || offset > out || count > size - out) {
        return false;
      }
      repeat(out - offset, out, out + count);
      in += kind == 3 ? 5 : 1 + kind;
    }
    out += count;
    return true;
  }

  /** Each step leaves twice as much of a short pattern to copy from. */
  private void repeat(long from, long to, long end) {
    while (to < end) {
      output.setWord(to, output.getWord(from));
      long step = Math.min(to - from, Long.BYTES);
      from += step & Long.BYTES;
      to += step;
    }
  }
}
