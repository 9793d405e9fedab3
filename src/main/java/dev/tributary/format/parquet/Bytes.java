package dev.tributary.format.parquet;

import java.io.IOException;
import java.io.OutputStream;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteOrder;
import java.util.Arrays;

/** A growing array. A word past the reserved end may be touched, which lets loops work in words. */
final class Bytes extends OutputStream {
  private static final VarHandle WORDS =
      MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.LITTLE_ENDIAN);

  byte[] array = new byte[Long.BYTES];
  int length;

  void reserve(int count) {
    int needed = Math.addExact(length, Math.addExact(count, Long.BYTES));
    if (needed > array.length) {
      array = Arrays.copyOf(array, Math.max(needed, array.length + array.length / 2));
    }
  }

  /** The eight bytes at an offset, little-endian. */
  long word(int offset) {
    return (long) WORDS.get(array, offset);
  }

  /** For loops that keep the array and their position in variables, which is faster. */
  static void setWord(byte[] array, int offset, long word) {
    WORDS.set(array, offset, word);
  }

  void setInt(int offset, int value) {
    WORDS.set(array, offset, (word(offset) & (-1L << 32)) | Integer.toUnsignedLong(value));
  }

  /** Appends the low {@code count} bytes of a word, for which there is room. */
  void put(long word, int count) {
    WORDS.set(array, length, word);
    length += count;
  }

  void writeVarint(long value) {
    reserve(10);
    long rest = value;
    for (; (rest & ~0x7FL) != 0; rest >>>= 7) {
      put(rest | 0x80, 1);
    }
    put(rest, 1);
  }

  @Override
  public void write(int value) {
    reserve(1);
    put(value, 1);
  }

  @Override
  public void write(byte[] source, int offset, int count) {
    reserve(count);
    System.arraycopy(source, offset, array, length, count);
    length += count;
  }

  void writeTo(OutputStream out) throws IOException {
    out.write(array, 0, length);
  }

  void clear() {
    length = 0;
  }
}
