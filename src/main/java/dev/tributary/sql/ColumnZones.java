package dev.tributary.sql;

import dev.tributary.algebra.AggregateCall;
import dev.tributary.algebra.Expr;
import dev.tributary.algebra.Plan;
import dev.tributary.function.Functions;
import java.util.List;
import java.util.Set;
import org.apache.calcite.sql.parser.SqlParserPos;
import org.jspecify.annotations.Nullable;

/**
 * Carries the zone of {@code tz(t, zone)} across subqueries and GROUP BY. No type holds a zone, so
 * it is attached again where a function reads such a column.
 */
final class ColumnZones {
  private static final Set<String> PICK_A_VALUE =
      Set.of("min", "max", "any_value", "first_value", "last_value", "nth_value", "lag", "lead");

  private ColumnZones() {}

  static Expr attach(Expr value, Plan input, SqlParserPos use) {
    Expr zone = value instanceof Expr.Ref ? constant(value, input, use) : null;
    return zone == null ? value : ScalarOperator.call("tz", value, zone);
  }

  /** The value's zone, for use away from the expression that gave it. */
  static @Nullable Expr constant(Expr value, Plan input, SqlParserPos use) {
    Expr zone = of(value, input);
    if (zone != null && !zone.columns().isEmpty()) {
      throw SqlException.unsupported(
          use, "A zone from a column, outside the expression that has its tz,");
    }
    return zone;
  }

  private static @Nullable Expr of(Expr value, Plan input) {
    if (!value.type().isTimestamp()) {
      return null;
    }
    return value instanceof Expr.Ref ref ? ofColumn(input, ref.index()) : Functions.zoneOf(value);
  }

  private static @Nullable Expr ofColumn(Plan plan, int column) {
    if (plan.inputs().isEmpty()) {
      return null;
    }
    Plan first = plan.inputs().getFirst();
    return switch (plan) {
      case Plan.Project project -> of(project.expressions().get(column), first);
      case Plan.Aggregate aggregate -> {
        List<Expr> keys = aggregate.keys();
        yield column < keys.size()
            ? of(keys.get(column), first)
            : of(aggregate.calls().get(column - keys.size()), first);
      }
      case Plan.Window window when column >= first.width() ->
          of(window.calls().get(column - first.width()).call(), first);
      default ->
          column < first.width()
              ? ofColumn(first, column)
              : ofColumn(plan.inputs().getLast(), column - first.width());
    };
  }

  private static @Nullable Expr of(AggregateCall call, Plan input) {
    return PICK_A_VALUE.contains(call.function()) ? of(call.arguments().getFirst(), input) : null;
  }
}
