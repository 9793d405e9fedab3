package dev.tributary.exec;

import static java.util.Objects.requireNonNull;

import dev.tributary.algebra.AggregateCall;
import dev.tributary.algebra.Expr;
import dev.tributary.algebra.Plans;
import dev.tributary.algebra.SortKey;
import dev.tributary.batch.Field;
import dev.tributary.batch.Type;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Objects;
import java.util.Random;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Each aggregate function by its definition, and random calls of them. */
final class NaiveAggregates {
  /** The columns that {@link #randomCall} reads: every scalar type, and then these. */
  static final List<Type> COLUMNS =
      Plans.concat(Data.SCALARS, List.of(Type.DOUBLE, Type.BIGINT, Type.VARCHAR));

  private NaiveAggregates() {}

  private static Expr column(int index) {
    return new Expr.Ref(index, COLUMNS.get(index));
  }

  static AggregateCall randomCall(Random random) {
    Expr any = column(random.nextInt(Data.SCALARS.size()));
    Expr number = column(1 + random.nextInt(3));
    Expr fraction = new Expr.Constant(random.nextInt(5) / 4.0, Type.DOUBLE);
    Type sum =
        number.type().isFloat()
            ? Type.DOUBLE
            : number.type().isInteger() ? Type.HUGEINT : Type.decimal(38, 2);
    Type selected =
        Type.struct(List.of(new Field("value", any.type()), new Field("time", Type.BIGINT)));
    List<AggregateCall> calls = new ArrayList<>();
    add(calls, "count", Type.BIGINT);
    add(calls, "count", Type.BIGINT, any);
    add(calls, "count", Type.BIGINT, any, number);
    add(calls, "sum", sum, number);
    add(calls, "avg", Type.DOUBLE, number);
    add(calls, "min max any_value first_value last_value", any.type(), any);
    add(calls, "bool_and bool_or", Type.BOOLEAN, column(0));
    add(calls, "stddev_samp stddev_pop var_samp var_pop median", Type.DOUBLE, column(2));
    add(calls, "covar_samp covar_pop corr", Type.DOUBLE, column(2), column(6));
    add(calls, "percentile_cont", Type.DOUBLE, column(2), fraction);
    add(calls, "percentile_disc", any.type(), any, fraction);
    add(calls, "string_agg", Type.VARCHAR, column(4), column(8));
    add(calls, "array_agg", Type.list(any.type()), any);
    add(calls, "selector_first selector_last selector_min selector_max", selected, any, column(7));
    AggregateCall call = Data.pick(random, calls);
    boolean ordered = call.function().matches(".*_(value|agg)") && random.nextBoolean();
    return new AggregateCall(
        call.function(),
        call.arguments(),
        !call.arguments().isEmpty() && random.nextInt(4) == 0,
        random.nextInt(4) == 0 ? column(0) : null,
        ordered ? Data.order(random, List.of(8, 7)) : List.of(),
        call.type());
  }

  private static void add(List<AggregateCall> calls, String names, Type type, Expr... arguments) {
    Stream.of(names.split(" ")).forEach(name -> calls.add(AggregateCall.of(name, type, arguments)));
  }

  static @Nullable Object compute(AggregateCall call, List<List<@Nullable Object>> group) {
    List<List<@Nullable Object>> rows =
        group.stream().filter(row -> Naive.holds(call.filter(), row)).toList();
    if (call.distinct()) {
      rows = Naive.groups(rows, call.arguments()).stream().map(List::getFirst).toList();
    }
    String function = call.function();
    List<List<@Nullable Object>> all =
        rows.stream()
            .sorted(Naive.order(call.order()))
            .map(row -> Naive.project(call.arguments(), row))
            .filter(row -> takesPart(function, row))
            .toList();
    if (function.equals("count")) {
      return (long) all.size();
    }
    return all.isEmpty() ? null : compute(function, all);
  }

