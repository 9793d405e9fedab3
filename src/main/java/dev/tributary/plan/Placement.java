package dev.tributary.plan;

import dev.tributary.algebra.Expr;
import dev.tributary.algebra.Plan;
import dev.tributary.algebra.Plans;
import dev.tributary.algebra.SortKey;
import dev.tributary.source.Connector;
import dev.tributary.source.HeldTable;
import dev.tributary.source.SourceQuery;
import dev.tributary.source.SourceTable;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Marks the largest subtrees of a bound plan that their sources take. */
final class Placement {
  private final boolean pushdown;

  /**
   * Whether to reshape the plan so that sources return fewer rows, which is done once, at the end.
   */
  private final boolean reshape;

  Placement(boolean pushdown) {
    this(pushdown, false);
  }

  private Placement(boolean pushdown, boolean reshape) {
    this.pushdown = pushdown;
    this.reshape = reshape;
  }

  /** The one connector of all the plan's tables, if there is one. */
  static @Nullable Connector sourceOf(Plan plan) {
    return sourceOf(SourceTable.in(plan));
  }

  private static @Nullable Connector sourceOf(List<SourceTable> tables) {
    Connector first = tables.isEmpty() ? null : tables.getFirst().connector();
    return tables.stream().allMatch(table -> table.connector().equals(first)) ? first : null;
  }

  Plan apply(Plan plan) {
    // Folded values leave columns unread, and so does each condition that is pushed.
    return takes(plan) ? new Plan.Fetch(plan) : Pruning.apply(place(Pruning.apply(plan)));
  }

  /** The plan to run, from a placed one of which nothing more is fetched ahead. */
  Plan finish(Plan placed) {
    return pushdown && SmallInputs.branches(placed)
        ? new Placement(true, true).apply(unplaced(placed))
        : placed;
  }

  static Plan unplaced(Plan plan) {
    return plan instanceof Plan.Fetch fetch
        ? fetch.input()
        : Plans.mapInputs(plan, Placement::unplaced);
  }

  /** Whether one source takes the plan, if it is sent the held rows in it. */
  boolean takesWithRows(Plan plan) {
    List<SourceTable> tables = SourceTable.in(plan);
    List<SourceTable> stored =
        tables.stream().filter(table -> !(table instanceof HeldTable)).toList();
    Connector source = pushdown ? sourceOf(stored) : null;
    return source != null
        && (stored.size() == tables.size() || source.intake() == Connector.Intake.ROWS)
        && source.offer(plan) instanceof SourceQuery;
  }

  /** Whether the plan's sources may be sent values that came from others. */
  static boolean mayTell(Plan plan) {
    return SourceTable.in(plan).stream()
        .allMatch(table -> table.connector().intake() != Connector.Intake.NOTHING);
  }

  private boolean takes(Plan plan) {
    return plan instanceof Plan.Scan || (holdsOnlyKeys(plan) && takesWithRows(plan));
  }

  /** Sending keys makes a source's answer smaller; sending rows to join makes it wider. */
  private static boolean holdsOnlyKeys(Plan plan) {
    return switch (plan) {
      case Plan.Scan scan -> !(scan.table() instanceof HeldTable);
      case Plan.Join join when join.kind() == Plan.Join.Kind.SEMI -> holdsOnlyKeys(join.left());
      default -> plan.inputs().stream().allMatch(Placement::holdsOnlyKeys);
    };
  }

  private Plan place(Plan plan) {
    if (plan instanceof Plan.Fetch) {
      return plan;
    }
    if (takes(plan)) {
      return new Plan.Fetch(plan);
    }
    return switch (plan) {
      case Plan.Filter filter -> filter(place(filter.input()), filter.condition().conjuncts());
      case Plan.Limit limit -> limit(limit);
      case Plan.Aggregate aggregate when reshape -> aggregate(aggregate);
      case Plan.Aggregate aggregate -> {
        Plan split = byQuarterHours(aggregate);
        yield split == null ? Plans.mapInputs(plan, this::place) : split;
      }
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
      (takesWithRows(Plans.filter(fetched, Plans.concat(sent, List.of(condition)))) ? sent : kept)
          .add(condition);
    }
    return Plans.filter(new Plan.Fetch(Plans.filter(fetched, sent)), kept);
  }

