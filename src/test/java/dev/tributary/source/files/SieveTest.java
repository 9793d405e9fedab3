package dev.tributary.source.files;

import static dev.tributary.algebra.Expr.predicate;
import static org.assertj.core.api.Assertions.assertThat;

import dev.tributary.algebra.Expr;
import dev.tributary.batch.QueryException;
import dev.tributary.batch.Timestamps;
import dev.tributary.batch.Type;
import dev.tributary.function.RowFunction;
import dev.tributary.function.Values;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Random;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class SieveTest {
  private static final Map<Type, List<Object>> VALUES = new LinkedHashMap<>();

  static {
    VALUES.put(
        Type.BIGINT, List.of(Long.MIN_VALUE, -1L, 0L, 1L, 2L, (1L << 53) + 1, Long.MAX_VALUE));
    VALUES.put(
        Type.DOUBLE, List.of(Double.NEGATIVE_INFINITY, -0.0, 0.0, 1.0, 1.5, 0x1p53, Double.NaN));
    VALUES.put(Type.VARCHAR, List.of("", "a", "a%", "a_", "a\\%", "ab", "b", "\uFFFD", "😀"));
    VALUES.put(Type.BOOLEAN, List.of(false, true));
    VALUES.put(Type.DATE, List.of(-1L, 0L, 1L, 1_000_000L));
    VALUES.put(Type.TIMESTAMP, List.of(-1L, 0L, 1L, Timestamps.NANOS_PER_DAY));
  }

  private static final List<Type> TYPES = List.copyOf(VALUES.keySet());

  private final Random random = new Random(1);

  private <T> T pick(List<T> choices) {
    return choices.get(random.nextInt(choices.size()));
  }

  private Object value(Type type) {
    return random.nextInt(6) == 0 ? null : pick(VALUES.get(type));
  }

  private Expr column(Type type) {
    return new Expr.Ref(TYPES.indexOf(type), type);
  }

  private Expr operand(Type type) {
    Map<Type, Type> castFrom =
        Map.of(
            Type.DOUBLE,
            Type.BIGINT,
            Type.BIGINT,
            Type.DOUBLE,
            Type.DATE,
            Type.TIMESTAMP,
            Type.TIMESTAMP,
            Type.DATE,
            Type.VARCHAR,
            Type.DOUBLE);
    return switch (random.nextInt(5)) {
      case 0 -> column(castFrom.getOrDefault(type, type)).castTo(type);
      case 1, 2 -> column(type);
      default -> new Expr.Constant(value(type), type);
    };
  }

  private Expr condition(int depth) {
    Type type = pick(TYPES);
    return switch (random.nextInt(depth == 0 ? 6 : 10)) {
      case 0 ->
          predicate(
              pick(List.of("is_null", "is_not_null")),
              depth == 0 ? operand(type) : condition(depth - 1));
      case 1 -> predicate("in", operand(type), new Expr.Constant(value(type), type), operand(type));
      case 2 ->
          predicate(
              pick(List.of("like", "starts_with")), column(Type.VARCHAR), operand(Type.VARCHAR));
      case 3 -> column(Type.BOOLEAN);
      case 4, 5 ->
          predicate(
              pick(List.of("=", "<>", "<", "<=", ">", ">=", "not_distinct")),
              operand(type),
              operand(type));
      case 6, 7 -> predicate("not", condition(depth - 1));
      default -> predicate(pick(List.of("and", "or")), condition(depth - 1), condition(depth - 1));
    };
  }

  /** True bounds, of which some may be missing. */
  private Bounds bounds(List<Object> column) {
    List<Object> values = column.stream().filter(Objects::nonNull).sorted(Values::compare).toList();
    return new Bounds(
        values.isEmpty() || random.nextInt(8) == 0 ? null : values.getFirst(),
        values.isEmpty() || random.nextInt(8) == 0 ? null : values.getLast(),
        values.size() < column.size() || random.nextInt(8) == 0,
        !values.isEmpty() || random.nextInt(8) == 0);
  }

  private static boolean holds(Expr condition, List<Object> row) {
    try {
      return Boolean.TRUE.equals(RowFunction.evaluate(condition, row::get));
    } catch (QueryException e) {
      return false;
    }
  }

  @Test
  void noRowThatMatchesIsSkippedAndMostOthersAre() {
    int unmatched = 0;
    int skipped = 0;
    for (int i = 0; i < 40_000; i++) {
      Expr condition = condition(random.nextInt(3));
      List<List<Object>> rows =
          Stream.generate(() -> TYPES.stream().map(this::value).toList())
              .limit(random.nextInt(1, 4))
              .toList();
      List<Bounds> bounds =
          IntStream.range(0, TYPES.size())
              .mapToObj(c -> bounds(rows.stream().map(row -> row.get(c)).toList()))
              .toList();

      boolean may = new Sieve(condition).mayMatch(bounds::get);

      if (rows.stream().anyMatch(row -> holds(condition, row))) {
        assertThat(may).as(() -> condition + " over " + rows + " within " + bounds).isTrue();
      } else {
        unmatched++;
        skipped += may ? 0 : 1;
      }
    }
    assertThat(skipped).isGreaterThan(unmatched / 2);
  }
}
