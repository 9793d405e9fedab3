package dev.tributary.function;

import static dev.tributary.batch.Timestamps.NANOS_PER_DAY;
import static dev.tributary.batch.Timestamps.NANOS_PER_SECOND;

import java.time.Instant;
import java.time.zone.ZoneOffsetTransition;
import java.time.zone.ZoneRules;
import java.util.Arrays;

/**
 * A zone's offset where no change of it is within a day. There, an instant and its clock time have
 * the same offset, and each clock time occurs once. Used by one thread at a time.
 */
public final class SteadyOffsets {
  public static final long UNSTEADY = Long.MIN_VALUE;

  /** Beyond this day, adding an offset could overflow. */
  private static final long LAST_DAY = Long.MAX_VALUE / NANOS_PER_DAY - 2;

  private static final int SLOTS = 1024;

  private final ZoneRules rules;
  private final int[] days = new int[SLOTS];
  private final long[] offsets = new long[SLOTS];

  /** Throws if the zone is unknown. */
  public SteadyOffsets(String zone) {
    rules = Zones.parse(zone).getRules();
    Arrays.fill(days, Integer.MIN_VALUE);
  }

  /** The offset in nanoseconds at an instant or a clock time, or {@link #UNSTEADY}. */
  public long at(long time) {
    int day = (int) Math.floorDiv(time, NANOS_PER_DAY);
    int slot = day & (SLOTS - 1);
    if (days[slot] != day) {
      days[slot] = day;
      offsets[slot] = around(day);
    }
    return offsets[slot];
  }

  private long around(long day) {
    Instant from = Instant.ofEpochSecond((day - 1) * 86_400);
    ZoneOffsetTransition next = rules.nextTransition(from);
    return Math.abs(day) > LAST_DAY || (next != null && next.toEpochSecond() <= (day + 2) * 86_400)
        ? UNSTEADY
        : rules.getOffset(from).getTotalSeconds() * NANOS_PER_SECOND;
  }
}