  private static boolean takesPart(String function, List<@Nullable Object> arguments) {
    return switch (function.replaceAll("selector_.*", "selector")) {
      case "first_value", "last_value", "array_agg" -> true;
      case "string_agg", "selector" -> arguments.getFirst() != null;
      default -> !arguments.contains(null);
    };
  }

  private static @Nullable Object compute(String function, List<List<@Nullable Object>> all) {
    SortKey up = SortKey.ascending(0);
    SortKey down = new SortKey(0, true, false);
    return switch (function) {
      case "sum" -> sum(all);
      case "avg" -> sum(all).doubleValue() / all.size();
      case "min", "bool_and" -> least(all, up).getFirst();
      case "max", "bool_or" -> least(all, down).getFirst();
      case "any_value", "first_value" -> all.getFirst().getFirst();
      case "last_value" -> all.getLast().getFirst();
      case "selector_first" -> least(all, up.withColumn(1));
      case "selector_last" -> least(all, down.withColumn(1));
      case "selector_min" -> least(all, up, up.withColumn(1));
      case "selector_max" -> least(all, down, up.withColumn(1));
      case "array_agg" -> all.stream().map(List::getFirst).toList();
      case "string_agg" ->
          all.getFirst().getFirst()
              + all.stream()
                  .skip(1)
                  .map(row -> Objects.toString(row.get(1), "") + row.getFirst())
                  .collect(Collectors.joining());
      case "median", "percentile_cont", "percentile_disc" -> percentile(function, all);
      default -> statistic(function, all);
    };
  }

  private static List<@Nullable Object> least(List<List<@Nullable Object>> rows, SortKey... keys) {
    return Collections.min(rows, Naive.order(List.of(keys)));
  }

  private static double number(List<@Nullable Object> row, int column) {
    return (Double) requireNonNull(row.get(column));
  }

  private static Number sum(List<List<@Nullable Object>> rows) {
    if (rows.getFirst().getFirst() instanceof Double) {
      return rows.stream().mapToDouble(row -> number(row, 0)).sum();
    }
    return rows.stream()
        .map(row -> new BigDecimal(String.valueOf(row.getFirst())))
        .reduce(BigDecimal.ZERO, BigDecimal::add);
  }

  private static @Nullable Object percentile(String function, List<List<@Nullable Object>> all) {
    List<List<@Nullable Object>> sorted =
        all.stream().sorted(Naive.order(List.of(SortKey.ascending(0)))).toList();
    double fraction = function.equals("median") ? 0.5 : number(all.getFirst(), 1);
    if (function.equals("percentile_disc")) {
      return sorted.get(Math.max(0, (int) Math.ceil(fraction * all.size()) - 1)).getFirst();
    }
    double place = fraction * (all.size() - 1);
    double share = place % 1;
    double below = number(sorted.get((int) place), 0);
    return share == 0
        ? below
        : below * (1 - share) + number(sorted.get((int) place + 1), 0) * share;
  }

  private static @Nullable Double statistic(String function, List<List<@Nullable Object>> all) {
    int y = all.getFirst().size() - 1;
    int degrees = all.size() - (function.endsWith("_pop") ? 0 : 1);
    double divisor =
        function.equals("corr") ? Math.sqrt(products(all, 0, 0) * products(all, y, y)) : degrees;
    if (degrees == 0 || divisor == 0) {
      return null;
    }
    double ratio = products(all, 0, y) / divisor;
    return function.startsWith("stddev") ? Math.sqrt(ratio) : ratio;
  }

  private static double products(List<List<@Nullable Object>> rows, int x, int y) {
    double meanX = rows.stream().mapToDouble(row -> number(row, x)).average().orElseThrow();
    double meanY = rows.stream().mapToDouble(row -> number(row, y)).average().orElseThrow();
    return rows.stream().mapToDouble(r -> (number(r, x) - meanX) * (number(r, y) - meanY)).sum();
  }
}
