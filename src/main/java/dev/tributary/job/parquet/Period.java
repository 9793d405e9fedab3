package dev.tributary.job.parquet;

import com.google.common.math.LongMath;
import dev.tributary.batch.Timestamps;
import dev.tributary.job.TimeSpan;
import java.time.LocalDate;
import java.util.List;

/** The length of a time partition. Periods are in UTC, and are numbered from 1970. */
enum Period {
  DAY(Timestamps.NANOS_PER_DAY, "date"),
  HOUR(Timestamps.NANOS_PER_DAY / 24, "date", "hour");

  final long nanos;

  @SuppressWarnings("ImmutableEnumChecker") // List.of is immutable.
  final List<String> keys;

  Period(long nanos, String... keys) {
    this.nanos = nanos;
    this.keys = List.of(keys);
  }

  long of(long instant) {
    return Math.floorDiv(instant, nanos);
  }

  long start(long period) {
    return LongMath.saturatedMultiply(period, nanos);
  }

  /** The whole periods that a span touches. */
  TimeSpan around(TimeSpan span) {
    return new TimeSpan(start(of(span.from())), start(of(span.to() - 1) + 1));
  }

  /** Whether a period lies in a span of whole periods. */
  boolean isIn(long period, TimeSpan span) {
    return start(period) >= span.from() && start(period) < span.to();
  }

  /** The value for each of {@link #keys}. */
  List<String> values(long period) {
    if (this == DAY) {
      return List.of(LocalDate.ofEpochDay(period).toString());
    }
    int hour = Math.floorMod(period, 24);
    return List.of(DAY.values(Math.floorDiv(period, 24)).getFirst(), (hour < 10 ? "0" : "") + hour);
  }
}
