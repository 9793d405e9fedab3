package dev.tributary.format;

import com.google.flatbuffers.FlatBufferBuilder;
import dev.tributary.batch.Field;
import dev.tributary.batch.Type;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.arrow.flatbuf.Date;
import org.apache.arrow.flatbuf.DateUnit;
import org.apache.arrow.flatbuf.Decimal;
import org.apache.arrow.flatbuf.Duration;
import org.apache.arrow.flatbuf.Endianness;
import org.apache.arrow.flatbuf.FloatingPoint;
import org.apache.arrow.flatbuf.Int;
import org.apache.arrow.flatbuf.Interval;
import org.apache.arrow.flatbuf.IntervalUnit;
import org.apache.arrow.flatbuf.Precision;
import org.apache.arrow.flatbuf.Schema;
import org.apache.arrow.flatbuf.TimeUnit;
import org.apache.arrow.flatbuf.Timestamp;

/** Builds the schema of an Arrow stream. Each method gives an offset in the flat buffer. */
record ArrowSchema(FlatBufferBuilder flat, boolean zoned) {
  int schema(List<Field> fields) {
    int[] offsets = fields.stream().mapToInt(field -> field(field, true, false)).toArray();
    return Schema.createSchema(
        flat, Endianness.Little, Schema.createFieldsVector(flat, offsets), 0, 0);
  }

  /** Readers refuse a map whose entries or keys may be null. */
  private int field(Field field, boolean nullable, boolean entries) {
    Type type = field.type();
    boolean map = type.kind() == Type.Kind.MAP;
    int[] children =
        IntStream.range(0, type.children().size())
            .map(i -> field(type.children().get(i), !map && !(entries && i == 0), map))
            .toArray();
    int childVector = org.apache.arrow.flatbuf.Field.createChildrenVector(flat, children);
    int name = flat.createString(field.name());
    return org.apache.arrow.flatbuf.Field.createField(
        flat, name, nullable, tag(type), details(type), 0, childVector, 0);
  }

  private static byte tag(Type type) {
    return switch (type.kind()) {
      case NULL -> org.apache.arrow.flatbuf.Type.Null;
      case BOOLEAN -> org.apache.arrow.flatbuf.Type.Bool;
      case BIGINT -> org.apache.arrow.flatbuf.Type.Int;
      case HUGEINT, DECIMAL -> org.apache.arrow.flatbuf.Type.Decimal;
      case REAL, DOUBLE -> org.apache.arrow.flatbuf.Type.FloatingPoint;
      case VARCHAR -> org.apache.arrow.flatbuf.Type.Utf8;
      case BINARY -> org.apache.arrow.flatbuf.Type.Binary;
      case DATE -> org.apache.arrow.flatbuf.Type.Date;
      case TIMESTAMP, TIMESTAMPTZ -> org.apache.arrow.flatbuf.Type.Timestamp;
      case INTERVAL -> org.apache.arrow.flatbuf.Type.Duration;
      case MONTHS -> org.apache.arrow.flatbuf.Type.Interval;
      case LIST -> org.apache.arrow.flatbuf.Type.List;
      case MAP -> org.apache.arrow.flatbuf.Type.Map;
      case STRUCT -> org.apache.arrow.flatbuf.Type.Struct_;
    };
  }

  private int details(Type type) {
    return switch (type.kind()) {
      case BIGINT -> Int.createInt(flat, 64, true);
      case HUGEINT -> Decimal.createDecimal(flat, Type.MAX_PRECISION, 0, 128);
      case DECIMAL -> Decimal.createDecimal(flat, type.precision(), type.scale(), 128);
      case REAL -> FloatingPoint.createFloatingPoint(flat, Precision.SINGLE);
      case DOUBLE -> FloatingPoint.createFloatingPoint(flat, Precision.DOUBLE);
      case DATE -> Date.createDate(flat, DateUnit.DAY);
      case TIMESTAMP, TIMESTAMPTZ -> {
        int zone = zoned || type.equals(Type.TIMESTAMPTZ) ? flat.createString("UTC") : 0;
        yield Timestamp.createTimestamp(flat, TimeUnit.NANOSECOND, zone);
      }
      case INTERVAL -> Duration.createDuration(flat, TimeUnit.NANOSECOND);
      // Not YEAR_MONTH, which pyarrow cannot show.
      case MONTHS -> Interval.createInterval(flat, IntervalUnit.MONTH_DAY_NANO);
      case NULL, BOOLEAN, VARCHAR, BINARY, LIST, MAP, STRUCT -> {
        flat.startTable(0);
        yield flat.endTable();
      }
    };
  }
}
