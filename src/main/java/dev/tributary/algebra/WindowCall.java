package dev.tributary.algebra;

import org.jspecify.annotations.Nullable;

/**
 * A window function, or an aggregate over a frame of rows.
 *
 * @param rows whether the frame is counted in ROWS; otherwise it is a RANGE of the sort key
 */
public record WindowCall(
    AggregateCall call, boolean ignoreNulls, boolean rows, Bound start, Bound end) {

  /**
   * One end of a frame.
   *
   * @param offset for PRECEDING and FOLLOWING, a constant: a BIGINT under ROWS; under RANGE a
   *     number or an interval that {@code +} and {@code -} can apply to the one sort key
   */
  public record Bound(Edge edge, @Nullable Expr offset) {}

  /** Where a bound lies. UNBOUNDED is the partition's start or end, as fits. */
  public enum Edge {
    UNBOUNDED,
    PRECEDING,
    CURRENT_ROW,
    FOLLOWING
  }
}
