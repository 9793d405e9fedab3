package dev.tributary.exec.aggregate;

import dev.tributary.algebra.AggregateCall;
import dev.tributary.algebra.Expr;
import dev.tributary.algebra.Plan;
import dev.tributary.algebra.Plans;
import dev.tributary.batch.Batch;
import dev.tributary.batch.Scope;
import dev.tributary.batch.Type;
import dev.tributary.exec.rows.Maps;
import dev.tributary.exec.spill.Footprint;
import dev.tributary.exec.spill.FreezingStage;
import dev.tributary.exec.spill.HoldingStage;
import dev.tributary.exec.spill.Spill;
import io.smallrye.mutiny.Multi;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/**
 * The aggregate operator. DISTINCT is a step of its own before it, which marks the first row of
 * each group and value, so that the values of even one group can spill.
 */
public final class Aggregations {
  private Multi<Batch> rows;
  private final List<Type> types;
  private final Spill spill;
  private final Map<List<Expr>, Expr> marks = new HashMap<>();

  private Aggregations(Multi<Batch> rows, List<Type> types, Spill spill) {
    this.rows = rows;
    this.types = new ArrayList<>(types);
    this.spill = spill;
  }

  public static Multi<Batch> aggregate(Plan.Aggregate plan, Multi<Batch> input, Spill spill) {
    Aggregations steps = new Aggregations(input, plan.input().types(), spill);
    List<Expr> keys = steps.asColumns(plan.keys());
    List<AggregateCall> calls =
        plan.calls().stream().map(call -> steps.withoutDistinct(call, keys)).toList();
    return steps.group(new Plan.Aggregate(Maps.shape(List.copyOf(steps.types)), keys, calls));
  }

  private Multi<Batch> group(Plan.Aggregate plan) {
    Scope scope = spill.scope();
    List<Type> columns = plan.input().types();
    int holding = (int) plan.calls().stream().filter(Aggregator::holdsAllRows).count();
    if (holding > 0) {
      return HoldingStage.byKey(
          rows,
          columns,
          plan.keys(),
          Footprint.hashing(plan.keys().size(), 64 * holding),
          state -> new AggregateStage(plan, state),
          group -> LongGroup.aggregate(plan, group, spill),
          spill);
    }
    return plan.keys().isEmpty()
        ? scope.pipe(rows, state -> new AggregateStage(plan, state))
        : FreezingStage.byKey(
            rows, columns, plan.keys(), state -> new AggregateStage(plan, state), spill);
  }

  private AggregateCall withoutDistinct(AggregateCall call, List<Expr> keys) {
    if (!call.distinct()) {
      return call;
    }
    Expr filter = call.filter();
    List<Expr> passes = filter == null ? List.of() : asColumns(List.of(filter));
    // The filter may be there to guard the arguments.
    List<Expr> arguments =
        asColumns(call.arguments().stream().map(value -> guarded(value, passes)).toList());
    List<Expr> distinct = Stream.of(keys, passes, arguments).flatMap(List::stream).toList();
    Expr first = marks.computeIfAbsent(distinct, this::markFirst);
    Expr condition = Expr.and(Plans.concat(passes, List.of(first)));
    return new AggregateCall(
        call.function(), arguments, false, condition, call.order(), call.type());
  }

  private static Expr guarded(Expr value, List<Expr> passes) {
    Expr nothing = new Expr.Constant(null, value.type());
    return passes.isEmpty() || !(value instanceof Expr.Call)
        ? value
        : new Expr.Call("case", List.of(passes.getFirst(), value, nothing), value.type());
  }

  private Expr markFirst(List<Expr> keys) {
    rows =
        FreezingStage.byKey(
            rows, List.copyOf(types), keys, state -> new FirstSeenStage(keys, state), spill);
    return addColumn(Type.BOOLEAN);
  }

  /** Computes calls ahead, since a row is hashed more than once on its way through a partition. */
  private List<Expr> asColumns(List<Expr> expressions) {
    List<Expr> computed = expressions.stream().filter(Expr.Call.class::isInstance).toList();
    if (!computed.isEmpty()) {
      rows = Maps.project(rows, Plans.concat(Maps.shape(types).refs(), computed), spill.scope());
    }
    return expressions.stream()
        .map(value -> value instanceof Expr.Call ? addColumn(value.type()) : value)
        .toList();
  }

  private Expr addColumn(Type type) {
    types.add(type);
    return new Expr.Ref(types.size() - 1, type);
  }
}