  /** Aggregates early at a source, or sends it the held rows to join and aggregate. */
  private Plan aggregate(Plan.Aggregate aggregate) {
    if (Estimates.splitsIntoManyGroups(aggregate) && takesWithRows(aggregate)) {
      return new Plan.Fetch(aggregate);
    }
    Plan early = early(aggregate);
    if (early != null) {
      return early;
    }
    return takesWithRows(aggregate)
        ? new Plan.Fetch(aggregate)
        : Plans.mapInputs(aggregate, this::place);
  }

  /** A placed plan in which a source runs a part of the aggregate, if there is one. */
  private @Nullable Plan early(Plan.Aggregate original) {
    Plan.Aggregate aggregate = EagerAggregation.inlined(original);
    if (aggregate.input() instanceof Plan.Union union) {
      return EagerAggregation.belowUnion(aggregate, union, this::place);
    }
    if (!(aggregate.input() instanceof Plan.Join join)) {
      return byQuarterHours(aggregate);
    }
    int side = Estimates.largeSide(join);
    Plan split = EagerAggregation.belowJoin(aggregate, join, side, this::partial);
    return split == null ? null : placeOtherSide(split, 1 - side);
  }

  private @Nullable Plan byQuarterHours(Plan.Aggregate aggregate) {
    return EagerAggregation.byQuarterHours(EagerAggregation.inlined(aggregate), this::fetched);
  }

  private @Nullable Plan fetched(Plan.Aggregate partial) {
    return Estimates.reduces(partial) && takes(partial) ? new Plan.Fetch(partial) : null;
  }

  /** A placed plan for the first half of a split aggregate, if a source runs it or a part of it. */
  private @Nullable Plan partial(Plan.Aggregate partial) {
    if (!Estimates.reduces(partial)) {
      return null;
    }
    if (takes(partial)) {
      return new Plan.Fetch(partial);
    }
    Plan split = early(partial);
    return split == null ? null : EagerAggregation.ungrouped(split);
  }

  /** Finishes a split join. Its other side may be worth aggregating early as well. */
  private Plan placeOtherSide(Plan split, int other) {
    if (!(split instanceof Plan.Aggregate aggregate
        && aggregate.input() instanceof Plan.Join join)) {
      return Plans.mapInputs(split, input -> placeOtherSide(input, other));
    }
    Plan again = EagerAggregation.belowJoin(aggregate, join, other, this::fetched);
    if (again != null) {
      return again;
    }
    List<Plan> inputs = new ArrayList<>(join.inputs());
    inputs.set(other, place(inputs.get(other)));
    return Plans.withInputs(aggregate, List.of(Plans.withInputs(join, inputs)));
  }

  /**
   * Brings a limit, with its sort, below a local projection, into the branches of a union, or to
   * the side of an outer join whose rows it picks.
   */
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
    if (reshape
        && limit.offset() instanceof Expr.Constant(Long offset, var _)
        && limit.fetch() instanceof Expr.Constant(Long fetch, var _)
        && offset + fetch > 0) {
      Plan cut = cut(rows, keys, Expr.of(offset + fetch));
      if (cut != null) {
        return top(cut, keys, limit.offset(), limit.fetch());
      }
      if (rows instanceof Plan.Join && !keys.isEmpty() && takesWithRows(limit)) {
        return new Plan.Fetch(limit);
      }
    }
    return Plans.mapInputs(limit, this::place);
  }

  /**
   * The placed plan with inputs cut to their first rows, where the first rows of it stay the same.
   */
  private @Nullable Plan cut(Plan plan, List<SortKey> keys, Expr rows) {
    if (plan instanceof Plan.Union) {
      return Plans.mapInputs(plan, input -> place(top(input, keys, Expr.of(0), rows)));
    }
    if (plan instanceof Plan.Join join
        && (join.kind() == Plan.Join.Kind.LEFT || join.kind() == Plan.Join.Kind.RIGHT)) {
      int side = join.kind() == Plan.Join.Kind.LEFT ? 0 : 1;
      int first = side * join.left().width();
      List<Plan> inputs = new ArrayList<>(join.inputs());
      int width = inputs.get(side).width();
      if (keys.stream().allMatch(key -> key.column() >= first && key.column() < first + width)) {
        List<SortKey> own = keys.stream().map(key -> key.withColumn(key.column() - first)).toList();
        inputs.set(side, top(inputs.get(side), own, Expr.of(0), rows));
        return Plans.withInputs(join, inputs.stream().map(this::place).toList());
      }
    }
    return null;
  }

  private static Plan top(Plan input, List<SortKey> keys, Expr offset, Expr fetch) {
    return new Plan.Limit(keys.isEmpty() ? input : new Plan.Sort(input, keys), offset, fetch);
  }
}
