package dev.tributary.source.relational;

import dev.tributary.algebra.Expr;
import dev.tributary.algebra.Plan;
import dev.tributary.config.SourceDefinition;
import java.util.Locale;

/** Which results are read through a cursor. It affects neither the rows nor the bound on memory. */
enum CursorUse {
  AUTO,
  ALWAYS,
  NEVER;

  static final String OPTION = "cursors";

  /** Storing a result doubles its time, which up to here is some tens of milliseconds. */
  private static final double MATERIALISED_ROWS = 100_000;

  static CursorUse of(SourceDefinition definition) {
    String name = definition.options().getOrDefault(OPTION, "auto");
    if (!name.matches("(?i)auto|always|never")) {
      throw definition.refuse("options." + OPTION, "must be auto, always or never");
    }
    return valueOf(name.toUpperCase(Locale.ROOT));
  }

  /** Whether a cursor is worth its round trips, and its copy of the result if it makes one. */
  boolean suits(Plan plan, Cursors cursors) {
    if (this != AUTO) {
      return this == ALWAYS;
    }
    double rows = mostRows(plan);
    if (rows <= CursorRead.FETCH_ROWS || isLookup(plan)) {
      return false;
    }
    // Groups are few beside the rows that are read. So they are cheap to store, while a cursor that
    // stores nothing would be planned twice for what is mostly one fetch.
    return cursors.materialise() ? rows <= MATERIALISED_ROWS || isGrouped(plan) : !isGrouped(plan);
  }

  static boolean isGrouped(Plan plan) {
    return plan instanceof Plan.Aggregate
        || (plan instanceof Plan.Unary unary && isGrouped(unary.input()));
  }

  /** An upper bound, if the tables' statistics are right. */
  private static double mostRows(Plan plan) {
    return switch (plan) {
      case Plan.Scan scan -> (double) scan.table().estimatedRows();
      case Plan.Aggregate aggregate when aggregate.keys().isEmpty() -> 1;
      case Plan.Limit limit
          when limit.fetch() instanceof Expr.Constant fetch && fetch.value() instanceof Long rows ->
          Math.min(mostRows(limit.input()), (double) rows);
      case Plan.Join(var kind, Plan left, Plan right, Expr _) ->
          kind == Plan.Join.Kind.SEMI || kind == Plan.Join.Kind.ANTI
              ? mostRows(left)
              : mostRows(left) * mostRows(right);
      default -> plan.inputs().stream().mapToDouble(CursorUse::mostRows).sum();
    };
  }

  /** Whether it picks its rows by given keys. A join that is pushed always has an equality. */
  private static boolean isLookup(Plan plan) {
    return switch (plan) {
      case Plan.Filter filter when picksByKeys(filter.condition()) -> true;
      case Plan.Union union -> union.inputs().stream().allMatch(CursorUse::isLookup);
      default -> plan.inputs().stream().anyMatch(CursorUse::isLookup);
    };
  }

  private static boolean picksByKeys(Expr condition) {
    return condition instanceof Expr.Call call
        && switch (call.function()) {
          case "and" -> call.arguments().stream().anyMatch(CursorUse::picksByKeys);
          case "or" -> call.arguments().stream().allMatch(CursorUse::picksByKeys);
          case "=", "in", "not_distinct" ->
              call.arguments().stream().filter(a -> !(a instanceof Expr.Constant)).count() == 1;
          default -> false;
        };
  }
}
