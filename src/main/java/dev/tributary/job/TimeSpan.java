package dev.tributary.job;

import dev.tributary.batch.QueryException;
import dev.tributary.batch.Timestamps;
import java.time.Instant;
import org.jspecify.annotations.Nullable;

/**
 * The instants from {@code from} up to but without {@code to}, in nanoseconds since 1970. The least
 * and the greatest long stand for no bound.
 */
public record TimeSpan(long from, long to) {
  public static final TimeSpan ALL = new TimeSpan(Long.MIN_VALUE, Long.MAX_VALUE);

  static TimeSpan of(@Nullable Instant from, @Nullable Instant to) {
    return new TimeSpan(
        from == null ? ALL.from : Timestamps.toNanos(from),
        to == null ? ALL.to : Timestamps.toNanos(to));
  }

  /**
   * A caller's backfill, or null if they give neither end.
   *
   * @throws JobException if an end is no time, or the ends are out of order
   */
  public static @Nullable TimeSpan parse(@Nullable String from, @Nullable String to) {
    if (from == null && to == null) {
      return null;
    }
    TimeSpan span = new TimeSpan(end("from", from, ALL.from), end("to", to, ALL.to));
    if (span.from >= span.to) {
      throw new JobException(
          JobException.Kind.INVALID_REQUEST, "A backfill's 'from' must be before its 'to'");
    }
    return span;
  }

  private static long end(String name, @Nullable String text, long open) {
    try {
      return text == null ? open : Timestamps.parse(text);
    } catch (QueryException e) {
      throw new JobException(
          JobException.Kind.INVALID_REQUEST, "The backfill's '" + name + "': " + e.getMessage());
    }
  }

  public boolean hasStart() {
    return from != Long.MIN_VALUE;
  }

  public boolean hasEnd() {
    return to != Long.MAX_VALUE;
  }
}
