package dev.tributary.source.mongo;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.math.BigDecimal;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.time.Instant;
import java.util.Locale;
import org.bson.BsonBinarySubType;
import org.bson.BsonDocument;
import org.bson.BsonType;
import org.bson.BsonValue;
import org.bson.RawBsonDocument;
import org.bson.codecs.BsonDocumentCodec;
import org.bson.types.Decimal128;

/** Reads values where they lie in a document's bytes, which the server has validated. */
final class Bson {
  private static final VarHandle INT =
      MethodHandles.byteArrayViewVarHandle(int[].class, ByteOrder.LITTLE_ENDIAN);
  private static final VarHandle LONG =
      MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.LITTLE_ENDIAN);

  private Bson() {}

  static int int32(byte[] bytes, int at) {
    return (int) INT.get(bytes, at);
  }

  static long int64(byte[] bytes, int at) {
    return (long) LONG.get(bytes, at);
  }

  static double float64(byte[] bytes, int at) {
    return Double.longBitsToDouble(int64(bytes, at));
  }

  static Decimal128 decimal128(byte[] bytes, int at) {
    return Decimal128.fromIEEE754BIDEncoding(int64(bytes, at + 8), int64(bytes, at));
  }

  /** The position of the zero byte that ends a name. */
  static int endOfName(byte[] bytes, int at) {
    int end = at;
    while (bytes[end] != 0) {
      end++;
    }
    return end;
  }

  /** The length of the value that starts here. */
  static int size(BsonType type, byte[] bytes, int at) {
    return switch (type) {
      case END_OF_DOCUMENT, NULL, UNDEFINED, MIN_KEY, MAX_KEY -> 0;
      case BOOLEAN -> 1;
      case INT32 -> 4;
      case DOUBLE, INT64, DATE_TIME, TIMESTAMP -> 8;
      case OBJECT_ID -> 12;
      case DECIMAL128 -> 16;
      case DOCUMENT, ARRAY, JAVASCRIPT_WITH_SCOPE -> int32(bytes, at);
      case STRING, SYMBOL, JAVASCRIPT -> 4 + int32(bytes, at);
      case BINARY -> 5 + int32(bytes, at);
      case DB_POINTER -> 16 + int32(bytes, at);
      case REGULAR_EXPRESSION -> endOfName(bytes, endOfName(bytes, at) + 1) + 1 - at;
    };
  }

  static BsonDocument parse(byte[] document) {
    return new RawBsonDocument(document).decode(new BsonDocumentCodec());
  }

  /** One value, as an object. Not for hot loops. */
  static BsonValue value(BsonType type, byte[] bytes, int at) {
    int size = size(type, bytes, at);
    // A document of one field with an empty name.
    ByteBuffer document = ByteBuffer.allocate(size + 7).order(ByteOrder.LITTLE_ENDIAN);
    document.putInt(size + 7).put((byte) type.getValue()).put((byte) 0).put(bytes, at, size);
    return parse(document.array()).values().iterator().next();
  }

  /** A finite number. The library refuses to convert a negative zero. */
  static BigDecimal decimal(Decimal128 number) {
    BigDecimal size =
        Decimal128.fromIEEE754BIDEncoding(number.getHigh() & Long.MAX_VALUE, number.getLow())
            .bigDecimalValue();
    return number.isNegative() ? size.negate() : size;
  }

  /** What a column of type ANY shows: a scalar as text that can be cast, and the rest as JSON. */
  static String text(BsonValue value) {
    return switch (value.getBsonType()) {
      case STRING -> value.asString().getValue();
      case OBJECT_ID -> value.asObjectId().getValue().toHexString();
      case DATE_TIME -> Instant.ofEpochMilli(value.asDateTime().getValue()).toString();
      case DOUBLE -> Double.toString(value.asDouble().getValue());
      case DECIMAL128 -> value.asDecimal128().getValue().toString();
      case BINARY ->
          value.asBinary().getType() == BsonBinarySubType.UUID_STANDARD.getValue()
                  && value.asBinary().getData().length == 16
              ? value.asBinary().asUuid().toString()
              : json(value);
      default -> json(value);
    };
  }

  /** Relaxed Extended JSON, which the library writes only for whole documents. */
  static String json(BsonValue value) {
    String document = new BsonDocument("", value).toJson();
    return document.substring("{\"\": ".length(), document.length() - 1);
  }

  /** As {@code $type} and validators spell it. */
  static String typeName(BsonType type) {
    return switch (type) {
      case BOOLEAN -> "bool";
      case INT32 -> "int";
      case INT64 -> "long";
      case DECIMAL128 -> "decimal";
      case OBJECT_ID -> "objectId";
      case BINARY -> "binData";
      case DATE_TIME -> "date";
      case DOCUMENT -> "object";
      default -> type.name().toLowerCase(Locale.ROOT);
    };
  }
}
