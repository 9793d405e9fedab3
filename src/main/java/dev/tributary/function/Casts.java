package dev.tributary.function;

import static dev.tributary.batch.Timestamps.NANOS_PER_DAY;
import static dev.tributary.batch.Timestamps.NANOS_PER_SECOND;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.tributary.batch.QueryException;
import dev.tributary.batch.Timestamps;
import dev.tributary.batch.Type;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.math.RoundingMode;
import java.time.DateTimeException;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/** Converts one value between the types that {@link Coercion#canCast} admits. */
final class Casts {
  /** Longer numerals are refused, since reading one takes quadratic time. */
  private static final int MAX_NUMERAL = 1000;

  private Casts() {}

  static @Nullable Object tryCast(Object value, Type from, Type to) {
    try {
      return cast(value, from, to);
    } catch (QueryException e) {
      return null;
    }
  }

  static Object cast(Object value, Type from, Type to) {
    if (from.equals(to)) {
      return value;
    }
    try {
      return value instanceof String text ? parse(text, to) : convert(value, from, to);
    } catch (ArithmeticException | NumberFormatException | DateTimeException e) {
      throw Errors.invalidValue(
          "Cannot cast " + Errors.quote(Values.format(value, from)) + " to " + to, e);
    }
  }

  /** Rounds to the type's scale, and throws ArithmeticException if the type is too narrow. */
  static BigDecimal fit(BigDecimal value, Type type) {
    long wholeDigits = (long) value.precision() - value.scale();
    if (value.signum() == 0 || wholeDigits < -Type.MAX_PRECISION) {
      return BigDecimal.valueOf(0, type.scale());
    }
    if (wholeDigits <= Type.MAX_PRECISION + 1) {
      boolean integer = type.isInteger();
      BigDecimal scaled =
          value.setScale(type.scale(), integer ? RoundingMode.DOWN : RoundingMode.HALF_UP);
      if (integer
          ? scaled.unscaledValue().bitLength() < 128
          : scaled.precision() <= type.precision()) {
        return scaled;
      }
    }
    throw new ArithmeticException();
  }

  private static Object convert(Object value, Type from, Type to) {
    return switch (to.kind()) {
      case VARCHAR -> Values.format(value, from);
      case BOOLEAN -> ((Number) value).doubleValue() != 0;
      case BIGINT ->
          value instanceof Long ? value : (Object) exact(value).toBigInteger().longValueExact();
      case HUGEINT -> fit(exact(value), to);
      case DECIMAL ->
          fit(value instanceof Double real ? scaled(real, to.scale()) : exact(value), to);
      case REAL -> (double) number(value).floatValue();
      case DOUBLE -> number(value).doubleValue();
      case DATE ->
          from.isTimestamp()
              ? Math.floorDiv((Long) value, NANOS_PER_DAY)
              : checkDate(exact(value).longValueExact());
      case TIMESTAMP, TIMESTAMPTZ -> {
        if (from.isNumber()) {
          yield toNanos(value, NANOS_PER_SECOND);
        }
        yield Math.multiplyExact((Long) value, from.isTimestamp() ? 1 : NANOS_PER_DAY);
      }
      case LIST, MAP, STRUCT -> convertMembers((List<?>) value, from, to);
      case NULL, BINARY, INTERVAL, MONTHS ->
          throw Errors.invalidSql("Cannot cast " + from + " to " + to);
    };
  }

  /** A number of units, each so many nanoseconds long, to the nearest nanosecond. */
  static long toNanos(Object count, long unit) {
    if (count instanceof Long whole) {
      return Math.multiplyExact(whole, unit);
    }
    if (count instanceof Double real && !Double.isFinite(real)) {
      throw new ArithmeticException();
    }
    BigDecimal exact = count instanceof Double real ? BigDecimal.valueOf(real) : (BigDecimal) count;
    return exact
        .multiply(BigDecimal.valueOf(unit))
        .setScale(0, RoundingMode.HALF_UP)
        .longValueExact();
  }

  /** Dates are as wide as Arrow's, 32 bits of days. */
  static long checkDate(long days) {
    return Math.toIntExact(days);
  }

  private static List<@Nullable Object> convertMembers(List<?> members, Type from, Type to) {
    List<@Nullable Object> converted = new ArrayList<>();
    for (Object member : members) {
      int child = to.kind() == Type.Kind.STRUCT ? converted.size() : 0;
      converted.add(member == null ? null : cast(member, from.child(child), to.child(child)));
    }
    return converted;
  }

  /** Scales as a double before any rounding, as DataFusion and DuckDB do. */
  private static BigDecimal scaled(double value, int scale) {
    return new BigDecimal(value * BigDecimal.TEN.pow(scale).doubleValue()).movePointLeft(scale);
  }

  private static Number number(Object value) {
    return value instanceof Boolean truth ? (Number) (truth ? 1L : 0L) : (Number) value;
  }

  private static BigDecimal exact(Object value) {
    return switch (value) {
      case BigDecimal decimal -> decimal;
      case Double real -> new BigDecimal(real);
      default -> BigDecimal.valueOf(number(value).longValue());
    };
  }

  private static Object parse(String text, Type to) {
    return switch (to.kind()) {
      case BOOLEAN -> parseBoolean(text);
      case BIGINT -> Long.parseLong(numeral(text));
      case HUGEINT -> fit(new BigDecimal(new BigInteger(numeral(text))), to);
      case DECIMAL -> fit(new BigDecimal(numeral(text)), to);
      case REAL, DOUBLE -> parseFloat(text, to);
      case BINARY -> text.getBytes(UTF_8);
      case DATE -> checkDate(Math.floorDiv(Timestamps.parseInstant(text).getEpochSecond(), 86_400));
      case TIMESTAMP, TIMESTAMPTZ -> Timestamps.parse(text);
      case INTERVAL, MONTHS -> Intervals.parse(text, to);
      case NULL, VARCHAR, LIST, MAP, STRUCT ->
          throw Errors.invalidSql("Cannot cast VARCHAR to " + to);
    };
  }

  /** Keeps out what only Java reads as a number: other scripts' digits, hexadecimal, {@code 1f}. */
  private static String numeral(String text) {
    String numeral = text.strip();
    if (numeral.length() > MAX_NUMERAL
        || !numeral.chars().allMatch(c -> "0123456789+-.eE".indexOf(c) >= 0)) {
      throw new NumberFormatException();
    }
    return numeral;
  }

  private static double parseFloat(String text, Type to) {
    return switch (text.strip().toLowerCase(Locale.ROOT)) {
      case "nan", "+nan", "-nan" -> Double.NaN;
      case "inf", "+inf", "infinity", "+infinity" -> Double.POSITIVE_INFINITY;
      case "-inf", "-infinity" -> Double.NEGATIVE_INFINITY;
      default ->
          to.equals(Type.REAL)
              ? Float.parseFloat(numeral(text))
              : Double.parseDouble(numeral(text));
    };
  }

  private static boolean parseBoolean(String text) {
    return switch (text.strip().toLowerCase(Locale.ROOT)) {
      case "true", "tru", "tr", "t", "yes", "ye", "y", "on", "1" -> true;
      case "false", "fals", "fal", "fa", "f", "no", "n", "off", "of", "0" -> false;
      default -> throw Errors.invalidValue("Cannot cast " + Errors.quote(text) + " to BOOLEAN");
    };
  }
}
