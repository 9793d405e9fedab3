package dev.tributary.source;

import dev.tributary.algebra.Expr;
import dev.tributary.algebra.Plan;
import dev.tributary.algebra.Plans;
import dev.tributary.source.Condition.Column;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A plan that only picks columns, filters by {@link Condition}s and limits, in that one table.
 *
 * @param columns the outputs, each a whole column; one may come twice
 * @param conditions all of which hold; none is an {@link Condition.All}
 * @param offset the rows to skip, after the conditions
 * @param limit the most rows after those, at least 1; {@link #ALL} for no limit
 */
public record TableRead(
    SourceTable table, List<Column> columns, List<Condition> conditions, long offset, long limit) {
  public static final long ALL = Long.MAX_VALUE;

  /** The plan as a read, or null if it does anything else. */
  public static @Nullable TableRead of(Plan plan) {
    if (plan instanceof Plan.Scan(SourceTable table, List<Integer> picked)) {
      List<Column> columns =
          picked.stream()
              .map(index -> new Column(index, List.of(), table.columns().get(index).type()))
              .toList();
      return new TableRead(table, columns, List.of(), 0, ALL);
    }
    TableRead input = plan instanceof Plan.Unary unary ? of(unary.input()) : null;
    if (input == null) {
      return null;
    }
    return switch (plan) {
      case Plan.Project project -> input.project(project.expressions());
      case Plan.Filter filter when !input.isLimited() -> input.filter(filter.condition());
      case Plan.Limit(_, Expr.Constant(Long skip, _), Expr.Constant(Object fetch, _))
          when !input.isLimited() && !Long.valueOf(0).equals(fetch) ->
          new TableRead(
              input.table,
              input.columns,
              input.conditions,
              skip,
              fetch instanceof Long rows ? rows : ALL);
      default -> null;
    };
  }

  public boolean isLimited() {
    return offset > 0 || limit != ALL;
  }

  private @Nullable TableRead project(List<Expr> expressions) {
    if (!expressions.stream().allMatch(Expr.Ref.class::isInstance)) {
      return null;
    }
    List<Column> picked =
        expressions.stream().map(ref -> columns.get(((Expr.Ref) ref).index())).toList();
    return new TableRead(table, picked, conditions, offset, limit);
  }

  private @Nullable TableRead filter(Expr expression) {
    Condition condition = Condition.of(expression, columns);
    if (condition == null) {
      return null;
    }
    List<Condition> more =
        condition instanceof Condition.All all ? all.parts() : List.of(condition);
    return new TableRead(table, columns, Plans.concat(conditions, more), offset, limit);
  }
}
