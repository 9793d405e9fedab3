package dev.tributary.api;

import dev.tributary.batch.Type;

/** How a parameter's type is advertised. */
final class ParameterTypes {
  private ParameterTypes() {}

  /** Arrow's name, as Skardi's clients expect it. */
  static String name(Type type) {
    return switch (type.kind()) {
      case NULL -> "Null";
      case BOOLEAN -> "Boolean";
      case BIGINT -> "Int64";
      case HUGEINT -> "Decimal128(38, 0)";
      case DECIMAL -> "Decimal128(" + type.precision() + ", " + type.scale() + ")";
      case REAL -> "Float32";
      case DOUBLE -> "Float64";
      case VARCHAR -> "Utf8";
      case BINARY -> "Binary";
      case DATE -> "Date32";
      case TIMESTAMP -> "Timestamp(Nanosecond, None)";
      case TIMESTAMPTZ -> "Timestamp(Nanosecond, Some(\"UTC\"))";
      case INTERVAL -> "Duration(Nanosecond)";
      case MONTHS -> "Interval(YearMonth)";
      case LIST, MAP, STRUCT -> type.toString();
    };
  }
}
