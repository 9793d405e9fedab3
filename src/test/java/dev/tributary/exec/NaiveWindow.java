package dev.tributary.exec;

import static java.util.Objects.requireNonNull;

import dev.tributary.algebra.AggregateCall;
import dev.tributary.algebra.Expr;
import dev.tributary.algebra.Plan;
import dev.tributary.algebra.SortKey;
import dev.tributary.algebra.WindowCall;
import dev.tributary.algebra.WindowCall.Bound;
import dev.tributary.algebra.WindowCall.Edge;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.List;
import java.util.function.IntPredicate;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;

/** Window functions by their definitions, over one sorted partition. */
record NaiveWindow(List<List<@Nullable Object>> rows, List<SortKey> order) {
  static List<List<@Nullable Object>> compute(Plan.Window plan) {
    List<Expr> keys = plan.partition().stream().map(i -> Data.ref(plan.input(), i)).toList();
    List<List<@Nullable Object>> result = new ArrayList<>();
    for (var partition : Naive.groups(Engine.rows(plan.input()), keys)) {
      partition.sort(Naive.order(plan.order()));
      NaiveWindow window = new NaiveWindow(partition, plan.order());
      for (int i = 0; i < partition.size(); i++) {
        List<@Nullable Object> row = new ArrayList<>(partition.get(i));
        for (WindowCall call : plan.calls()) {
          row.add(window.value(call, i));
        }
        result.add(row);
      }
    }
    return result;
  }

  private @Nullable Object value(WindowCall window, int at) {
    AggregateCall call = window.call();
    List<@Nullable Object> arguments = Naive.project(call.arguments(), rows.get(at));
    long before = where(i -> compare(i, at) < 0).size();
    return switch (call.function()) {
      case "row_number" -> at + 1L;
      case "rank" -> before + 1;
      case "dense_rank" -> (long) where(i -> i <= at && (i == 0 || compare(i - 1, i) != 0)).size();
      case "percent_rank" -> before == 0 ? 0.0 : before / (rows.size() - 1.0);
      case "cume_dist" -> where(i -> compare(i, at) <= 0).size() / (double) rows.size();
      case "ntile" -> {
        long tiles = (Long) requireNonNull(arguments.getFirst());
        yield LongStream.range(0, rows.size()).map(i -> i % tiles + 1).sorted().toArray()[at];
      }
      case "lag", "lead" -> shifted(window, at, arguments);
      case "nth_value" -> {
        List<List<@Nullable Object>> frame = counted(window, i -> inFrame(window, at, i));
        long n = (Long) requireNonNull(arguments.get(1));
        yield n > frame.size() ? null : argument(call, frame.get((int) n - 1));
      }
      default -> NaiveAggregates.compute(call, counted(window, i -> inFrame(window, at, i)));
    };
  }

  private @Nullable Object shifted(WindowCall window, int at, List<@Nullable Object> arguments) {
    if (!((arguments.size() > 1 ? arguments.get(1) : (Object) 1L) instanceof Long offset)) {
      return null;
    }
    if (offset == 0) {
      return arguments.getFirst();
    }
    List<List<@Nullable Object>> others =
        window.call().function().equals("lag") == (offset > 0)
            ? counted(window, i -> i < at).reversed()
            : counted(window, i -> i > at);
    if (Math.abs((double) offset) <= others.size()) {
      return argument(window.call(), others.get(Math.abs(offset.intValue()) - 1));
    }
    return arguments.size() > 2 ? arguments.get(2) : null;
  }

  private static @Nullable Object argument(AggregateCall call, List<@Nullable Object> row) {
    return Naive.evaluate(call.arguments().getFirst(), row);
  }

  private List<List<@Nullable Object>> counted(WindowCall window, IntPredicate test) {
    return where(
        test.and(i -> !window.ignoreNulls() || argument(window.call(), rows.get(i)) != null));
  }

  private List<List<@Nullable Object>> where(IntPredicate test) {
    return IntStream.range(0, rows.size()).filter(test).mapToObj(rows::get).toList();
  }

  private int compare(int first, int second) {
    return Naive.order(order).compare(rows.get(first), rows.get(second));
  }

  private boolean inFrame(WindowCall window, int at, int other) {
    return side(window, window.start(), at, other) >= 0
        && side(window, window.end(), at, other) <= 0;
  }

  /** On which side of a row's bound another row lies. */
  private int side(WindowCall window, Bound bound, int at, int other) {
    if (bound.edge() == Edge.UNBOUNDED) {
      return 0;
    }
    if (bound.offset() == null) {
      return window.rows() ? other - at : compare(other, at);
    }
    BigDecimal offset = exact(Naive.evaluate(bound.offset(), List.of()));
    offset = bound.edge() == Edge.PRECEDING ? offset.negate() : offset;
    if (window.rows()) {
      return BigDecimal.valueOf(other - (long) at).compareTo(offset);
    }
    SortKey key = order.getFirst();
    Object own = rows.get(at).get(key.column());
    Object its = rows.get(other).get(key.column());
    if (!isFinite(own) || !isFinite(its)) {
      return compare(other, at);
    }
    BigDecimal distance = exact(its).subtract(exact(own));
    return (key.descending() ? distance.negate() : distance).compareTo(offset);
  }

  private static boolean isFinite(@Nullable Object value) {
    return value instanceof Number number && Double.isFinite(number.doubleValue());
  }

  private static BigDecimal exact(@Nullable Object number) {
    return new BigDecimal(String.valueOf(number));
  }
}
