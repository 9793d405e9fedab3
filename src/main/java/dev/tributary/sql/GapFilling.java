package dev.tributary.sql;

import dev.tributary.algebra.Expr;
import dev.tributary.algebra.Plan;
import dev.tributary.algebra.Plans;
import dev.tributary.batch.Type;
import java.util.ArrayList;
import java.util.List;
import org.apache.calcite.sql.parser.SqlParserPos;

/** Finds the range of a {@code date_bin_gapfill} in the conditions on its time column. */
final class GapFilling {
  private static final Expr NANOSECOND = new Expr.Constant(1L, Type.INTERVAL);

  private final Expr.Call bin;
  private final int key;
  private final List<Expr> lower = new ArrayList<>();
  private final List<Expr> upper = new ArrayList<>();

  /** {@code bin} is the {@code date_bin} over {@code input} that is the aggregate's {@code key}. */
  GapFilling(Plan input, Expr.Call bin, int key) {
    this.bin = bin;
    this.key = key;
    List<Expr> others = new ArrayList<>(bin.arguments());
    findBounds(input, others.remove(1));
    if (!bin.argument(0).type().equals(Type.INTERVAL)
        || others.stream().anyMatch(e -> !e.columns().isEmpty())) {
      throw SqlException.at(
          SqlParserPos.ZERO, "date_bin_gapfill takes a constant interval without months");
    }
    if (lower.isEmpty() || upper.isEmpty()) {
      throw SqlException.at(
          SqlParserPos.ZERO,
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

  private void findBounds(Plan plan, Expr time) {
    switch (plan) {
      case Plan.Filter filter -> {
        filter.condition().conjuncts().forEach(condition -> addBound(condition, bare(time)));
        findBounds(filter.input(), time);
      }
      case Plan.Project project ->
          findBounds(project.input(), Plans.inline(time, project.expressions()));
      case Plan.Join join when time.columns().length() <= join.left().width() ->
          findBounds(join.left(), time);
      case Plan.Join join when time.columns().nextSetBit(0) >= join.left().width() ->
          findBounds(join.right(), time.shift(-join.left().width()));
      default -> {}
    }
  }

  private void addBound(Expr condition, Expr time) {
    if (condition instanceof Expr.Call call && call.function().matches("[<>]=?")) {
      for (int side = 0; side < 2; side++) {
        Expr bound = call.argument(1 - side);
        if (bare(call.argument(side)).equals(time) && bound.columns().isEmpty()) {
          boolean isLower = call.function().startsWith(">") == (side == 0);
          Expr instant = bound.castTo(bin.argument(1).type());
          boolean included = call.function().endsWith("=");
          (isLower ? lower : upper)
              .add(
                  included
                      ? instant
                      : ScalarOperator.call(isLower ? "+" : "-", instant, NANOSECOND));
        }
      }
    }
  }

  /** A conversion from one kind of timestamp to the other changes no instant. */
  private static Expr bare(Expr time) {
    return time instanceof Expr.Call call
            && time.isCall("cast")
            && time.type().isTimestamp()
            && call.argument(0).type().isTimestamp()
        ? bare(call.argument(0))
        : time;
  }
}
