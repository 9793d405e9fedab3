package dev.tributary.exec.window;

import dev.tributary.algebra.Plan;
import dev.tributary.batch.QueryException;
import dev.tributary.batch.QueryException.Code;
import dev.tributary.batch.Timestamps;
import dev.tributary.exec.kernel.Evaluator;

/** The time bins of a gap fill: {@code count} of them, {@code stride} apart, from {@code first}. */
record Bins(long first, long stride, int count) {
  private static final int MAX_COUNT = 10_000_000;

  static Bins of(Plan.GapFill plan) {
    if (!(Evaluator.constant(plan.stride()) instanceof Long stride) || stride <= 0) {
      throw new QueryException(Code.INVALID_VALUE, "Gap filling needs an interval above zero");
    }
    if (!(Evaluator.constant(plan.first()) instanceof Long first)
        || !(Evaluator.constant(plan.last()) instanceof Long last)
        || last < first) {
      return new Bins(0, stride, 0);
    }
    long strides = Long.divideUnsigned(last - first, stride);
    if (Long.compareUnsigned(strides, MAX_COUNT) >= 0) {
      throw new QueryException(
          Code.INVALID_VALUE,
          "Gap filling from %s to %s would give each series more than %s bins; use a longer interval or a shorter range"
              .formatted(Timestamps.format(first), Timestamps.format(last), MAX_COUNT));
    }
    return new Bins(first, stride, (int) strides + 1);
  }

  long start(int bin) {
    return first + bin * stride;
  }

  /** Whether a time lies between the first bin's start and the last one's. */
  boolean covers(long time) {
    return count > 0 && time >= first && time <= start(count - 1);
  }
}
