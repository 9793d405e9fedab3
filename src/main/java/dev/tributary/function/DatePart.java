package dev.tributary.function;

import static dev.tributary.batch.Timestamps.NANOS_PER_DAY;
import static dev.tributary.batch.Timestamps.NANOS_PER_SECOND;

import dev.tributary.batch.Type;
import java.time.LocalDate;
import java.time.temporal.IsoFields;
import java.util.List;
import java.util.Locale;

/** What {@code date_part} extracts. */
public enum DatePart {
  MILLENNIUM,
  CENTURY,
  DECADE,
  YEAR,
  ISOYEAR,
  QUARTER,
  MONTH,
  WEEK,
  DAY,
  DOY,
  DOW,
  ISODOW,
  HOUR,
  MINUTE,
  SECOND,
  MILLISECOND,
  MICROSECOND,
  NANOSECOND,
  /** Seconds since 1970, or in an interval. The only part that is a DOUBLE. */
  EPOCH;

  /** The part with this name, plural or abbreviation, in any case. */
  public static DatePart of(String spelling) {
    TimeUnit unit = TimeUnit.find(spelling);
    String name = unit == null ? spelling : unit.name();
    for (DatePart part : values()) {
      if (part.name().equalsIgnoreCase(name)) {
        return part;
      }
    }
    throw Errors.invalidValue(
        Errors.quote(spelling) + " is not one of the parts " + List.of(values()));
  }

  /** Whether the part depends on the day alone. */
  public boolean isOfDay() {
    return compareTo(HOUR) < 0;
  }

  public long ofDay(long epochDay) {
    LocalDate date = LocalDate.ofEpochDay(epochDay);
    return switch (this) {
      case MILLENNIUM -> Math.ceilDiv(date.getYear(), 1000);
      case CENTURY -> Math.ceilDiv(date.getYear(), 100);
      case DECADE -> Math.floorDiv(date.getYear(), 10);
      case YEAR -> date.getYear();
      case ISOYEAR -> date.get(IsoFields.WEEK_BASED_YEAR);
      case QUARTER -> (date.getMonthValue() + 2) / 3;
      case MONTH -> date.getMonthValue();
      case WEEK -> date.get(IsoFields.WEEK_OF_WEEK_BASED_YEAR);
      case DAY -> date.getDayOfMonth();
      case DOY -> date.getDayOfYear();
      case DOW -> date.getDayOfWeek().getValue() % 7;
      case ISODOW -> date.getDayOfWeek().getValue();
      default -> 0;
    };
  }

  /**
   * A part of the clock, from the nanoseconds since midnight. The small ones include the seconds.
   */
  public long ofTime(long nanos) {
    long ofMinute = nanos % (60 * NANOS_PER_SECOND);
    return switch (this) {
      case HOUR -> nanos / (3600 * NANOS_PER_SECOND);
      case MINUTE -> nanos / (60 * NANOS_PER_SECOND) % 60;
      case SECOND -> ofMinute / NANOS_PER_SECOND;
      case MILLISECOND -> ofMinute / 1_000_000;
      case MICROSECOND -> ofMinute / 1_000;
      case NANOSECOND -> ofMinute;
      default -> 0;
    };
  }

  Number extract(long value, Type type) {
    if (this == EPOCH) {
      return seconds(value, type);
    }
    return switch (type.kind()) {
      case DATE -> ofDay(value);
      case INTERVAL, MONTHS ->
          type.equals(Type.MONTHS) ? ofInterval(value, 0) : ofInterval(0, value);
      default ->
          isOfDay()
              ? ofDay(Math.floorDiv(value, NANOS_PER_DAY))
              : ofTime(Math.floorMod(value, NANOS_PER_DAY));
    };
  }

  private static double seconds(long value, Type type) {
    if (type.equals(Type.DATE)) {
      return (double) value * 86_400;
    }
    if (type.equals(Type.MONTHS)) {
      // As in PostgreSQL, a year has 365.25 days and a month 30.
      long years = value / 12;
      return ((double) years * 365.25 + (double) (value % 12) * 30) * 86_400;
    }
    long whole = value / NANOS_PER_SECOND;
    return (double) whole + (double) (value % NANOS_PER_SECOND) / 1e9;
  }

  private long ofInterval(long months, long nanos) {
    return switch (this) {
      case MILLENNIUM, CENTURY, DECADE, YEAR -> months / TimeUnit.valueOf(name()).months();
      case MONTH -> months % 12;
      case WEEK, DAY -> nanos / TimeUnit.valueOf(name()).nanos();
      case ISOYEAR, QUARTER, DOY, DOW, ISODOW ->
          throw Errors.invalidValue("An interval has no " + this);
      default -> ofTime(nanos % NANOS_PER_DAY);
    };
  }

  /** The canonical spelling. */
  @Override
  public String toString() {
    return name().toLowerCase(Locale.ROOT);
  }
}
