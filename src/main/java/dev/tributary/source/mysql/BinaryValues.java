package dev.tributary.source.mysql;

import static java.nio.charset.StandardCharsets.US_ASCII;

import dev.tributary.source.relational.Shape;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * A cursor's rows have numbers and times in binary. They are put as the text that other results
 * have, so that one decoder decides what fits a column.
 */
final class BinaryValues {
  private static final byte[] ZERO_TIME = "0000-00-00 00:00:00.000000".getBytes(US_ASCII);
  private static final int DATE_LENGTH = "0000-00-00".length();

  private BinaryValues() {}

  /** The bytes of each value of this type, or 0 if each comes after its length. */
  static int width(int type) {
    return switch (type) {
      case 1 -> 1;
      case 2, MySqlTypes.YEAR -> 2;
      case 3, 9, MySqlTypes.FLOAT -> 4;
      case 8, MySqlTypes.DOUBLE -> 8;
      default -> 0;
    };
  }

  /** Null for a value that is sent as it is in other results. */
  static byte @Nullable [] text(Shape shape, byte[] bytes, int start, int length) {
    return switch (shape.type()) {
      case MySqlTypes.FLOAT ->
          ascii(Double.toString(Float.intBitsToFloat((int) bits(bytes, start, length))));
      case MySqlTypes.DOUBLE ->
          ascii(Double.toString(Double.longBitsToDouble(bits(bytes, start, length))));
      case MySqlTypes.DATE -> time(bytes, start, length, DATE_LENGTH);
      case MySqlTypes.DATETIME, MySqlTypes.TIMESTAMP ->
          time(bytes, start, length, ZERO_TIME.length);
      default ->
          width(shape.type()) == 0 ? null : integer(shape, bits(bytes, start, length), length);
    };
  }

  private static byte[] integer(Shape shape, long bits, int length) {
    int unused = Long.SIZE - Byte.SIZE * length;
    return ascii(
        (shape.flags() & MySqlTypes.UNSIGNED) == 0
            ? Long.toString(bits << unused >> unused)
            : Long.toUnsignedString(bits));
  }

  /** The parts at its end that are zero are left out. */
  private static byte[] time(byte[] bytes, int start, int length, int characters) {
    byte[] text = ZERO_TIME.clone();
    if (length >= 4) {
      digits(text, 4, bits(bytes, start, 2));
    }
    // The month, day, hour, minute and second have a byte each.
    for (int part = 2; part < Math.min(length, 7); part++) {
      digits(text, 3 * part + 1, bits(bytes, start + part, 1));
    }
    if (length >= 11) {
      digits(text, text.length, bits(bytes, start + 7, 4));
    }
    return characters == text.length ? text : Arrays.copyOf(text, characters);
  }

  private static void digits(byte[] text, int end, long value) {
    for (int at = end - 1; value > 0 && at >= 0; at--, value /= 10) {
      text[at] = (byte) ('0' + value % 10);
    }
  }

  /** An unsigned number, with its least byte first. */
  private static long bits(byte[] bytes, int start, int length) {
    long bits = 0;
    for (int i = length - 1; i >= 0; i--) {
      bits = bits << Byte.SIZE | (bytes[start + i] & 0xff);
    }
    return bits;
  }

  private static byte[] ascii(String text) {
    return text.getBytes(US_ASCII);
  }
}
