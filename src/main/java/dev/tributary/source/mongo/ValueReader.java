package dev.tributary.source.mongo;

import com.google.common.base.Utf8;
import dev.tributary.batch.ColumnBuilder;
import dev.tributary.batch.Timestamps;
import dev.tributary.source.mongo.Stored.Kind;
import java.math.BigDecimal;
import java.nio.ByteBuffer;
import java.util.UUID;
import org.bson.BsonBinarySubType;
import org.bson.BsonType;
import org.bson.types.Decimal128;
import org.jspecify.annotations.Nullable;

/** Appends the values of one field to its column. A number fits wherever it loses nothing. */
final class ValueReader {
  static final long MILLIS_PER_DAY = Timestamps.NANOS_PER_DAY / 1_000_000;

  private static final int OBJECT_ID_BYTES = 12;

  private final String path;
  private final Stored stored;
  private final Kind kind;
  private final @Nullable ValueReader elements;
  private final @Nullable FieldsReader fields;
  private final byte[] hex = new byte[2 * OBJECT_ID_BYTES];

  ValueReader(String path, Stored stored) {
    this.path = path;
    this.stored = stored;
    this.kind = stored.kind();
    this.elements = kind == Kind.LIST ? new ValueReader(path + "[]", stored.element()) : null;
    this.fields = kind == Kind.STRUCT ? new FieldsReader(path + ".", stored.members()) : null;
  }

  /** Throws {@link Misfit}, after which the column is of no use. */
  void append(BsonType type, byte[] bytes, int at, ColumnBuilder column) {
    if (type == BsonType.NULL) {
      column.appendNull();
      return;
    }
    try {
      switch (kind) {
        case BOOLEAN -> {
          require(type == BsonType.BOOLEAN);
          column.appendBoolean(bytes[at] != 0);
        }
        case BIGINT -> column.appendLong(integer(type, bytes, at));
        case DOUBLE -> column.appendDouble(real(type, bytes, at));
        case DECIMAL -> column.append(decimal(type, bytes, at));
        case VARCHAR -> text(type, bytes, at, column);
        case OBJECTID -> objectId(type, bytes, at, column);
        case UUID -> column.append(uuid(type, bytes, at));
        case BINARY -> binary(type, bytes, at, column);
        case DATE -> {
          long millis = date(type, bytes, at);
          require(millis % MILLIS_PER_DAY == 0);
          column.appendLong(millis / MILLIS_PER_DAY);
        }
        case TIMESTAMP, TIMESTAMPTZ ->
            column.appendLong(Math.multiplyExact(date(type, bytes, at), kind.unit()));
        case EPOCH_SECONDS, EPOCH_MILLIS, EPOCH_MICROS, EPOCH_NANOS ->
            column.appendLong(Math.multiplyExact(integer(type, bytes, at), kind.unit()));
        case ANY -> column.append(Bson.text(Bson.value(type, bytes, at)));
        case LIST, STRUCT -> nested(type, bytes, at, column);
      }
    } catch (ArithmeticException e) {
      throw new Misfit(path, stored, Bson.value(type, bytes, at));
    }
  }

  /** Fails as the JDK's exact conversions do. */
  private static void require(boolean fits) {
    if (!fits) {
      throw new ArithmeticException();
    }
  }

  private static long integer(BsonType type, byte[] bytes, int at) {
    if (type == BsonType.INT32) {
      return Bson.int32(bytes, at);
    }
    if (type == BsonType.INT64) {
      return Bson.int64(bytes, at);
    }
    if (type == BsonType.DOUBLE) {
      double value = Bson.float64(bytes, at);
      require(value < 0x1p63 && (double) (long) value == value);
      return (long) value;
    }
    return exact(type, bytes, at).longValueExact();
  }

  private static double real(BsonType type, byte[] bytes, int at) {
    if (type == BsonType.DOUBLE) {
      return Bson.float64(bytes, at);
    }
    require(type == BsonType.INT32 || type == BsonType.INT64);
    long value = integer(type, bytes, at);
    require(value != Long.MAX_VALUE && (long) (double) value == value);
    return (double) value;
  }

  private BigDecimal decimal(BsonType type, byte[] bytes, int at) {
    BigDecimal value =
        type == BsonType.DECIMAL128
            ? exact(type, bytes, at)
            : BigDecimal.valueOf(integer(type, bytes, at));
    BigDecimal scaled = value.setScale(stored.type().scale());
    require(scaled.precision() <= stored.type().precision());
    return scaled;
  }

  private static BigDecimal exact(BsonType type, byte[] bytes, int at) {
    require(type == BsonType.DECIMAL128);
    Decimal128 number = Bson.decimal128(bytes, at);
    require(number.isFinite());
    return Bson.decimal(number);
  }

  private static long date(BsonType type, byte[] bytes, int at) {
    require(type == BsonType.DATE_TIME);
    return Bson.int64(bytes, at);
  }

  private static void text(BsonType type, byte[] bytes, int at, ColumnBuilder column) {
    require(type == BsonType.STRING);
    int length = Bson.int32(bytes, at) - 1;
    require(Utf8.isWellFormed(bytes, at + 4, length));
    column.appendBytes(bytes, at + 4, length);
  }

  private void objectId(BsonType type, byte[] bytes, int at, ColumnBuilder column) {
    require(type == BsonType.OBJECT_ID);
    for (int i = 0; i < OBJECT_ID_BYTES; i++) {
      hex[2 * i] = (byte) Character.forDigit(bytes[at + i] >> 4 & 15, 16);
      hex[2 * i + 1] = (byte) Character.forDigit(bytes[at + i] & 15, 16);
    }
    column.appendBytes(hex, 0, hex.length);
  }

  private static String uuid(BsonType type, byte[] bytes, int at) {
    require(
        type == BsonType.BINARY
            && Bson.int32(bytes, at) == 16
            && bytes[at + 4] == BsonBinarySubType.UUID_STANDARD.getValue());
    ByteBuffer halves = ByteBuffer.wrap(bytes, at + 5, 16);
    return new UUID(halves.getLong(), halves.getLong()).toString();
  }

  private static void binary(BsonType type, byte[] bytes, int at, ColumnBuilder column) {
    require(type == BsonType.BINARY);
    // This subtype repeats its length.
    int skipped = bytes[at + 4] == BsonBinarySubType.OLD_BINARY.getValue() ? 4 : 0;
    require(Bson.int32(bytes, at) >= skipped);
    column.appendBytes(bytes, at + 5 + skipped, Bson.int32(bytes, at) - skipped);
  }

  private void nested(BsonType type, byte[] bytes, int start, ColumnBuilder column) {
    if (fields != null) {
      require(type == BsonType.DOCUMENT);
      fields.append(bytes, start, column);
    } else if (elements != null) {
      require(type == BsonType.ARRAY);
      for (int at = start + 4; bytes[at] != 0; ) {
        BsonType inner = BsonType.findByValue(bytes[at]);
        int value = Bson.endOfName(bytes, at + 1) + 1;
        elements.append(inner, bytes, value, column.child(0));
        at = value + Bson.size(inner, bytes, value);
      }
      column.endNested();
    }
  }
}
