package dev.tributary.source.relational;

import dev.tributary.algebra.AggregateCall;
import dev.tributary.algebra.Expr;
import dev.tributary.algebra.Plan;
import dev.tributary.algebra.Plans;
import dev.tributary.batch.Type;
import dev.tributary.source.Connector;
import dev.tributary.source.SourceQuery;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;

/**
 * Arithmetic on floats fails at the servers where ours gives an infinity or zero. It is pushed all
 * the same, in a way that fails before the first row, and is then done here instead.
 */
final class Floats {
  private static final Set<String> OPERATORS = Set.of("+", "-", "*");
  private static final Set<String> AGGREGATES = Set.of("sum", "avg");

  private Floats() {}

  /** Whether any part of the plan can overflow or underflow. */
  static boolean mayFail(Plan plan) {
    return Plans.expressions(plan).stream().anyMatch(Floats::mayFail)
        || (plan instanceof Plan.Aggregate all && all.calls().stream().anyMatch(Floats::mayFail))
        || plan.inputs().stream().anyMatch(Floats::mayFail);
  }

  /** Whether the server, left to itself, could send a row and then fail. */
  static boolean mayFailLate(Plan plan) {
    return mayFail(plan) && !givesOneRow(plan);
  }

  /** Whether it ends in arithmetic on rows as they are stored, which saves nothing if pushed. */
  static boolean onlyMaps(Plan plan) {
    return plan instanceof Plan.Project project
        && project.expressions().stream().anyMatch(Floats::mayFail)
        && !CursorUse.isGrouped(project.input());
  }

  /** The plan, placed so that the server has all that it can take but the arithmetic. */
  static Plan keptLocal(Plan plan, Connector server) {
    if (!mayFail(plan) && server.offer(plan) instanceof SourceQuery) {
      return new Plan.Fetch(plan);
    }
    if (plan instanceof Plan.Filter filter) {
      Map<Boolean, List<Expr>> local =
          filter.condition().conjuncts().stream()
              .collect(Collectors.partitioningBy(Floats::mayFail));
      List<Expr> kept = local.getOrDefault(true, List.of());
      if (!kept.isEmpty()) {
        Plan sent = Plans.filter(filter.input(), local.getOrDefault(false, List.of()));
        return Plans.filter(keptLocal(sent, server), kept);
      }
    }
    return Plans.mapInputs(plan, input -> keptLocal(input, server));
  }

  private static boolean givesOneRow(Plan plan) {
    return (plan instanceof Plan.Aggregate aggregate && aggregate.keys().isEmpty())
        || (plan instanceof Plan.Unary unary && givesOneRow(unary.input()));
  }

  private static boolean mayFail(AggregateCall call) {
    return AGGREGATES.contains(call.function())
        && call.arguments().getFirst().type().equals(Type.DOUBLE);
  }

  private static boolean mayFail(Expr expression) {
    return expression.contains(
        part ->
            part instanceof Expr.Call call
                && call.type().equals(Type.DOUBLE)
                && OPERATORS.contains(call.function()));
  }
}
