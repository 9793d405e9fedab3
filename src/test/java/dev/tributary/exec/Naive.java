package dev.tributary.exec;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.tributary.algebra.Expr;
import dev.tributary.algebra.Plan;
import dev.tributary.algebra.SortKey;
import dev.tributary.function.RowFunction;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** SQL's rules on boxed rows, one at a time, as the reference for the operators. */
final class Naive {
  private Naive() {}

  static @Nullable Object evaluate(Expr expression, List<@Nullable Object> row) {
    return RowFunction.evaluate(expression, row::get);
  }

  static boolean holds(@Nullable Expr condition, List<@Nullable Object> row) {
    return condition == null || Boolean.TRUE.equals(evaluate(condition, row));
  }

  static int compare(Object first, Object second) {
    return switch (first) {
      case Boolean value -> value.compareTo((Boolean) second);
      case Long value -> value.compareTo((Long) second);
      case Double value -> Double.compare(value + 0.0, (Double) second + 0.0);
      case BigDecimal value -> value.compareTo((BigDecimal) second);
      case String value -> compare(value.getBytes(UTF_8), ((String) second).getBytes(UTF_8));
      default -> Arrays.compareUnsigned((byte[]) first, (byte[]) second);
    };
  }

  static Comparator<List<@Nullable Object>> order(List<SortKey> keys) {
    return (first, second) -> {
      for (SortKey key : keys) {
        Object left = first.get(key.column());
        Object right = second.get(key.column());
        boolean hasNull = left == null || right == null;
        int order = hasNull ? Boolean.compare(left == null, right == null) : compare(left, right);
        if (order != 0) {
          return (hasNull ? key.nullsFirst() : key.descending()) ? -order : order;
        }
      }
      return 0;
    };
  }

  /** The rows with equal values of some expressions, in the order in which they first come. */
  static List<List<List<@Nullable Object>>> groups(
      List<List<@Nullable Object>> rows, List<Expr> keys) {
    Map<String, List<List<@Nullable Object>>> groups = new LinkedHashMap<>();
    for (List<@Nullable Object> row : rows) {
      groups.computeIfAbsent(text(project(keys, row)), _ -> new ArrayList<>()).add(row);
    }
    return List.copyOf(groups.values());
  }

  static List<@Nullable Object> project(List<Expr> expressions, List<@Nullable Object> row) {
    List<@Nullable Object> values = new ArrayList<>();
    expressions.forEach(expression -> values.add(evaluate(expression, row)));
    return values;
  }

  /** The same text for values that SQL takes as equal, and for floats that nearly are. */
  static String text(@Nullable Object value) {
    return switch (value) {
      case null -> "NULL";
      case Double number -> Math.abs(number) < 1e-7 ? "0.0" : Float.toString(number.floatValue());
      case byte[] bytes -> Arrays.toString(bytes);
      case String text -> "'" + text + "'";
      case List<?> parts -> parts.stream().map(Naive::text).toList().toString();
      default -> value.toString();
    };
  }

  static void assertSameRows(Plan plan, List<List<@Nullable Object>> expected, int seed) {
    assertThat(Engine.rows(plan).stream().map(Naive::text).sorted().toList())
        .as("seed %d: %s", seed, plan)
        .isEqualTo(expected.stream().map(Naive::text).sorted().toList());
  }
}
