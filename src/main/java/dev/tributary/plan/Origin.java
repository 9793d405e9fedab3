package dev.tributary.plan;

import dev.tributary.algebra.Expr;
import dev.tributary.algebra.Plan;
import dev.tributary.algebra.Plans;
import java.util.List;

/**
 * A side of a local join, from which a value comes. Whatever that value is above the join, it is
 * for some row of this side too, so the side's keys can stand in for those of the join.
 *
 * @param value over the side's columns
 */
record Origin(Plan.Join join, int side, Expr.Ref value) {
  Plan rows() {
    return join.inputs().get(side);
  }

  /** The outermost first. A computed key has none: it might fail on a row that a join drops. */
  static List<Origin> of(Plan placed, Expr key) {
    return key instanceof Expr.Ref column ? ofColumn(placed, column) : List.of();
  }

  private static List<Origin> ofColumn(Plan plan, Expr.Ref value) {
    return switch (plan) {
      case Plan.Filter filter -> of(filter.input(), value);
      case Plan.Project project -> of(project.input(), project.expressions().get(value.index()));
      case Plan.Join join when Narrowing.keptSideOf(join, value) >= 0 -> {
        int side = Narrowing.keptSideOf(join, value);
        int column = value.index() - side * join.left().width();
        Origin own = new Origin(join, side, new Expr.Ref(column, value.type()));
        yield Plans.concat(List.of(own), of(own.rows(), own.value));
      }
      default -> List.of();
    };
  }
}
