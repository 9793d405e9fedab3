package dev.tributary.plan;

import dev.tributary.algebra.AggregateCall;
import dev.tributary.algebra.Expr;
import dev.tributary.algebra.Plan;
import dev.tributary.source.SourceTable;
import java.util.BitSet;

/**
 * Rough row counts, from the tables' own and fixed guesses for the rest. They affect only speed.
 */
final class Estimates {
  private static final double ROWS_PER_GROUP = 10;
  private static final double MANY_KEYS = 10_000;

  private Estimates() {}

  static double rows(Plan plan) {
    double rows =
        switch (plan) {
          case Plan.Scan scan -> (double) scan.table().estimatedRows();
          case Plan.Values values -> values.rows().size();
          case Plan.Filter filter -> rows(filter.input()) * selectivity(filter.condition());
          case Plan.Aggregate aggregate ->
              aggregate.keys().isEmpty() ? 1 : rows(aggregate.input()) / ROWS_PER_GROUP;
          case Plan.Limit limit ->
              Math.min(
                  rows(limit.input()),
                  limit.fetch() instanceof Expr.Constant(Long fetch, var _)
                      ? (double) fetch
                      : 1000);
          case Plan.Unary unary -> rows(unary.input());
          case Plan.Union union -> union.inputs().stream().mapToDouble(Estimates::rows).sum();
          case Plan.AsofJoin join -> rows(join.left());
          case Plan.Join join ->
              switch (join.kind()) {
                case INNER, LEFT, RIGHT, FULL -> Math.max(rows(join.left()), rows(join.right()));
                case SEMI, ANTI -> rows(join.left()) / 2;
                case MARK -> rows(join.left());
              };
        };
    return Math.max(rows, 1);
  }

  /** The rows of the largest table that the plan reads. */
  static double scanned(Plan plan) {
    return SourceTable.in(plan).stream().mapToLong(SourceTable::estimatedRows).max().orElse(0);
  }

  /** Whether an aggregate is not known to leave about as many rows as it reads. */
  static boolean reduces(Plan.Aggregate aggregate) {
    Plan input = EagerAggregation.inlined(aggregate).input();
    return !(input instanceof Plan.Aggregate) && !(input instanceof Plan.Limit);
  }

  static int largeSide(Plan.Join join) {
    return scanned(join.left()) >= scanned(join.right()) ? 0 : 1;
  }

  /**
   * Whether aggregating a join's large side first may leave nearly as many groups as rows. Each
   * join key has a group for every DISTINCT value, and for every group key, of that side.
   */
  static boolean splitsIntoManyGroups(Plan.Aggregate original) {
    Plan.Aggregate aggregate = EagerAggregation.inlined(original);
    if (!(aggregate.input() instanceof Plan.Join join)) {
      return false;
    }
    int side = largeSide(join);
    int start = side * join.left().width();
    BitSet others = new BitSet();
    aggregate.calls().stream()
        .filter(AggregateCall::distinct)
        .forEach(call -> call.arguments().forEach(argument -> others.or(argument.columns())));
    if (rows(join.inputs().get(1 - side)) > MANY_KEYS) {
      aggregate.keys().forEach(key -> others.or(key.columns()));
    }
    others.andNot(join.condition().columns());
    return !others.get(start, start + join.inputs().get(side).width()).isEmpty();
  }

  static double selectivity(Expr condition) {
    if (!(condition instanceof Expr.Call call)) {
      return condition instanceof Expr.Ref ? 0.5 : 1;
    }
    return switch (call.function()) {
      case "and" ->
          call.arguments().stream().mapToDouble(Estimates::selectivity).reduce(1, (a, b) -> a * b);
      case "or" -> Math.min(1, call.arguments().stream().mapToDouble(Estimates::selectivity).sum());
      case "=", "not_distinct", "is_null", "like", "ilike" -> 0.1;
      case "in" -> Math.min(0.5, 0.1 * (call.arguments().size() - 1));
      case "<>", "is_not_null", "not" -> 0.9;
      default -> 0.4;
    };
  }
}
