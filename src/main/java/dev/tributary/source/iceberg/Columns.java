package dev.tributary.source.iceberg;

import static java.time.format.DateTimeFormatter.ISO_LOCAL_TIME;
import static java.util.stream.Collectors.joining;

import dev.tributary.batch.Field;
import dev.tributary.batch.Type;
import dev.tributary.source.SourceColumn;
import java.nio.ByteBuffer;
import java.util.List;
import org.apache.iceberg.types.Types;
import org.apache.iceberg.types.Types.NestedField;
import org.apache.iceberg.util.ByteBuffers;
import org.apache.iceberg.util.DateTimeUtil;
import org.jspecify.annotations.Nullable;

/** Iceberg's types and values as ours. */
final class Columns {
  private static final long NANOS_PER_MICRO = 1000;

  private Columns() {}

  /** The native type has no field ids, so a plan outlives a column that is dropped and added. */
  static SourceColumn column(NestedField field) {
    Type type = type(field.type());
    String stored = field.type().isPrimitiveType() ? field.type().toString() : type.toString();
    return new SourceColumn(field.name(), type, field.isOptional(), arrow(field.type()), stored);
  }

  static Type type(org.apache.iceberg.types.Type type) {
    return switch (type.typeId()) {
      case BOOLEAN -> Type.BOOLEAN;
      case INTEGER, LONG -> Type.BIGINT;
      case FLOAT -> Type.REAL;
      case DOUBLE -> Type.DOUBLE;
      case DECIMAL -> {
        Types.DecimalType decimal = (Types.DecimalType) type;
        yield Type.decimal(decimal.precision(), decimal.scale());
      }
      case DATE -> Type.DATE;
      case TIMESTAMP, TIMESTAMP_NANO -> hasZone(type) ? Type.TIMESTAMPTZ : Type.TIMESTAMP;
      case STRING, UUID, TIME, UNKNOWN, VARIANT -> Type.VARCHAR;
      case FIXED, BINARY, GEOMETRY, GEOGRAPHY -> Type.BINARY;
      case LIST -> Type.list(type(type.asListType().elementType()));
      case MAP -> Type.map(type(type.asMapType().keyType()), type(type.asMapType().valueType()));
      case STRUCT ->
          Type.struct(
              children(type).stream().map(it -> new Field(it.name(), type(it.type()))).toList());
    };
  }

  static void requireReadable(NestedField field) {
    if (field.type().isVariantType()) {
      throw TableException.unsupported("the type variant in '" + field.name() + "'");
    }
    children(field.type()).forEach(Columns::requireReadable);
  }

  /** A struct's fields, a list's element, or a map's key and value. */
  static List<NestedField> children(org.apache.iceberg.types.Type type) {
    return type.isNestedType() ? type.asNestedType().fields() : List.of();
  }

  /**
   * One of the library's values, boxed as the SQL type says.
   *
   * @throws ArithmeticException for a timestamp beyond our range
   */
  static @Nullable Object value(org.apache.iceberg.types.Type type, @Nullable Object value) {
    if (value == null) {
      return null;
    }
    return switch (type.typeId()) {
      case INTEGER, LONG, DATE, TIMESTAMP_NANO -> ((Number) value).longValue();
      case TIME -> ISO_LOCAL_TIME.format(DateTimeUtil.timeFromMicros((Long) value));
      case TIMESTAMP -> Math.multiplyExact((Long) value, NANOS_PER_MICRO);
      case FLOAT, DOUBLE -> ((Number) value).doubleValue();
      case STRING, UUID -> value.toString();
      case FIXED, BINARY -> ByteBuffers.toByteArray((ByteBuffer) value);
      case BOOLEAN, DECIMAL -> value;
      default -> throw TableException.unsupported("a default value of the type " + type);
    };
  }

  private static boolean hasZone(org.apache.iceberg.types.Type type) {
    return type.equals(Types.TimestampType.withZone())
        || type.equals(Types.TimestampNanoType.withZone());
  }

  private static String arrow(org.apache.iceberg.types.Type type) {
    String zone = hasZone(type) ? "Some(\"+00:00\")" : "None";
    String members = children(type).stream().map(it -> arrow(it.type())).collect(joining(", "));
    return switch (type.typeId()) {
      case BOOLEAN -> "Boolean";
      case INTEGER -> "Int32";
      case LONG -> "Int64";
      case FLOAT -> "Float32";
      case DOUBLE -> "Float64";
      case DECIMAL -> "Decimal128(%d, %d)".formatted(type(type).precision(), type(type).scale());
      case DATE -> "Date32";
      case TIME -> "Time64(Microsecond)";
      case TIMESTAMP -> "Timestamp(Microsecond, " + zone + ")";
      case TIMESTAMP_NANO -> "Timestamp(Nanosecond, " + zone + ")";
      case STRING, VARIANT -> "Utf8";
      case UNKNOWN -> "Null";
      case UUID -> "FixedSizeBinary(16)";
      case FIXED -> "FixedSizeBinary(" + ((Types.FixedType) type).length() + ")";
      case BINARY, GEOMETRY, GEOGRAPHY -> "Binary";
      case LIST -> "List(" + members + ")";
      case MAP -> "Map(" + members + ")";
      case STRUCT -> "Struct(" + members + ")";
    };
  }
}
