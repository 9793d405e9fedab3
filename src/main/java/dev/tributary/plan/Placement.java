package dev.tributary.plan;

import dev.tributary.algebra.Expr;
import dev.tributary.algebra.Plan;
import dev.tributary.algebra.Plans;
import dev.tributary.algebra.SortKey;
import dev.tributary.source.Connector;
import dev.tributary.source.SourceQuery;
import dev.tributary.source.SourceTable;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Marks the largest subtrees of a bound plan that their sources take. */
final class Placement {
  private final boolean pushdown;

  Placement(boolean pushdown) {
    this.pushdown = pushdown;
  }

  /** The one connector of all the plan's tables, if there is one. */
  static @Nullable Connector sourceOf(Plan plan) {
    List<SourceTable> tables = SourceTable.in(plan);
    Connector first = tables.isEmpty() ? null : tables.getFirst().connector();
    return tables.stream().allMatch(table -> table.connector().equals(first)) ? first : null;
  }

  Plan apply(Plan plan) {
    Plan placed = place(plan);
    // A column that only a pushed condition reads need not travel.
    return placed instanceof Plan.Fetch ? placed : Pruning.apply(placed);
  }

  private boolean takes(Plan plan) {
    Connector source = pushdown ? sourceOf(plan) : null;
    return plan instanceof Plan.Scan
        || (source != null && source.offer(plan) instanceof SourceQuery);
  }

  private Plan place(Plan plan) {
    if (takes(plan)) {
      return new Plan.Fetch(plan);
    }
    return switch (plan) {
      case Plan.Filter filter -> filter(place(filter.input()), filter.condition().conjuncts());
      case Plan.Limit limit -> limit(limit);
      default -> Plans.mapInputs(plan, this::place);
    };
  }

  /** Sends the conditions that the source takes, and keeps the rest. */
  private Plan filter(Plan input, List<Expr> conditions) {
    if (!(input instanceof Plan.Fetch(Plan fetched))) {
      return Plans.filter(input, conditions);
    }
    List<Expr> sent = new ArrayList<>();
    List<Expr> kept = new ArrayList<>();
    for (Expr condition : conditions) {
      (takes(Plans.filter(fetched, Plans.concat(sent, List.of(condition)))) ? sent : kept)
          .add(condition);
    }
    return Plans.filter(new Plan.Fetch(Plans.filter(fetched, sent)), kept);
  }

  /** Brings a limit, with its sort, below a local projection or into the branches of a union. */
  private Plan limit(Plan.Limit limit) {
    List<SortKey> keys = limit.input() instanceof Plan.Sort sort ? sort.keys() : List.of();
    Plan rows = limit.input() instanceof Plan.Sort sort ? sort.input() : limit.input();
    if (rows instanceof Plan.Project project
        && keys.stream()
            .allMatch(key -> project.expressions().get(key.column()) instanceof Expr.Ref)) {
      List<SortKey> below =
          keys.stream()
              .map(
                  key ->
                      key.withColumn(((Expr.Ref) project.expressions().get(key.column())).index()))
              .toList();
      return new Plan.Project(
          place(top(project.input(), below, limit.offset(), limit.fetch())), project.expressions());
    }
    if (rows instanceof Plan.Union union
        && limit.offset() instanceof Expr.Constant(Long offset, var _)
        && limit.fetch() instanceof Expr.Constant(Long fetch, var _)
        && offset + fetch > 0) {
      Plan branches =
          Plans.mapInputs(
              union, input -> place(top(input, keys, Expr.of(0), Expr.of(offset + fetch))));
      return top(branches, keys, limit.offset(), limit.fetch());
    }
    return Plans.mapInputs(limit, this::place);
  }

  private static Plan top(Plan input, List<SortKey> keys, Expr offset, Expr fetch) {
    return new Plan.Limit(keys.isEmpty() ? input : new Plan.Sort(input, keys), offset, fetch);
  }
}
