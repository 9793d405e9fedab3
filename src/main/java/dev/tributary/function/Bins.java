package dev.tributary.function;

import static dev.tributary.batch.Timestamps.NANOS_PER_DAY;

import dev.tributary.batch.Timestamps;
import java.time.LocalDate;
import java.time.OffsetDateTime;
import java.time.temporal.ChronoField;

/** The starts of the time bins that hold a timestamp. Out of range, these throw. */
public final class Bins {
  /** The first Monday after 1970-01-01, from which weeks are counted. */
  private static final long MONDAY = 4 * NANOS_PER_DAY;

  private Bins() {}

  /** The origin from which {@code date_trunc} counts a unit of fixed length. */
  public static long originOf(TimeUnit unit) {
    return unit == TimeUnit.WEEK ? MONDAY : 0;
  }

  /** How far a timestamp lies into its bin. {@code phase} is the origin modulo the stride. */
  public static long excess(long timestamp, long stride, long phase) {
    long excess = Math.floorMod(timestamp, stride) - phase;
    return excess < 0 ? excess + stride : excess;
  }

  public static long fixed(long stride, long timestamp, long origin) {
    checkStride(stride);
    return Math.subtractExact(timestamp, excess(timestamp, stride, Math.floorMod(origin, stride)));
  }

  /** Bins start a whole number of strides from the origin, on its day of the month or the last. */
  public static long months(long stride, long timestamp, long origin) {
    checkStride(stride);
    OffsetDateTime time = Timestamps.toDateTime(timestamp);
    OffsetDateTime start = Timestamps.toDateTime(origin);
    long apart =
        time.getLong(ChronoField.PROLEPTIC_MONTH) - start.getLong(ChronoField.PROLEPTIC_MONTH);
    long months = apart - Math.floorMod(apart, stride);
    if (start.plusMonths(months).isAfter(time)) {
      months -= stride;
    }
    return Timestamps.toNanos(start.plusMonths(months).toInstant());
  }

  public static long truncate(TimeUnit unit, long timestamp) {
    if (unit.months() == 0) {
      return fixed(unit.nanos(), timestamp, originOf(unit));
    }
    return Math.multiplyExact(
        firstDay(unit, Math.floorDiv(timestamp, NANOS_PER_DAY)), NANOS_PER_DAY);
  }

  /** The first day of the month, or of the longer unit, that holds a day since 1970. */
  public static long firstDay(TimeUnit unit, long day) {
    // Decades start in a year that ends in 0, and centuries and millennia in one that ends in 1.
    int phase = unit.compareTo(TimeUnit.DECADE) > 0 ? 12 : 0;
    LocalDate date = LocalDate.ofEpochDay(day);
    int month = date.getYear() * 12 + date.getMonthValue() - 1;
    month -= Math.floorMod(month - phase, unit.months());
    return LocalDate.of(month / 12, month % 12 + 1, 1).toEpochDay();
  }

  static void checkStride(long stride) {
    if (stride <= 0) {
      throw Errors.invalidValue("The width of a time bin must be positive");
    }
  }
}
