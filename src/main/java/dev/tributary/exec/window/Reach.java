package dev.tributary.exec.window;

import dev.tributary.algebra.AggregateCall;
import dev.tributary.algebra.Expr;
import dev.tributary.algebra.SortKey;
import dev.tributary.algebra.WindowCall;
import dev.tributary.algebra.WindowCall.Bound;
import dev.tributary.algebra.WindowCall.Edge;
import dev.tributary.batch.Type;
import dev.tributary.exec.kernel.Evaluator;
import java.util.List;
import java.util.stream.Stream;

/** Which rows a window call reads, for a partition that is too long to hold. */
final class Reach {
  private static final Bound UNBOUNDED = new Bound(Edge.UNBOUNDED, null);
  private static final Bound CURRENT = new Bound(Edge.CURRENT_ROW, null);

  private Reach() {}

  static boolean isWholePartition(WindowCall window, List<SortKey> order) {
    boolean allPeers = order.isEmpty() && !window.rows();
    return isAggregate(window.call())
        && Stream.of(window.start(), window.end())
            .allMatch(bound -> bound.equals(UNBOUNDED) || (allPeers && bound.equals(CURRENT)));
  }

  /** Whether one running state can stand for the partition's first rows. */
  static boolean accumulates(WindowCall window) {
    AggregateCall call = window.call();
    return isAggregate(call)
        && window.start().equals(UNBOUNDED)
        && !FrameAggregate.mayBeQuadratic(call);
  }

  /** The call with a frame that covers all it reads, and whose edges never step back. */
  static WindowCall of(WindowCall window) {
    AggregateCall call = window.call();
    return switch (call.function()) {
      case "row_number", "rank", "dense_rank", "percent_rank", "ntile" ->
          new WindowCall(call, false, true, CURRENT, CURRENT);
      case "cume_dist" -> new WindowCall(call, false, false, CURRENT, CURRENT);
      case "lag", "lead" -> shifted(window);
      default -> isMonths(window.start()) || isMonths(window.end()) ? everything(call) : window;
    };
  }

  private static WindowCall shifted(WindowCall window) {
    AggregateCall call = window.call();
    Expr step = call.arguments().size() > 1 ? call.arguments().get(1) : Expr.of(1);
    if (window.ignoreNulls() || call.filter() != null || !step.columns().isEmpty()) {
      return everything(call);
    }
    long rows = Evaluator.constant(step) instanceof Long given ? given : 0;
    Expr distance = Expr.of(Math.abs(Math.max(rows, -Long.MAX_VALUE)));
    return new WindowCall(
        call,
        false,
        true,
        new Bound(Edge.PRECEDING, distance),
        new Bound(Edge.FOLLOWING, distance));
  }

  private static WindowCall everything(AggregateCall call) {
    return new WindowCall(call, false, true, UNBOUNDED, UNBOUNDED);
  }

  private static boolean isMonths(Bound bound) {
    return bound.offset() != null && bound.offset().type().equals(Type.MONTHS);
  }

  /** {@code first_value} and {@code last_value} are aggregates too. */
  private static boolean isAggregate(AggregateCall call) {
    return !call.function().matches("row_number|.*rank|cume_dist|ntile|lag|lead|nth_value");
  }
}
