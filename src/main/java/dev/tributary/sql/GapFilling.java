package dev.tributary.sql;

import dev.tributary.algebra.Expr;
import dev.tributary.algebra.Inlining;
import dev.tributary.algebra.Plan;
import dev.tributary.algebra.Plans;
import dev.tributary.batch.Type;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.apache.calcite.sql.parser.SqlParserPos;

/** Finds the range of a {@code date_bin_gapfill} in the conditions on its time column. */
final class GapFilling {
  private static final Expr NANOSECOND = new Expr.Constant(1L, Type.INTERVAL);
  private static final Expr DAY = new Expr.Constant(Duration.ofDays(1).toNanos(), Type.INTERVAL);

  /** The first or the last instant that a condition lets through. */
  private record Bound(boolean isLower, Expr instant) {}

  private final Expr.Call bin;
  private final int key;
  private final List<Expr> lower = new ArrayList<>();
  private final List<Expr> upper = new ArrayList<>();

  /** {@code bin} is the {@code date_bin} over {@code input} that is the aggregate's {@code key}. */
  GapFilling(Plan input, Expr.Call bin, int key, SqlParserPos position) {
    this.bin = bin;
    this.key = key;
    List<Expr> others = new ArrayList<>(bin.arguments());
    bounds(input, others.remove(1)).forEach(b -> (b.isLower() ? lower : upper).add(b.instant()));
    if (!bin.argument(0).type().equals(Type.INTERVAL)
        || others.stream().anyMatch(e -> !e.columns().isEmpty())) {
      throw SqlException.at(position, "date_bin_gapfill takes a constant interval without months");
    }
    if (lower.isEmpty() || upper.isEmpty()) {
      throw SqlException.at(
          position,
          "date_bin_gapfill needs a lower and an upper bound on its time column in WHERE");
    }
  }

  Plan fill(Plan aggregate, List<Plan.GapFill.Fill> fills) {
    return new Plan.GapFill(
        aggregate, key, bin.argument(0), binOf("greatest", lower), binOf("least", upper), fills);
  }

  private Expr binOf(String tightest, List<Expr> bounds) {
    List<Expr> arguments = new ArrayList<>(bin.arguments());
    Expr bound =
        bounds.stream().reduce((a, b) -> ScalarOperator.call(tightest, a, b)).orElseThrow();
    arguments.set(1, bound.castTo(bin.argument(1).type()));
    return new Expr.Call(bin.function(), arguments, bin.type());
  }

  /** The bounds that hold for {@code time} in every row of the plan. */
  private List<Bound> bounds(Plan plan, Expr time) {
    int read = time.columns().length();
    return switch (plan) {
      case Plan.Filter filter -> {
        List<Bound> found = new ArrayList<>(bounds(filter.input(), time));
        filter.condition().conjuncts().forEach(term -> addBound(term, bare(time), found));
        yield found;
      }
      case Plan _ when !Inlining.staysSmall(List.of(time), plan) -> List.of();
      case Plan.Project project ->
          bounds(project.input(), Plans.inline(time, project.expressions()));
      case Plan.Aggregate aggregate when read <= aggregate.keys().size() ->
          bounds(aggregate.input(), Plans.inline(time, aggregate.keys()));
      case Plan.Union union -> {
        List<Bound> common = new ArrayList<>(bounds(union.inputs().getFirst(), time));
        union.inputs().stream().skip(1).forEach(input -> common.retainAll(bounds(input, time)));
        yield common;
      }
      case Plan.Join join when time.columns().nextSetBit(0) >= join.left().width() ->
          bounds(join.right(), time.shift(-join.left().width()));
      case Plan.Join _, Plan.AsofJoin _, Plan.Window _, Plan.Sort _
          when read <= plan.inputs().getFirst().width() ->
          bounds(plan.inputs().getFirst(), time);
      default -> List.of();
    };
  }

  private void addBound(Expr condition, Expr time, List<Bound> found) {
    if (condition instanceof Expr.Call call && call.function().matches("[<>]=?")) {
      for (int side = 0; side < 2; side++) {
        Expr bound = call.argument(1 - side);
        if (bare(call.argument(side)).equals(time) && bound.columns().isEmpty()) {
          boolean isLower = call.function().startsWith(">") == (side == 0);
          Expr instant = bound.castTo(bin.argument(1).type());
          Expr step = bound.type().equals(Type.DATE) ? DAY : NANOSECOND;
          found.add(
              new Bound(
                  isLower,
                  call.function().endsWith("=")
                      ? instant
                      : ScalarOperator.call(isLower ? "+" : "-", instant, step)));
        }
      }
    }
  }

  /** Neither a zone nor a conversion to a timestamp changes an instant. */
  private static Expr bare(Expr time) {
    return time instanceof Expr.Call call
            && (time.isCall("cast") || time.isCall("tz"))
            && time.type().isTimestamp()
            && (call.argument(0).type().isTimestamp() || call.argument(0).type().equals(Type.DATE))
        ? bare(call.argument(0))
        : time;
  }
}
