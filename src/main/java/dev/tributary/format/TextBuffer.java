package dev.tributary.format;

import dev.tributary.batch.Buffer;
import io.netty.buffer.ByteBuf;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteOrder;
import java.util.Arrays;

/**
 * UTF-8 text on its way to a response. Text is written a word at a time, first character in the
 * lowest byte, and only {@link #reserve} makes room.
 */
final class TextBuffer {
  /** Room for any one value of a fixed-width type, and the punctuation around it. */
  static final int VALUE_BYTES = 64;

  /** Small enough that the text is still in the processor's cache when it is copied. */
  static final int DRAIN_BYTES = 15 << 10;

  static final long ZEROS = 0x3030303030303030L;
  static final int EIGHT_DIGITS = 100_000_000;

  private static final VarHandle WORD =
      MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.LITTLE_ENDIAN);

  private byte[] bytes = new byte[512];
  private int length;

  int length() {
    return length;
  }

  /** Makes room for {@code count} bytes and one more fixed-width value. */
  void reserve(int count) {
    if (bytes.length - length - VALUE_BYTES < count) {
      bytes = Arrays.copyOf(bytes, Math.max(2 * bytes.length, length + count + VALUE_BYTES));
    }
  }

  void put(int character) {
    bytes[length++] = (byte) character;
  }

  /** Appends the first {@code count} bytes of a word. */
  void putWord(long word, int count) {
    WORD.set(bytes, length, word);
    length += count;
  }

  void putBytes(byte[] text) {
    reserve(text.length);
    System.arraycopy(text, 0, bytes, length, text.length);
    length += text.length;
  }

  void putBytes(Buffer data, int from, int to) {
    reserve(to - from);
    for (int position = from; position < to; position += 8) {
      putWord(data.getWord(position), Math.min(8, to - position));
    }
  }

  void putAscii(CharSequence text, int from, int to) {
    byte[] target = bytes;
    int shift = length - from;
    for (int i = from; i < to; i++) {
      target[shift + i] = (byte) text.charAt(i);
    }
    length = shift + to;
  }

  /** Appends a number that is not negative. */
  void putDigits(long value) {
    if (value < EIGHT_DIGITS) {
      putLeadingDigits((int) value);
      return;
    }
    long high = value / EIGHT_DIGITS;
    if (high < EIGHT_DIGITS) {
      putLeadingDigits((int) high);
    } else {
      putLeadingDigits((int) (high / EIGHT_DIGITS));
      putPadded((int) (high % EIGHT_DIGITS), 8);
    }
    putPadded((int) (value - high * EIGHT_DIGITS), 8);
  }

  private void putLeadingDigits(int value) {
    long digits = digits(value);
    int zeros = Long.numberOfTrailingZeros(digits | 1L << 56) >>> 3;
    putWord((digits | ZEROS) >>> (8 * zeros), 8 - zeros);
  }

  /** Appends exactly {@code width} digits, at most eight. */
  void putPadded(int value, int width) {
    putWord((digits(value) | ZEROS) >>> (8 * (8 - width)), width);
  }

  /** The eight digits of a number below 10^8, one to a byte: split in fours, pairs, then ones. */
  static long digits(int value) {
    int high = value / 10_000;
    long fours = high | (long) (value - high * 10_000) << 32;
    long hundreds = ((fours * 10_486) >>> 20) & 0x0000007F0000007FL;
    long pairs = hundreds | (fours - hundreds * 100) << 16;
    long tens = ((pairs * 103) >>> 10) & 0x000F000F000F000FL;
    return tens | (pairs - tens * 10) << 8;
  }

  /** Inserts {@code count} times a character before what was written from {@code position} on. */
  void insert(int position, char character, int count) {
    System.arraycopy(bytes, position, bytes, position + count, length - position);
    Arrays.fill(bytes, position, position + count, (byte) character);
    length += count;
  }

  byte get(int position) {
    return bytes[position];
  }

  /** Removes and returns what was written from {@code position} on. */
  byte[] cut(int position) {
    byte[] tail = Arrays.copyOfRange(bytes, position, length);
    length = position;
    return tail;
  }

  void drainTo(ByteBuf out) {
    out.writeBytes(bytes, 0, length);
    length = 0;
  }
}
