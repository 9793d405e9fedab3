package dev.tributary.source.clickhouse.dialect;

import dev.tributary.algebra.AggregateCall;
import dev.tributary.algebra.Plan;
import dev.tributary.algebra.Plans;
import dev.tributary.batch.Type;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A faster form of a plan, to be written with {@link ClickHouseDialect#hopeful}. It holds for most
 * data and fails on the rest, for which the plan itself is run. See {@link StoredBytes} and {@link
 * NarrowDecimals}.
 *
 * @param failsEarly whether it fails before any row is sent; if not, the server must hold the
 *     result back until it is whole
 */
public record Shortcut(Plan plan, boolean failsEarly) {
  /** In the error of a shortcut that met text or floats that it cannot take. */
  public static final String FAILURE = "This needs the longer way";

  /** The shortcut for a plan that ends in a GROUP BY or in ORDER BY with LIMIT, if it has one. */
  public static @Nullable Shortcut of(Plan plan) {
    Shortcut found = find(plan, false, null);
    // A percentile's check is in a projection, which ClickHouse may put off until after a sort.
    return found != null && hasPercentile(plan) ? new Shortcut(found.plan, false) : found;
  }

  /**
   * Walks down from the root.
   *
   * @param sorted whether a Sort above reads all rows before it gives any
   * @param limit the Limit above, if only Projects lie between
   */
  private static @Nullable Shortcut find(Plan plan, boolean sorted, Plan.@Nullable Limit limit) {
    Shortcut below;
    switch (plan) {
      case Plan.Aggregate aggregate -> {
        Plan grouped = StoredBytes.groups(aggregate, sorted);
        return grouped.equals(aggregate) && aggregate.calls().stream().noneMatch(Shortcut::mayGain)
            ? null
            : new Shortcut(grouped, sorted || aggregate.keys().isEmpty());
      }
      case Plan.Sort sort when limit != null && !sorted && StoredBytes.sortsText(sort) -> {
        Plan first = StoredBytes.firstRows(sort, limit);
        return first == null ? null : new Shortcut(first, true);
      }
      case Plan.Sort sort -> below = find(sort.input(), true, null);
      case Plan.Limit first -> below = find(first.input(), false, first);
      case Plan.Project project -> below = find(project.input(), sorted, limit);
      case Plan.Filter filter -> below = find(filter.input(), sorted, null);
      default -> below = null;
    }
    return below == null
        ? null
        : new Shortcut(Plans.withInputs(plan, List.of(below.plan)), below.failsEarly);
  }

  private static boolean mayGain(AggregateCall call) {
    return switch (call.function()) {
      case "sum", "avg" -> call.arguments().getFirst().type().kind() == Type.Kind.DECIMAL;
      default -> isPercentile(call);
    };
  }

  private static boolean hasPercentile(Plan plan) {
    return (plan instanceof Plan.Aggregate aggregate
            && aggregate.calls().stream().anyMatch(Shortcut::isPercentile))
        || plan.inputs().stream().anyMatch(Shortcut::hasPercentile);
  }

  private static boolean isPercentile(AggregateCall call) {
    return call.function().equals("median") || call.function().equals("percentile_cont");
  }
}
