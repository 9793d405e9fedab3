package dev.tributary.source.clickhouse.dialect;

import dev.tributary.batch.Type;
import dev.tributary.source.sql.Call;
import dev.tributary.source.sql.Sql;

/** Bounds on integers and decimals. Arithmetic that cannot overflow needs no check. */
final class Magnitudes {
  /** Covers the rounding of the bounds themselves. */
  private static final double MARGIN = 1.001;

  private Magnitudes() {}

  /** About the greatest absolute value. */
  static double of(Sql value) {
    if (value instanceof Sql.Literal) {
      return value.value() instanceof Number number ? Math.abs(number.doubleValue()) : 0;
    }
    double limit =
        switch (StoredType.familyOf(value)) {
          case "Int8", "UInt8" -> 0x1p8;
          case "Int16", "UInt16" -> 0x1p16;
          case "Int32", "UInt32" -> 0x1p32;
          case "UInt64" -> 0x1p64;
          default -> limit(value.type());
        };
    return value instanceof Sql.Applied applied ? Math.min(limit, of(applied.call())) : limit;
  }

  /** The same for a call's result, before it is fitted to the call's type. */
  static double of(Call call) {
    return switch (call.function()) {
      case "+", "-" -> of(call.argument(0)) + of(call.argument(1));
      case "*" -> of(call.argument(0)) * of(call.argument(1));
      case "/", "%", "negate", "abs", "min", "max" -> of(call.argument(0));
      case "cast", "round", "floor", "ceil", "trunc" ->
          call.arity() > 1 && !(call.value(1) instanceof Long digits && digits >= 0)
              ? Double.POSITIVE_INFINITY
              : of(call.argument(0)) + 1;
      case "date_part" -> call.type(1).equals(Type.MONTHS) ? 0x1p63 : 0x1p36;
      case "length", "octet_length", "strpos", "cardinality", "to_unixtime" -> 0x1p36;
      case "coalesce", "greatest", "least", "nullif", "case" ->
          call.arguments().stream().mapToDouble(Magnitudes::of).max().orElse(0);
      default -> Double.POSITIVE_INFINITY;
    };
  }

  /** Whether every value up to this magnitude fits the type. */
  static boolean fits(double magnitude, Type type) {
    return magnitude * MARGIN < limit(type);
  }

  private static double limit(Type type) {
    return switch (type.kind()) {
      case BOOLEAN -> 1;
      case BIGINT -> 0x1p63;
      case HUGEINT -> 0x1p127;
      case DECIMAL -> Math.pow(10, type.precision() - type.scale());
      default -> Double.POSITIVE_INFINITY;
    };
  }
}
