package dev.tributary.source.influxdb;

import dev.tributary.algebra.Expr;
import dev.tributary.algebra.Inlining;
import dev.tributary.algebra.Plan;
import dev.tributary.algebra.Plans;
import dev.tributary.source.SourceTable;
import java.util.List;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** The shapes of plan that DataFusion can be told, but gets wrong or fails on. */
final class DataFusionFaults {
  private DataFusionFaults() {}

  /** Describes the first such shape in the plan, if it has one. */
  static @Nullable String in(Plan plan) {
    if (worksOnLimited(plan) || anywhere(plan, DataFusionFaults::filtersLimitedQuery)) {
      return "work on the rows of a LIMIT";
    }
    if (anywhere(plan, DataFusionFaults::regroups)) {
      return "a GROUP BY of several keys over groups";
    }
    Plan limited = underLimit(plan, false);
    // Newer releases may move such a limit below the window.
    if (limited instanceof Plan.Window) {
      return "a LIMIT straight above a window function";
    }
    if (limited instanceof Plan.Aggregate aggregate && isOneExtreme(aggregate)) {
      return "a LIMIT on groups with only a min or a max";
    }
    if (anywhere(plan, DataFusionFaults::hasNamesakes)) {
      return "aggregates or keys that differ only in parentheses";
    }
    return null;
  }

  /** DataFusion 44 moves a filter below ORDER BY and LIMIT, and loses limits below a join. */
  private static boolean worksOnLimited(Plan plan) {
    return switch (plan) {
      case Plan.Project project -> worksOnLimited(project.input());
      case Plan.Limit limit -> hasLimit(limit.input());
      default -> hasLimit(plan);
    };
  }

  /** The operator whose rows a LIMIT picks, with only sorts and projections between. */
  private static @Nullable Plan underLimit(Plan plan, boolean limited) {
    return switch (plan) {
      case Plan.Limit limit -> underLimit(limit.input(), true);
      case Plan.Project project -> underLimit(project.input(), limited);
      case Plan.Sort sort -> underLimit(sort.input(), limited);
      default -> limited ? plan : null;
    };
  }

  /** DataFusion has a shortcut for the top groups of these, which fails on some types. */
  private static boolean isOneExtreme(Plan.Aggregate aggregate) {
    return !aggregate.keys().isEmpty()
        && aggregate.calls().size() == 1
        && aggregate.calls().getFirst().function().matches("min|max|bool_and|bool_or");
  }

  private static boolean filtersLimitedQuery(Plan plan) {
    return (plan instanceof Plan.Filter || plan instanceof Plan.Join)
        && SourceTable.in(plan).stream()
            .anyMatch(table -> ((InfluxTable) table).relation().limited());
  }

  /** DataFusion names an expression without its parentheses, and refuses a name that repeats. */
  private static boolean hasNamesakes(Plan plan) {
    if (!(plan instanceof Plan.Aggregate aggregate)) {
      return false;
    }
    List<Expr> parts =
        Plans.expressions(plan).stream().map(part -> inlined(part, aggregate.input())).toList();
    return parts.stream().map(DataFusionFaults::flat).distinct().count()
        < parts.stream().distinct().count();
  }

  private static Expr inlined(Expr expression, Plan input) {
    return switch (input) {
      case Plan.Project project when Inlining.staysSmall(project) ->
          inlined(Plans.inline(expression, project.expressions()), project.input());
      case Plan.Filter filter -> inlined(expression, filter.input());
      default -> expression;
    };
  }

  private static String flat(Expr expression) {
    return expression instanceof Expr.Call call && call.arguments().size() > 1
        ? String.join(
            call.function(), call.arguments().stream().map(DataFusionFaults::flat).toList())
        : expression.toString();
  }

  /** DataFusion 44 drops keys that it takes others to decide, and errs in which those are. */
  private static boolean regroups(Plan plan) {
    // A DISTINCT call's argument is one more key to group by.
    return plan instanceof Plan.Aggregate aggregate
        && aggregate.keys().size() + aggregate.calls().stream().filter(c -> c.distinct()).count()
            > 1
        && anywhere(aggregate.input(), DataFusionFaults::isGrouped);
  }

  private static boolean isGrouped(Plan plan) {
    return switch (plan) {
      case Plan.Aggregate aggregate -> !aggregate.keys().isEmpty();
      case Plan.Scan scan -> ((InfluxTable) scan.table()).relation().grouped();
      default -> false;
    };
  }

  private static boolean hasLimit(Plan plan) {
    return anywhere(plan, Plan.Limit.class::isInstance);
  }

  private static boolean anywhere(Plan plan, Predicate<Plan> test) {
    return test.test(plan) || plan.inputs().stream().anyMatch(input -> anywhere(input, test));
  }
}
