package dev.tributary.plan;

import dev.tributary.algebra.Plan;
import dev.tributary.source.HeldTable;
import dev.tributary.source.Lessons;
import org.jspecify.annotations.Nullable;

/**
 * The most rows that each fetched part of a query gave in its recent runs. No guess can tell that
 * the last minutes of a long series are few.
 */
final class Arrivals {
  /** Fewer rows arrive sooner than keys could be waited for. */
  private static final long WORTH_NARROWING = 20_000;

  private static final long MIN_RATIO = 10;

  private final Lessons<Long> most = new Lessons<>();

  void arrived(Plan part, long rows) {
    if (!HeldTable.isAllOf(part)) {
      most.learn(part, known -> known == null ? rows : Math.max(known, rows));
    }
  }

  /** A part was dropped before its end, so its few rows so far must not make it look small. */
  void overflowed(Plan part) {
    arrived(part, Long.MAX_VALUE);
  }

  /** Never above the estimate, so one large run does not cost later ones their keys. */
  double rows(Plan part) {
    double estimate = Estimates.rows(part);
    Long seen = seen(part);
    return seen == null ? estimate : Math.clamp((double) seen, 1, estimate);
  }

  /** The same for a join's side, unless the other side is known to be too small to gain by that. */
  double rowsBeside(Plan side, Plan other) {
    double rows = rows(side);
    Long others = seen(other);
    return others == null || others >= Math.max(WORTH_NARROWING, MIN_RATIO * rows)
        ? rows
        : Estimates.rows(side);
  }

  /** Whether a part was seen to have at least half as many rows as one within it, and no more. */
  boolean keptMostRows(Plan whole, Plan within) {
    Long after = most.about(whole);
    Long before = most.about(within);
    return after != null && before != null && after <= before && after >= before - after;
  }

  private @Nullable Long seen(Plan part) {
    Long own = most.about(part);
    boolean addsNoRows =
        part instanceof Plan.Unary && !(part instanceof Plan.Fetch || part instanceof Plan.GapFill);
    return own == null && addsNoRows ? seen(part.inputs().getFirst()) : own;
  }
}
