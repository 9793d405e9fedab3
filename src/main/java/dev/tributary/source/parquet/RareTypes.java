package dev.tributary.source.parquet;

import dev.tributary.batch.Timestamps;
import dev.tributary.batch.Type;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.math.RoundingMode;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.time.Duration;
import java.time.LocalTime;
import java.time.format.DateTimeFormatter;
import java.util.UUID;

/** The values that are converted one at a time. */
final class RareTypes {
  private static final long JULIAN_DAY_OF_1970 = 2_440_588;
  private static final int MAX_DECIMAL_BYTES = 512;

  private RareTypes() {}

  private static ByteBuffer littleEndian(byte[] bytes) {
    return ByteBuffer.wrap(bytes).order(ByteOrder.LITTLE_ENDIAN);
  }

  static Object int96(byte[] bytes) {
    ByteBuffer parts = littleEndian(bytes);
    try {
      return Duration.ofDays(parts.getInt(8) - JULIAN_DAY_OF_1970)
          .plusNanos(parts.getLong(0))
          .toNanos();
    } catch (ArithmeticException e) {
      throw outsideTimestamps();
    }
  }

  static Unreadable outsideTimestamps() {
    return new Unreadable("a value is outside the range of timestamps, the years 1678 to 2261");
  }

  /** SQL here has no time of day, so it is text, which sorts alike. */
  static Object time(long count, long unit) {
    long day = Timestamps.NANOS_PER_DAY / unit;
    Unreadable.require(count >= 0 && count <= day, "a time is outside the day");
    return count == day
        ? "24:00:00"
        : DateTimeFormatter.ISO_LOCAL_TIME.format(LocalTime.ofNanoOfDay(count * unit));
  }

  static Object uuid(byte[] bytes) {
    ByteBuffer halves = ByteBuffer.wrap(bytes);
    return new UUID(halves.getLong(0), halves.getLong(8)).toString();
  }

  static Object half(byte[] bytes) {
    return (double) Float.float16ToFloat(littleEndian(bytes).getShort());
  }

  static Object interval(byte[] bytes) {
    ByteBuffer parts = littleEndian(bytes);
    if (parts.getInt(0) != 0) {
      throw new Unreadable("an interval has months, and so no fixed length");
    }
    try {
      return Duration.ofDays(Integer.toUnsignedLong(parts.getInt(4)))
          .plusMillis(Integer.toUnsignedLong(parts.getInt(8)))
          .toNanos();
    } catch (ArithmeticException e) {
      throw new Unreadable("an interval is longer than 292 years");
    }
  }

  static Object decimal(Object unscaled, int scale, Type type) {
    if (unscaled instanceof byte[] bytes) {
      Unreadable.require(
          bytes.length > 0 && bytes.length <= MAX_DECIMAL_BYTES, "a decimal's length is invalid");
    }
    BigDecimal value =
        unscaled instanceof byte[] bytes
            ? new BigDecimal(new BigInteger(bytes), scale)
            : BigDecimal.valueOf((Long) unscaled, scale);
    BigDecimal fitted = value.setScale(type.scale(), RoundingMode.DOWN);
    if (fitted.precision() > type.precision() || fitted.compareTo(value) != 0) {
      throw tooLongFor(type);
    }
    return fitted;
  }

  static Unreadable tooLongFor(Type type) {
    return new Unreadable("a value has more digits than " + type);
  }
}
