package dev.tributary.batch;

import static java.time.temporal.ChronoField.HOUR_OF_DAY;
import static java.time.temporal.ChronoField.NANO_OF_SECOND;
import static java.time.temporal.ChronoField.OFFSET_SECONDS;

import java.time.DateTimeException;
import java.time.Duration;
import java.time.Instant;
import java.time.OffsetDateTime;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.time.format.DateTimeFormatterBuilder;
import java.time.format.ResolverStyle;
import java.util.Locale;

/** Timestamps as nanoseconds since 1970 in UTC, which covers the years 1678 to 2261. */
public final class Timestamps {
  public static final long NANOS_PER_SECOND = 1_000_000_000L;
  public static final long NANOS_PER_DAY = 86_400 * NANOS_PER_SECOND;

  private static final DateTimeFormatter ISO =
      new DateTimeFormatterBuilder()
          .parseCaseInsensitive()
          .appendPattern("uuuu-MM-dd[['T'][' ']HH:mm[:ss")
          .optionalStart()
          .appendFraction(NANO_OF_SECOND, 1, 9, true)
          .optionalEnd()
          .appendPattern("][' '][XXX][X]]")
          .parseDefaulting(HOUR_OF_DAY, 0)
          .parseDefaulting(OFFSET_SECONDS, 0)
          .toFormatter(Locale.ROOT)
          .withResolverStyle(ResolverStyle.STRICT);

  private Timestamps() {}

  /** Reads an ISO 8601 date, with or without a time and an offset. No offset means UTC. */
  public static Instant parseInstant(String text) {
    try {
      return OffsetDateTime.parse(text.strip(), ISO).toInstant();
    } catch (DateTimeException e) {
      throw new QueryException(
          QueryException.Code.INVALID_VALUE,
          "'" + text + "' is not a date or time such as 2024-02-29 or 2024-02-29T13:45:00Z",
          e);
    }
  }

  public static long parse(String text) {
    return toNanos(parseInstant(text));
  }

  public static long toNanos(Instant instant) {
    try {
      return Duration.between(Instant.EPOCH, instant).toNanos();
    } catch (ArithmeticException e) {
      throw new QueryException(
          QueryException.Code.INVALID_VALUE,
          instant + " is outside the range of timestamps, the years 1678 to 2261",
          e);
    }
  }

  public static Instant toInstant(long nanos) {
    return Instant.EPOCH.plusNanos(nanos);
  }

  public static OffsetDateTime toDateTime(long nanos) {
    return toInstant(nanos).atOffset(ZoneOffset.UTC);
  }

  /** ISO 8601 without a zone, with 0, 3, 6 or 9 fraction digits. */
  public static String format(long nanos) {
    String text = toInstant(nanos).toString();
    return text.substring(0, text.length() - 1);
  }
}
