package dev.tributary.exec.aggregate;

import static java.util.Objects.requireNonNull;

import dev.tributary.algebra.AggregateCall;
import dev.tributary.algebra.Expr;
import dev.tributary.algebra.Plan;
import dev.tributary.algebra.SortKey;
import dev.tributary.batch.Batch;
import dev.tributary.batch.Scope;
import dev.tributary.batch.Type;
import dev.tributary.exec.join.SideBySide;
import dev.tributary.exec.kernel.Evaluator;
import dev.tributary.exec.rows.Maps;
import dev.tributary.exec.sort.Sorts;
import dev.tributary.exec.spill.Run;
import dev.tributary.exec.spill.Spill;
import io.smallrye.mutiny.Multi;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.IntFunction;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/**
 * Aggregates one group that does not fit. A percentile sorts its values on disk, and is computed
 * from the one or two at its place. A list or a joined string is one value, and has to fit.
 */
final class LongGroup {
  private LongGroup() {}

  static Multi<Batch> aggregate(Plan.Aggregate plan, Run group, Spill spill) {
    int keys = plan.keys().size();
    IntFunction<AggregateCall> call = column -> plan.calls().get(column - keys);
    Map<Boolean, List<Integer>> columns =
        IntStream.range(0, plan.width())
            .boxed()
            .collect(Collectors.partitioningBy(i -> i >= keys && isPercentile(call.apply(i))));
    List<Integer> plain = requireNonNull(columns.get(false));
    List<AggregateCall> others = plain.stream().skip(keys).map(call::apply).toList();
    Scope scope = spill.scope();
    Multi<Batch> row =
        inMemory(new Plan.Aggregate(plan.input(), plan.keys(), others), group.read(scope), scope);
    SideBySide result = new SideBySide(row, plain, plan.types(), scope);
    for (int column : requireNonNull(columns.get(true))) {
      result.add(percentile(call.apply(column), group, spill), List.of(column));
    }
    return result.rows();
  }

  /** Any other fraction than a valid constant is the in-memory function's to deal with. */
  private static boolean isPercentile(AggregateCall call) {
    return call.function().matches("median|percentile_.*")
        && fraction(call) >= 0
        && fraction(call) <= 1;
  }

  private static double fraction(AggregateCall call) {
    if (call.arguments().size() == 1) {
      return 0.5;
    }
    Expr given = call.arguments().getLast();
    return given.columns().isEmpty() && Evaluator.constant(given) instanceof Double value
        ? value
        : Double.NaN;
  }

  private static Multi<Batch> percentile(AggregateCall call, Run group, Spill spill) {
    Scope scope = spill.scope();
    Expr value = call.arguments().getFirst();
    Plan values = Maps.shape(List.of(value.type()));
    Expr column = values.refs().getFirst();
    Multi<Batch> rows =
        Maps.filter(group.read(scope), Objects.requireNonNullElse(call.filter(), Expr.TRUE), scope);
    rows = Maps.project(rows, List.of(value), scope);
    rows = Maps.filter(rows, Expr.predicate("is_not_null", column), scope);
    boolean discrete = call.function().equals("percentile_disc");
    return Sorts.withSorted(
        rows,
        values.types(),
        List.of(SortKey.ascending(0)),
        spill,
        sorted -> {
          double place =
              discrete
                  ? Finishers.discretePlace(fraction(call), sorted.rows())
                  : fraction(call) * Math.max(0, sorted.rows() - 1);
          Expr share = new Expr.Constant(place - Math.floor(place), Type.DOUBLE);
          String function = discrete ? "percentile_disc" : "percentile_cont";
          AggregateCall between = AggregateCall.of(function, call.type(), column, share);
          return inMemory(
              new Plan.Aggregate(values, List.of(), List.of(between)),
              Maps.limit(sorted.read(scope), (long) place, 2, scope),
              scope);
        });
  }

  private static Multi<Batch> inMemory(Plan.Aggregate plan, Multi<Batch> rows, Scope scope) {
    return scope.pipe(rows, state -> new AggregateStage(plan, state));
  }
}
