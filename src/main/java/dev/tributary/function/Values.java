package dev.tributary.function;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.tributary.batch.Timestamps;
import dev.tributary.batch.Type;
import java.math.BigDecimal;
import java.nio.ByteBuffer;
import java.nio.charset.CharacterCodingException;
import java.time.LocalDate;
import java.util.Arrays;
import java.util.List;
import java.util.StringJoiner;
import org.jspecify.annotations.Nullable;

/** The order and the text of boxed values. */
public final class Values {
  private Values() {}

  /** Orders two values of one type. NULL and NaN are greatest, and the two zeros are equal. */
  public static int compare(@Nullable Object first, @Nullable Object second) {
    if (first == null || second == null) {
      return Boolean.compare(first == null, second == null);
    }
    return switch (first) {
      case Long value -> value.compareTo((Long) second);
      case Double value -> Double.compare(value + 0.0, (Double) second + 0.0);
      case Boolean value -> value.compareTo((Boolean) second);
      case BigDecimal value -> value.compareTo((BigDecimal) second);
      case String value -> compareText(value, (String) second);
      case byte[] value -> Arrays.compareUnsigned(value, (byte[]) second);
      default -> compareLists((List<?>) first, (List<?>) second);
    };
  }

  private static int compareText(String first, String second) {
    for (int i = 0; i < Math.min(first.length(), second.length()); i++) {
      if (first.charAt(i) != second.charAt(i)) {
        return Integer.compare(first.codePointAt(i), second.codePointAt(i));
      }
    }
    return Integer.compare(first.length(), second.length());
  }

  private static int compareLists(List<?> first, List<?> second) {
    for (int i = 0; i < Math.min(first.size(), second.size()); i++) {
      int order = compare(first.get(i), second.get(i));
      if (order != 0) {
        return order;
      }
    }
    return Integer.compare(first.size(), second.size());
  }

  /** What a cast to text gives. */
  static String format(@Nullable Object value, Type type) {
    if (value == null) {
      return "NULL";
    }
    return switch (type.kind()) {
      case NULL, BOOLEAN, BIGINT, VARCHAR -> value.toString();
      case HUGEINT, DECIMAL -> ((BigDecimal) value).setScale(type.scale()).toPlainString();
      case REAL, DOUBLE -> formatFloat((Double) value, type);
      case BINARY -> decode((byte[]) value);
      case DATE -> LocalDate.ofEpochDay((Long) value).toString();
      case TIMESTAMP -> Timestamps.format((Long) value);
      case TIMESTAMPTZ -> Timestamps.format((Long) value) + "Z";
      case INTERVAL -> Intervals.format((Long) value);
      case MONTHS -> value + " mons";
      case LIST, MAP, STRUCT -> formatNested((List<?>) value, type);
    };
  }

  private static String formatNested(List<?> members, Type type) {
    StringJoiner text =
        type.kind() == Type.Kind.LIST
            ? new StringJoiner(", ", "[", "]")
            : new StringJoiner(", ", "{", "}");
    for (int i = 0; i < members.size(); i++) {
      Object member = members.get(i);
      if (type.kind() == Type.Kind.STRUCT) {
        text.add(type.children().get(i).name() + ": " + format(member, type.child(i)));
      } else if (type.kind() == Type.Kind.MAP && member instanceof List<?> entry) {
        Type pair = type.child(0);
        text.add(format(entry.get(0), pair.child(0)) + ": " + format(entry.get(1), pair.child(1)));
      } else {
        text.add(format(member, type.child(0)));
      }
    }
    return text.toString();
  }

  /** The shortest digits that read back as this finite float. */
  private static BigDecimal digits(double value, Type type) {
    return new BigDecimal(
        type.equals(Type.REAL) ? Float.toString((float) value) : Double.toString(value));
  }

  private static String formatFloat(double value, Type type) {
    if (Double.isInfinite(value)) {
      return value > 0 ? "inf" : "-inf";
    }
    if (value == 0 || Double.isNaN(value)) {
      return Double.toString(value);
    }
    BigDecimal digits = digits(value, type).stripTrailingZeros();
    int exponent = digits.precision() - digits.scale() - 1;
    if (exponent < -5 || exponent >= 16) {
      return digits.movePointLeft(exponent).stripTrailingZeros().toPlainString() + "e" + exponent;
    }
    return digits.setScale(Math.max(digits.scale(), 1)).toPlainString();
  }

  private static String decode(byte[] bytes) {
    try {
      return UTF_8.newDecoder().decode(ByteBuffer.wrap(bytes)).toString();
    } catch (CharacterCodingException e) {
      throw Errors.invalidValue("Cannot cast BINARY to VARCHAR: the bytes are not UTF-8", e);
    }
  }
}
