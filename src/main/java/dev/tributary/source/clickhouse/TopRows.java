package dev.tributary.source.clickhouse;

import dev.tributary.algebra.Expr;
import dev.tributary.algebra.Plan;
import dev.tributary.algebra.Plans;
import dev.tributary.algebra.SortKey;
import dev.tributary.batch.Type;
import org.jspecify.annotations.Nullable;

/**
 * A plan for the first rows of one table by a float.
 *
 * @param key the first key, as a column of the plan's result
 * @param rows how many a full result has
 */
record TopRows(Plan plan, SortKey key, long rows) {
  /** A result is held until it is known to be full. */
  private static final long MAX_ROWS = 10_000;

  /** The plan as such a one, if it is. */
  static @Nullable TopRows of(Plan plan) {
    if (!(belowProjects(plan) instanceof Plan.Limit limit)
        || !(limit.fetch() instanceof Expr.Constant(Long rows, Type _))
        || rows > MAX_ROWS
        || !(belowProjects(limit.input()) instanceof Plan.Sort sort)
        || !isRowsOfATable(sort.input())) {
      return null;
    }
    SortKey key = firstKey(plan);
    return key != null && plan.types().get(key.column()).isFloat()
        ? new TopRows(plan, key, rows)
        : null;
  }

  private static Plan belowProjects(Plan plan) {
    return plan instanceof Plan.Project project ? belowProjects(project.input()) : plan;
  }

  private static boolean isRowsOfATable(Plan plan) {
    Plan rows = belowProjects(plan);
    return rows instanceof Plan.Filter filter
        ? isRowsOfATable(filter.input())
        : rows instanceof Plan.Scan;
  }

  /** Null if a projection drops it. */
  private static @Nullable SortKey firstKey(Plan plan) {
    if (plan instanceof Plan.Sort sort) {
      return sort.keys().isEmpty() ? null : sort.keys().getFirst();
    }
    SortKey key = firstKey(plan.inputs().getFirst());
    if (key == null || !(plan instanceof Plan.Project project)) {
      return key;
    }
    int column = project.expressions().indexOf(project.input().refs().get(key.column()));
    return column < 0 ? null : key.withColumn(column);
  }

  /**
   * The plan over only the rows that sort no later than the threshold. Those are a prefix of the
   * order, so a full result is that of the plan itself.
   */
  Plan within(double threshold) {
    return within(plan, threshold);
  }

  private static Plan within(Plan plan, double threshold) {
    if (!(plan instanceof Plan.Sort sort)) {
      return Plans.mapInputs(plan, input -> within(input, threshold));
    }
    SortKey key = sort.keys().getFirst();
    Expr value = sort.refs().get(key.column());
    Expr near =
        Expr.predicate(
            key.descending() ? ">=" : "<=", value, new Expr.Constant(threshold, value.type()));
    Expr kept =
        key.nullsFirst() ? Expr.predicate("or", near, Expr.predicate("is_null", value)) : near;
    return new Plan.Sort(new Plan.Filter(sort.input(), kept), sort.keys());
  }
}
