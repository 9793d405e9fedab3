package dev.tributary.batch;

/** Types by Arrow's names, as Skardi's clients expect them. */
public final class ArrowNames {
  private ArrowNames() {}

  public static String of(Type type) {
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
