package dev.tributary.api;

import dev.tributary.batch.Type;
import io.vertx.core.json.JsonObject;
import java.util.List;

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

  static JsonObject jsonSchema(Type type) {
    return switch (type.kind()) {
      case BOOLEAN -> orNull("boolean");
      case BIGINT, HUGEINT -> orNull("integer");
      case DECIMAL, REAL, DOUBLE -> orNull("number");
      case VARCHAR, BINARY, INTERVAL, MONTHS -> orNull("string");
      case DATE -> orNull("string").put("format", "date");
      case TIMESTAMP, TIMESTAMPTZ -> orNull("string").put("format", "date-time");
      case NULL, LIST, MAP, STRUCT ->
          JsonObject.of("type", List.of("string", "number", "boolean", "null"));
    };
  }

  private static JsonObject orNull(String type) {
    return JsonObject.of("type", List.of(type, "null"));
  }
}
