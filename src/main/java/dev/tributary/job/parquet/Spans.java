package dev.tributary.job.parquet;

import dev.tributary.batch.Timestamps;
import dev.tributary.job.TimeSpan;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Arithmetic on spans of time. */
final class Spans {
  private static final long MINUTE = 60 * Timestamps.NANOS_PER_SECOND;

  /**
   * Widths of slices in minutes. Each divides a day, and divides an hour or is made of hours. A day
   * is well within InfluxDB 3 Core's file limit, and ten minutes is what one of its files holds.
   */
  private static final int[] WIDTHS = {1440, 720, 360, 180, 120, 60, 30, 10};

  /** A stray point in 1970 must not cost twenty thousand queries. */
  private static final int MAX_SLICES = 256;

  private Spans() {}

  static @Nullable TimeSpan union(@Nullable TimeSpan one, @Nullable TimeSpan other) {
    if (one == null || other == null) {
      return one == null ? other : one;
    }
    return new TimeSpan(Math.min(one.from(), other.from()), Math.max(one.to(), other.to()));
  }

  /**
   * Cuts a span where it has rows, into {@code wanted} slices or more if that is worth it. They
   * cover all of the span, so rows that have come since the extent was measured are not missed.
   */
  static List<TimeSpan> slices(TimeSpan span, TimeSpan extent, int wanted) {
    long first = Math.floorDiv(extent.from(), MINUTE);
    long last = Math.floorDiv(extent.to() - 1, MINUTE);
    long width = 0;
    for (int i = 0; i < WIDTHS.length && (i == 0 || (last - first) / width < wanted); i++) {
      width = WIDTHS[i];
    }
    width *= Math.max(1, Math.ceilDiv(last - first, width * MAX_SLICES));
    List<TimeSpan> slices = new ArrayList<>();
    long from = span.from();
    for (long cut = (Math.floorDiv(first, width) + 1) * width; cut <= last; cut += width) {
      slices.add(new TimeSpan(from, cut * MINUTE));
      from = cut * MINUTE;
    }
    slices.add(new TimeSpan(from, span.to()));
    return slices;
  }
}
