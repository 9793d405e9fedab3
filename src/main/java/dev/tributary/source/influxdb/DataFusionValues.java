package dev.tributary.source.influxdb;

import dev.tributary.batch.Timestamps;
import dev.tributary.batch.Type;
import dev.tributary.source.sql.Call;
import dev.tributary.source.sql.Sql;
import java.math.BigDecimal;
import java.time.LocalDate;
import org.jspecify.annotations.Nullable;

/**
 * How our values stand in DataFusion. Each type that it computes with has one Arrow type there:
 * text is never a dictionary, a HUGEINT or a DECIMAL has 38 digits, and a timestamp has nanoseconds
 * and no zone.
 */
final class DataFusionValues {
  static final String NAN = cast("'NaN'", "Float64");
  static final String INFINITY = cast("'inf'", "Float64");
  static final String MINUS_INFINITY = cast("'-inf'", "Float64");

  /** DataFusion reads no earlier timestamp from text. */
  private static final long EARLIEST_TEXT = -9_223_372_036L * Timestamps.NANOS_PER_SECOND;

  private static final long FIRST_DAY = LocalDate.of(1, 1, 1).toEpochDay();
  private static final long LAST_DAY = LocalDate.of(9999, 12, 31).toEpochDay();

  private DataFusionValues() {}

  /** Whether values of this type are computed with. Others are only passed on. */
  static boolean isPlain(Type type) {
    return switch (type.kind()) {
      case BOOLEAN, BIGINT, HUGEINT, DECIMAL, DOUBLE, VARCHAR, DATE, TIMESTAMP, TIMESTAMPTZ -> true;
      case NULL, REAL, BINARY, INTERVAL, MONTHS, LIST, MAP, STRUCT -> false;
    };
  }

  static boolean isPlain(Call call) {
    return call.arguments().stream().allMatch(argument -> isPlain(argument.type()));
  }

  /**
   * CAST is left out of an expression's name, and DataFusion refuses two aggregates of one name.
   */
  static String cast(String text, String arrowType) {
    return "arrow_cast(" + text + ", '" + arrowType + "')";
  }

  /** Converts to a plain type. */
  static String cast(String text, Type type) {
    return switch (type.kind()) {
      case BOOLEAN -> cast(text, "Boolean");
      case BIGINT -> cast(text, "Int64");
      // In DataFusion 44, a cast that only lowers a decimal's precision adds one to its last digit.
      case HUGEINT, DECIMAL -> cast(text, decimal(Type.MAX_PRECISION, type.scale()));
      case DOUBLE -> cast(text, "Float64");
      case VARCHAR -> cast(text, "Utf8");
      case DATE -> cast(text, "Date32");
      // The function keeps the optimiser from moving the cast to a constant, which it would round.
      case TIMESTAMP, TIMESTAMPTZ -> "to_timestamp_nanos(CAST(" + text + " AS TIMESTAMP))";
      case NULL, REAL, BINARY, INTERVAL, MONTHS, LIST, MAP, STRUCT ->
          throw new IllegalArgumentException(type.toString());
    };
  }

  static String decimal(int precision, int scale) {
    return "Decimal128(" + precision + ", " + scale + ")";
  }

  static @Nullable String literal(@Nullable Object value, Type type) {
    if (!isPlain(type)) {
      return null;
    }
    return switch (value) {
      case null -> cast("NULL", type);
      case String text -> "'" + text.replace("'", "''") + "'";
      case Double real -> real(real);
      case BigDecimal exact ->
          exact.precision() > Type.MAX_PRECISION
              ? null
              : cast("'" + exact.toPlainString() + "'", type);
      case Long days when type.kind() == Type.Kind.DATE ->
          days < FIRST_DAY || days > LAST_DAY ? null : "DATE '" + LocalDate.ofEpochDay(days) + "'";
      case Long nanos when type.isTimestamp() ->
          nanos < EARLIEST_TEXT
              ? "to_timestamp_nanos(" + nanos + ")"
              : "TIMESTAMP '" + Timestamps.format(nanos) + "'";
      case Long integer -> integer < 0 ? "(" + integer + ")" : integer.toString();
      default -> value.toString();
    };
  }

  private static String real(double value) {
    if (Double.isNaN(value)) {
      return NAN;
    }
    if (Double.isInfinite(value)) {
      return value > 0 ? INFINITY : MINUS_INFINITY;
    }
    String text = Double.toString(value);
    return text.startsWith("-") ? "(" + text + ")" : text;
  }

  /** A fixed length. It has no days, which DataFusion would count on a calendar. */
  static String interval(long nanos) {
    return nanos % Timestamps.NANOS_PER_SECOND == 0
        ? "INTERVAL '" + nanos / Timestamps.NANOS_PER_SECOND + " seconds'"
        : "INTERVAL '" + nanos + " nanoseconds'";
  }

  /** Whether a float is sure to be neither NaN nor infinite. */
  static boolean isFinite(Sql value) {
    if (value instanceof Sql.Applied applied) {
      Call call = applied.call();
      return switch (call.function()) {
        case "cast" -> call.type(0).isNumber() && !call.type(0).isFloat();
        case "min", "max", "abs", "negate", "floor", "ceil", "coalesce" ->
            call.arguments().stream().allMatch(DataFusionValues::isFinite);
        default -> false;
      };
    }
    return value.value() instanceof Double real ? Double.isFinite(real) : Origin.FIELD.holds(value);
  }

  static boolean mayBeNaN(Sql value) {
    if (!value.type().isFloat() || isFinite(value)) {
      return false;
    }
    if (!(value instanceof Sql.Applied applied)) {
      return true;
    }
    Call call = applied.call();
    return switch (call.function()) {
      case "min", "max", "abs", "negate", "floor", "ceil", "round", "coalesce", "case" ->
          call.arguments().stream().anyMatch(DataFusionValues::mayBeNaN);
      case "+", "-", "*", "/" ->
          (call.argument(1).value() instanceof Number number && number.doubleValue() != 0)
              ? (mayBeNaN(call.argument(0)) || mayBeNaN(call.argument(1)))
              : (call.function().equals("/")
                  || !isFinite(call.argument(0))
                  || !isFinite(call.argument(1)));
      default -> true;
    };
  }

  /**
   * The value in a form that DataFusion compares as we do. It orders floats by their bits, so that
   * -0.0 is below 0.0, and the NaN that a processor makes is below everything.
   */
  static String comparable(Sql value) {
    if (!value.type().isFloat()) {
      return value.text();
    }
    if (value.value() instanceof Double real) {
      return real(real + 0.0);
    }
    String oneZero = "(" + value.text() + " + 0.0)";
    return mayBeNaN(value) ? "nanvl(" + oneZero + ", " + NAN + ")" : oneZero;
  }
}
