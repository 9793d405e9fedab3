package dev.tributary.function;

import static dev.tributary.batch.Timestamps.NANOS_PER_DAY;
import static dev.tributary.batch.Timestamps.NANOS_PER_SECOND;

import java.util.HashMap;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The units of intervals and of {@code date_trunc}. A unit is a fixed length or a count of months.
 */
public enum TimeUnit {
  NANOSECOND(1, 0, "ns nsec nsecs"),
  MICROSECOND(1_000, 0, "us usec usecs"),
  MILLISECOND(1_000_000, 0, "ms msec msecs"),
  SECOND(NANOS_PER_SECOND, 0, "s sec secs"),
  MINUTE(60 * NANOS_PER_SECOND, 0, "m min mins"),
  HOUR(3600 * NANOS_PER_SECOND, 0, "h hr hrs"),
  DAY(NANOS_PER_DAY, 0, "d"),
  WEEK(7 * NANOS_PER_DAY, 0, "w"),
  MONTH(0, 1, "mon mons"),
  QUARTER(0, 3, "qtr"),
  YEAR(0, 12, "y yr yrs"),
  DECADE(0, 120, "dec decs"),
  CENTURY(0, 1200, "c cent centuries"),
  MILLENNIUM(0, 12_000, "mil mils millennia");

  private static final Map<String, TimeUnit> BY_SPELLING = new HashMap<>();

  static {
    for (TimeUnit unit : values()) {
      Stream.of((unit + " " + unit + "s " + unit.abbreviations).split(" "))
          .forEach(spelling -> BY_SPELLING.put(spelling, unit));
    }
  }

  private final long nanos;
  private final int months;
  private final String abbreviations;

  TimeUnit(long nanos, int months, String abbreviations) {
    this.nanos = nanos;
    this.months = months;
    this.abbreviations = abbreviations;
  }

  /** The unit with this name, plural or abbreviation, in any case. */
  public static @Nullable TimeUnit find(String spelling) {
    return BY_SPELLING.get(spelling.toLowerCase(Locale.ROOT));
  }

  /** The length, or 0 for a unit of months. */
  public long nanos() {
    return nanos;
  }

  int months() {
    return months;
  }

  /** The canonical spelling. */
  @Override
  public String toString() {
    return name().toLowerCase(Locale.ROOT);
  }
}
