package dev.tributary.source.ipc;

import static java.util.stream.Collectors.joining;

import dev.tributary.batch.Type;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.apache.arrow.flatbuf.Endianness;
import org.apache.arrow.flatbuf.Message;
import org.apache.arrow.flatbuf.Schema;
import org.apache.arrow.vector.types.DateUnit;
import org.apache.arrow.vector.types.FloatingPointPrecision;
import org.apache.arrow.vector.types.IntervalUnit;
import org.apache.arrow.vector.types.TimeUnit;
import org.apache.arrow.vector.types.pojo.ArrowType;
import org.apache.arrow.vector.types.pojo.Field;
import org.jspecify.annotations.Nullable;

/** Arrow's schemas, as our types and as text. */
public final class ArrowTypes {
  private ArrowTypes() {}

  /** The fields of a schema message behind its length prefix, as a FlightInfo holds it. */
  public static List<Field> fields(byte[] prefixed) {
    try {
      boolean marked = ByteBuffer.wrap(prefixed).order(ByteOrder.LITTLE_ENDIAN).getInt(0) == -1;
      return fields(
          IpcMessage.parse(Arrays.copyOfRange(prefixed, marked ? 8 : 4, prefixed.length)));
    } catch (IndexOutOfBoundsException | IllegalArgumentException e) {
      throw IpcDecoder.corrupt("a malformed schema");
    }
  }

  static List<Field> fields(Message message) {
    try {
      Schema schema = (Schema) message.header(new Schema());
      if (schema.endianness() == Endianness.Little) {
        List<Field> fields = new ArrayList<>();
        for (int i = 0; i < schema.fieldsLength(); i++) {
          fields.add(Field.convertField(schema.fields(i)));
        }
        return fields;
      }
    } catch (RuntimeException | StackOverflowError e) {
      // Flatbuffers has no verifier for Java, so a wrong offset can fail in any way.
      throw IpcDecoder.corrupt("a malformed schema");
    }
    throw IpcDecoder.corrupt("big-endian values");
  }

  /** Our type for a field's values, or null if there is none. */
  public static @Nullable Type type(Field field) {
    return switch (field.getType()) {
      case ArrowType.Null _ -> Type.NULL;
      case ArrowType.Bool _ -> Type.BOOLEAN;
      case ArrowType.Int integer ->
          integer.getBitWidth() == 64 && !integer.getIsSigned() ? Type.HUGEINT : Type.BIGINT;
      case ArrowType.FloatingPoint real ->
          switch (real.getPrecision()) {
            case HALF -> null;
            case SINGLE -> Type.REAL;
            case DOUBLE -> Type.DOUBLE;
          };
      case ArrowType.Decimal decimal ->
          decimal.getBitWidth() < 128
                  || decimal.getScale() < 0
                  || decimal.getScale() > Math.min(decimal.getPrecision(), Type.MAX_PRECISION)
                  || decimal.getPrecision() < 1
              ? null
              : Type.decimal(
                  Math.min(decimal.getPrecision(), Type.MAX_PRECISION), decimal.getScale());
      case ArrowType.Utf8 _, ArrowType.LargeUtf8 _, ArrowType.Utf8View _ -> Type.VARCHAR;
      case ArrowType.Binary _,
          ArrowType.LargeBinary _,
          ArrowType.BinaryView _,
          ArrowType.FixedSizeBinary _ ->
          Type.BINARY;
      case ArrowType.Date _ -> Type.DATE;
      case ArrowType.Timestamp time -> hasZone(time) ? Type.TIMESTAMPTZ : Type.TIMESTAMP;
      case ArrowType.Duration _ -> Type.INTERVAL;
      case ArrowType.Interval interval ->
          interval.getUnit() == IntervalUnit.YEAR_MONTH ? Type.MONTHS : Type.INTERVAL;
      case ArrowType.List _,
          ArrowType.LargeList _,
          ArrowType.FixedSizeList _,
          ArrowType.Map _,
          ArrowType.Struct _ ->
          nested(field);
      default -> null;
    };
  }

  private static @Nullable Type nested(Field field) {
    List<dev.tributary.batch.Field> members = new ArrayList<>();
    for (Field child : field.getChildren()) {
      Type type = type(child);
      if (type == null) {
        return null;
      }
      members.add(new dev.tributary.batch.Field(String.valueOf(child.getName()), type));
    }
    if (members.isEmpty()) {
      return null;
    }
    Type first = members.getFirst().type();
    return switch (field.getType()) {
      case ArrowType.Struct _ -> Type.struct(members);
      case ArrowType.Map _ ->
          first.children().size() == 2 ? Type.map(first.child(0), first.child(1)) : null;
      default -> Type.list(first);
    };
  }

  /** The type as Arrow's Rust library prints it, such as {@code Timestamp(Nanosecond, None)}. */
  public static String text(Field field) {
    String values = text(field.getType(), field.getChildren());
    return field.getDictionary() == null
        ? values
        : "Dictionary(%s, %s)"
            .formatted(text(field.getDictionary().getIndexType(), List.of()), values);
  }

  private static String text(ArrowType type, List<Field> children) {
    String members = children.stream().map(ArrowTypes::text).collect(joining(", "));
    return switch (type) {
      case ArrowType.Bool _ -> "Boolean";
      case ArrowType.Int integer ->
          (integer.getIsSigned() ? "Int" : "UInt") + integer.getBitWidth();
      case ArrowType.FloatingPoint real -> "Float" + bits(real.getPrecision());
      case ArrowType.Decimal decimal ->
          "Decimal%d(%d, %d)"
              .formatted(decimal.getBitWidth(), decimal.getPrecision(), decimal.getScale());
      case ArrowType.FixedSizeBinary fixed -> "FixedSizeBinary(" + fixed.getByteWidth() + ")";
      case ArrowType.Date date -> date.getUnit() == DateUnit.DAY ? "Date32" : "Date64";
      case ArrowType.Time time -> "Time%d(%s)".formatted(time.getBitWidth(), text(time.getUnit()));
      case ArrowType.Timestamp time ->
          "Timestamp(%s, %s)"
              .formatted(
                  text(time.getUnit()),
                  hasZone(time) ? "Some(\"" + time.getTimezone() + "\")" : "None");
      case ArrowType.Duration time -> "Duration(" + text(time.getUnit()) + ")";
      case ArrowType.Interval interval ->
          switch (interval.getUnit()) {
            case YEAR_MONTH -> "Interval(YearMonth)";
            case DAY_TIME -> "Interval(DayTime)";
            case MONTH_DAY_NANO -> "Interval(MonthDayNano)";
          };
      case ArrowType.FixedSizeList list ->
          "FixedSizeList(%s, %d)".formatted(members, list.getListSize());
      case ArrowType.Struct _ ->
          children.stream()
              .map(child -> child.getName() + ": " + text(child))
              .collect(joining(", ", "Struct(", ")"));
      default -> type.getTypeID().name() + (children.isEmpty() ? "" : "(" + members + ")");
    };
  }

  private static String text(TimeUnit unit) {
    return switch (unit) {
      case SECOND -> "Second";
      case MILLISECOND -> "Millisecond";
      case MICROSECOND -> "Microsecond";
      case NANOSECOND -> "Nanosecond";
    };
  }

  private static int bits(FloatingPointPrecision precision) {
    return switch (precision) {
      case HALF -> 16;
      case SINGLE -> 32;
      case DOUBLE -> 64;
    };
  }

  private static boolean hasZone(ArrowType.Timestamp time) {
    return time.getTimezone() != null && !time.getTimezone().isEmpty();
  }
}
