package dev.tributary.source.relational;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.io.NumberInput;
import dev.tributary.batch.Type;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.time.LocalDate;

/**
 * Values as both servers write them. Each method reads from {@code start} up to {@code end}, and
 * throws an IllegalArgumentException, an ArithmeticException or a DateTimeException rather than
 * change a value.
 */
public final class Texts {
  private static final int LONG_DIGITS = 18;
  private static final int DATE_LENGTH = "2024-02-29".length();
  private static final int SECONDS_LENGTH = "2024-02-29 13:45:00".length();

  private Texts() {}

  /** A value that is neither BINARY nor nested, boxed as {@link Type.Layout} says. */
  public static Object value(Type type, byte[] text, int start, int end) {
    String string = new String(text, start, end - start, UTF_8);
    return switch (type.kind()) {
      case BOOLEAN ->
          switch (string) {
            case "t", "1" -> true;
            case "f", "0" -> false;
            default -> throw new IllegalArgumentException();
          };
      case BIGINT -> integer(text, start, end);
      case REAL -> (double) NumberInput.parseFloat(string, true);
      case DOUBLE -> NumberInput.parseDouble(string, true);
      case HUGEINT, DECIMAL -> decimal(type, string);
      case DATE -> date(text, start, end);
      case TIMESTAMP, TIMESTAMPTZ -> timestamp(text, start, end);
      case VARCHAR -> string;
      default -> throw new IllegalArgumentException();
    };
  }

  static long integer(byte[] text, int start, int end) {
    if (end - start > LONG_DIGITS || end == start) {
      return Long.parseLong(new String(text, start, end - start, UTF_8));
    }
    return text[start] == '-' ? -digits(text, start + 1, end) : digits(text, start, end);
  }

  /** The unscaled value if it is short and has just the type's scale, or else the least long. */
  static long smallDecimal(Type type, byte[] text, int start, int end) {
    int point = type.scale() == 0 ? end : end - type.scale() - 1;
    if (end - start > LONG_DIGITS || point <= start || (point < end && text[point] != '.')) {
      return Long.MIN_VALUE;
    }
    boolean negative = text[start] == '-';
    long value = 0;
    for (int i = negative ? start + 1 : start; i < end; i++) {
      if (i != point) {
        if (text[i] < '0' || text[i] > '9') {
          return Long.MIN_VALUE;
        }
        value = value * 10 + text[i] - '0';
      }
    }
    return negative ? -value : value;
  }

  private static BigDecimal decimal(Type type, String text) {
    BigDecimal value = new BigDecimal(text).setScale(type.scale(), RoundingMode.UNNECESSARY);
    if (type.isInteger()
        ? value.unscaledValue().bitLength() > 127
        : value.precision() > type.precision()) {
      throw new ArithmeticException();
    }
    return value;
  }

  static long date(byte[] text, int start, int end) {
    if (end - start != DATE_LENGTH) {
      throw new IllegalArgumentException();
    }
    return LocalDate.of(
            (int) digits(text, start, start + 4),
            (int) digits(text, start + 5, start + 7),
            (int) digits(text, start + 8, end))
        .toEpochDay();
  }

  /** Sessions are in UTC, so the only offset is PostgreSQL's {@code +00}. */
  static long timestamp(byte[] text, int start, int end) {
    if (end - start < SECONDS_LENGTH) {
      throw new IllegalArgumentException();
    }
    int last = text[end - 3] == '+' && digits(text, end - 2, end) == 0 ? end - 3 : end;
    int point = start + SECONDS_LENGTH;
    if (point < last && (text[point] != '.' || last - point > 7)) {
      throw new IllegalArgumentException();
    }
    long micros = date(text, start, start + DATE_LENGTH);
    micros = micros * 24 + digits(text, start + 11, start + 13);
    micros = micros * 60 + digits(text, start + 14, start + 16);
    micros = micros * 60 + digits(text, start + 17, point);
    for (int i = point + 1; i <= point + 6; i++) {
      micros = micros * 10 + (i < last ? digits(text, i, i + 1) : 0);
    }
    return Math.multiplyExact(micros, 1000);
  }

  private static long digits(byte[] text, int start, int end) {
    long value = 0;
    for (int i = start; i < end; i++) {
      int digit = text[i] - '0';
      if (digit < 0 || digit > 9) {
        throw new NumberFormatException();
      }
      value = value * 10 + digit;
    }
    return value;
  }
}
