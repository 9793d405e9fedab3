package dev.tributary.exec.aggregate;

import dev.tributary.algebra.AggregateCall;
import dev.tributary.algebra.SortKey;
import dev.tributary.batch.Arena;
import dev.tributary.batch.QueryException;
import dev.tributary.batch.QueryException.Code;
import dev.tributary.batch.Type;
import dev.tributary.exec.aggregate.BestRow.Tie;
import dev.tributary.exec.aggregate.Moments.Statistic;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;

/** The aggregate functions, by canonical name. */
final class Accumulators {
  private static final SortKey VALUE_UP = SortKey.ascending(0);
  private static final SortKey VALUE_DOWN = new SortKey(0, true, false);
  private static final SortKey TIME_UP = SortKey.ascending(1);
  private static final SortKey TIME_DOWN = new SortKey(1, true, false);

  private Accumulators() {}

  /** The part of a call's ORDER BY that its accumulator reads as inputs. */
  static List<SortKey> orderInputs(AggregateCall call) {
    return switch (call.function()) {
      case "any_value", "first_value", "last_value", "string_agg", "array_agg" -> call.order();
      default -> List.of();
    };
  }

  /** How many of the first arguments leave a row out when they are NULL. */
  static int strictArguments(AggregateCall call) {
    return switch (call.function()) {
      case "first_value", "last_value", "array_agg" -> 0;
      case "string_agg", "selector_first", "selector_last", "selector_min", "selector_max" -> 1;
      default -> call.arguments().size();
    };
  }

  /** {@code inputs} are the types of the arguments, then of the {@link #orderInputs}. */
  static Accumulator create(AggregateCall call, List<Type> inputs, Arena arena) {
    Type type = call.type();
    List<SortKey> order = new ArrayList<>();
    for (SortKey key : orderInputs(call)) {
      order.add(key.withColumn(call.arguments().size() + order.size()));
    }
    Function<List<SortKey>, Accumulator> first =
        keys -> new BestRow(inputs, keys, Tie.KEEP, type, arena);
    return switch (call.function()) {
      case "count" -> new Count(arena);
      case "sum" -> sum(inputs.getFirst(), type, false, arena);
      case "avg" -> sum(inputs.getFirst(), type, true, arena);
      case "min", "bool_and" ->
          Extreme.takes(type) ? new Extreme(type, false, arena) : first.apply(List.of(VALUE_UP));
      case "max", "bool_or" ->
          Extreme.takes(type) ? new Extreme(type, true, arena) : first.apply(List.of(VALUE_DOWN));
      case "var_samp", "covar_samp" -> moments(Statistic.COVARIANCE, true, inputs, arena);
      case "var_pop", "covar_pop" -> moments(Statistic.COVARIANCE, false, inputs, arena);
      case "stddev_samp" -> moments(Statistic.DEVIATION, true, inputs, arena);
      case "stddev_pop" -> moments(Statistic.DEVIATION, false, inputs, arena);
      case "corr" -> moments(Statistic.CORRELATION, true, inputs, arena);
      case "any_value", "first_value" -> first.apply(order);
      case "last_value" -> new BestRow(inputs, reverse(order), Tie.REPLACE, type, arena);
      case "selector_first" -> first.apply(List.of(TIME_UP));
      case "selector_last" -> first.apply(List.of(TIME_DOWN));
      case "selector_min" -> first.apply(List.of(VALUE_UP, TIME_UP));
      case "selector_max" -> first.apply(List.of(VALUE_DOWN, TIME_UP));
      case "array_agg" -> new AllRows(call, inputs, order, Finishers::list, arena);
      case "string_agg" -> new AllRows(call, inputs, order, Finishers::joined, arena);
      case "median", "percentile_cont" ->
          new AllRows(call, inputs, List.of(VALUE_UP), Finishers::continuous, arena);
      case "percentile_disc" ->
          new AllRows(call, inputs, List.of(VALUE_UP), Finishers::discrete, arena);
      default ->
          throw new QueryException(
              Code.INVALID_SQL, "There is no aggregate function named " + call.function());
    };
  }

  private static Accumulator sum(Type argument, Type type, boolean average, Arena arena) {
    return argument.isFloat()
        ? new FloatSum(type, average, arena)
        : new ExactSum(argument, type, average, arena);
  }

  private static Accumulator moments(
      Statistic statistic, boolean sample, List<Type> inputs, Arena arena) {
    if (!inputs.stream().allMatch(Type::isFloat)) {
      throw new IllegalArgumentException("A statistic takes floats, not " + inputs);
    }
    return new Moments(statistic, sample, arena);
  }

  private static List<SortKey> reverse(List<SortKey> order) {
    return order.stream()
        .map(key -> new SortKey(key.column(), !key.descending(), !key.nullsFirst()))
        .toList();
  }
}
