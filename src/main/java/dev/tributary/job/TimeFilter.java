package dev.tributary.job;

import dev.tributary.algebra.Expr;
import dev.tributary.algebra.Plan;
import dev.tributary.algebra.Plans;
import dev.tributary.batch.QueryException;
import dev.tributary.batch.QueryException.Code;
import dev.tributary.exec.kernel.Evaluator;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Restricts a bound plan to a span of one output column, at its scans where that is exact. */
final class TimeFilter {
  private final boolean nullsAllowed;

  private TimeFilter(boolean nullsAllowed) {
    this.nullsAllowed = nullsAllowed;
  }

  /** Just the plan's rows whose column lies in the span. */
  static Plan apply(Plan plan, int column, TimeSpan span) {
    Plan pushed = new TimeFilter(true).push(plan, column, span);
    return pushed != null ? pushed : filter(plan, column, span);
  }

  /** Whether a span of this column reaches scans, and only of columns that are never NULL. */
  static boolean slices(Plan plan, int column) {
    return new TimeFilter(false).push(plan, column, TimeSpan.ALL) != null;
  }

  private static Plan filter(Plan plan, int column, TimeSpan span) {
    Expr time = plan.refs().get(column);
    List<Expr> bounds = new ArrayList<>();
    if (span.hasStart()) {
      bounds.add(Expr.predicate(">=", time, new Expr.Constant(span.from(), time.type())));
    }
    if (span.hasEnd()) {
      bounds.add(Expr.predicate("<", time, new Expr.Constant(span.to(), time.type())));
    }
    return Plans.filter(
        plan, bounds.isEmpty() ? List.of(Expr.predicate("is_not_null", time)) : bounds);
  }

  private @Nullable Plan push(Plan plan, int column, TimeSpan span) {
    return switch (plan) {
      case Plan.Scan scan ->
          nullsAllowed || !ColumnOrigin.of(scan, column).orElseThrow().nullable()
              ? filter(scan, column, span)
              : null;
      case Plan.Values values -> values.rows().isEmpty() ? values : null;
      case Plan.Filter _, Plan.Sort _, Plan.Fetch _, Plan.Union _ -> intoAll(plan, column, span);
      case Plan.Window window ->
          window.partition().contains(column) ? intoAll(plan, column, span) : null;
      case Plan.Project project -> through(plan, project.expressions().get(column), span);
      case Plan.Aggregate groups ->
          column < groups.keys().size() ? through(plan, groups.keys().get(column), span) : null;
      case Plan.Join join -> intoJoin(join, column, span);
      case Plan.AsofJoin join ->
          column < join.left().width() ? intoSide(join, 0, column, span) : null;
      // Their rows depend on rows outside the span.
      case Plan.Limit _, Plan.GapFill _ -> null;
    };
  }

  private @Nullable Plan intoAll(Plan plan, int column, TimeSpan span) {
    Plan result = plan;
    for (int side = 0; result != null && side < plan.inputs().size(); side++) {
      result = intoSide(result, side, column, span);
    }
    return result;
  }

  private @Nullable Plan intoSide(Plan plan, int side, int column, TimeSpan span) {
    List<Plan> inputs = new ArrayList<>(plan.inputs());
    Plan pushed = push(inputs.get(side), column, span);
    if (pushed == null) {
      return null;
    }
    inputs.set(side, pushed);
    return Plans.withInputs(plan, inputs);
  }

  private @Nullable Plan intoJoin(Plan.Join join, int column, TimeSpan span) {
    int width = join.left().width();
    boolean left = column < width;
    boolean kept =
        switch (join.kind()) {
          case INNER -> true;
          case LEFT, SEMI, ANTI, MARK -> left;
          case RIGHT -> !left;
          case FULL -> false;
        };
    Plan pushed = kept ? intoSide(join, left ? 0 : 1, left ? column : column - width, span) : null;
    // A mark is NULL or false depending on rows that match nothing.
    if (pushed == null || join.kind() == Plan.Join.Kind.MARK) {
      return pushed;
    }
    for (Expr condition : join.condition().conjuncts()) {
      if (condition instanceof Expr.Call equal
          && equal.isCall("=")
          && equal.argument(0) instanceof Expr.Ref(int a, _)
          && equal.argument(1) instanceof Expr.Ref(int b, _)
          && (a == column || b == column)
          && (a < width) != (b < width)) {
        int other = a + b - column;
        Plan both = intoSide(pushed, left ? 1 : 0, left ? other - width : other, span);
        return both != null ? both : pushed;
      }
    }
    return pushed;
  }

  /** Goes below an operator that computes the column as this expression of its input. */
  private @Nullable Plan through(Plan plan, Expr value, TimeSpan span) {
    if (value instanceof Expr.Ref ref) {
      return intoSide(plan, 0, ref.index(), span);
    }
    if (!(value instanceof Expr.Call call) || !roundsDown(call)) {
      return null;
    }
    int time = call.isCall("cast") ? 0 : 1;
    try {
      long from = span.hasStart() ? firstToReach(call, time, span.from()) : span.from();
      long to = span.hasEnd() ? firstToReach(call, time, span.to()) : span.to();
      return through(plan, call.argument(time), new TimeSpan(from, to));
    } catch (QueryException e) {
      // The bin is beyond the range of timestamps, or its width is refused.
      return null;
    }
  }

  /** Whether the call never gives a later time than it gets, nor changes the order of two. */
  private static boolean roundsDown(Expr.Call call) {
    if (call.isCall("cast")) {
      return call.argument(0).type().isTimestamp() && call.type().isTimestamp();
    }
    return (call.isCall("date_bin") || call.isCall("date_trunc"))
        && IntStream.range(0, call.arguments().size())
            .allMatch(
                i -> i == 1 || (call.argument(i) instanceof Expr.Constant c && c.value() != null));
  }

  /** The least time that the call rounds to {@code bound} or later. */
  private static long firstToReach(Expr.Call call, int time, long bound) {
    List<Expr> arguments = new ArrayList<>(call.arguments());
    long low = bound;
    long high = Long.MAX_VALUE;
    while (low < high) {
      long middle = low + ((high - low) >>> 1);
      arguments.set(time, new Expr.Constant(middle, call.argument(time).type()));
      Object rounded = Evaluator.constant(new Expr.Call(call.function(), arguments, call.type()));
      if (rounded instanceof Long start && start >= bound) {
        high = middle;
      } else {
        low = middle + 1;
      }
    }
    if (low == Long.MAX_VALUE) {
      throw new QueryException(Code.INVALID_VALUE, "No later bin starts");
    }
    return low;
  }
}
