package dev.tributary.source.mongo;

import java.math.BigDecimal;
import java.util.UUID;
import java.util.regex.Pattern;
import org.bson.BsonBinary;
import org.bson.BsonBoolean;
import org.bson.BsonDateTime;
import org.bson.BsonDecimal128;
import org.bson.BsonDouble;
import org.bson.BsonInt64;
import org.bson.BsonObjectId;
import org.bson.BsonString;
import org.bson.BsonValue;
import org.bson.types.Decimal128;
import org.bson.types.ObjectId;
import org.jspecify.annotations.Nullable;

/** Constants as the BSON that a column holds. Values reach the server in no other way. */
final class Literals {
  private static final Pattern OBJECT_ID = Pattern.compile("[0-9a-f]{24}");
  private static final Pattern UUID_TEXT =
      Pattern.compile("[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}");
  private static final int DECIMAL_DIGITS = 34;

  private Literals() {}

  /** Whether the server compares this kind's values as we do. */
  static boolean isComparable(Stored.Kind kind) {
    return switch (kind) {
      // Bytes are compared by length and subtype first.
      case BINARY, ANY, LIST, STRUCT -> false;
      default -> true;
    };
  }

  /** The stored value that reads as the constant, or null if there can be none. */
  static @Nullable BsonValue equalTo(Stored.Kind kind, Object constant) {
    return switch (constant) {
      case Boolean truth -> BsonBoolean.valueOf(truth);
      case Double real -> new BsonDouble(real);
      case BigDecimal exact ->
          exact.stripTrailingZeros().precision() <= DECIMAL_DIGITS
              ? new BsonDecimal128(new Decimal128(exact))
              : null;
      case String text when kind == Stored.Kind.OBJECTID ->
          OBJECT_ID.matcher(text).matches() ? new BsonObjectId(new ObjectId(text)) : null;
      case String text when kind == Stored.Kind.UUID ->
          UUID_TEXT.matcher(text).matches() ? new BsonBinary(UUID.fromString(text)) : null;
      case String text -> new BsonString(text);
      case Long days when kind == Stored.Kind.DATE ->
          Math.abs(days) < Long.MAX_VALUE / ValueReader.MILLIS_PER_DAY
              ? new BsonDateTime(days * ValueReader.MILLIS_PER_DAY)
              : null;
      case Long nanos when kind.unit() > 0 ->
          nanos % kind.unit() == 0 ? time(kind, nanos / kind.unit()) : null;
      default -> new BsonInt64((Long) constant);
    };
  }

  /**
   * The nearest stored value on one side of the constant, or null if the server cannot order it.
   */
  static @Nullable BsonValue bound(Stored.Kind kind, Object constant, boolean upwards) {
    if (constant instanceof Long nanos && kind.unit() > 0) {
      return time(
          kind, upwards ? Math.ceilDiv(nanos, kind.unit()) : Math.floorDiv(nanos, kind.unit()));
    }
    return constant instanceof Double real && real.isNaN() ? null : equalTo(kind, constant);
  }

  private static BsonValue time(Stored.Kind kind, long units) {
    return kind.isBsonDate() ? new BsonDateTime(units) : new BsonInt64(units);
  }
}
