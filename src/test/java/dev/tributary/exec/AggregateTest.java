package dev.tributary.exec;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tributary.algebra.AggregateCall;
import dev.tributary.algebra.Expr;
import dev.tributary.algebra.Plan;
import dev.tributary.algebra.SortKey;
import dev.tributary.batch.QueryException.Code;
import dev.tributary.batch.Type;
import dev.tributary.testing.Rows;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.Test;

class AggregateTest {
  @Test
  void everyFunctionAgreesWithItsDefinition() {
    for (int seed = 0; seed < 400; seed++) {
      Random random = new Random(seed);
      Plan input = Data.random(random, NaiveAggregates.COLUMNS, random.nextBoolean() ? 12 : 300);
      List<Expr> keys =
          Stream.generate(() -> Data.pick(random, input.refs())).limit(random.nextInt(3)).toList();
      List<AggregateCall> calls =
          Stream.generate(() -> NaiveAggregates.randomCall(random)).limit(5).toList();
      assertAgrees(new Plan.Aggregate(input, keys, calls), seed);
    }
  }

  @Test
  void keysOfEveryTypeGroupByValue() {
    for (int seed = 0; seed < 150; seed++) {
      Random random = new Random(seed);
      List<Type> types = Data.types(random, Data.ALL, 1 + random.nextInt(3));
      Plan input = Data.random(random, types, seed % 30 == 0 ? 20_000 : 300);
      List<AggregateCall> count = List.of(AggregateCall.of("count", Type.BIGINT));
      assertAgrees(new Plan.Aggregate(input, input.refs(), count), seed);
    }
  }

  @Test
  void moreTextKeysThanFitTheCacheGroupByValue() {
    List<List<@Nullable Object>> rows =
        new Random(1)
            .ints(30_000, 0, 20_000)
            .mapToObj(i -> Rows.row(i % 9 == 0 ? null : "x".repeat(i % 500) + i))
            .toList();
    Plan input = Data.table(List.of(Type.VARCHAR), rows, 999);
    List<AggregateCall> count = List.of(AggregateCall.of("count", Type.BIGINT));
    assertAgrees(new Plan.Aggregate(input, input.refs(), count), 1);
  }

  @Test
  void groupsThatHoldAllRowsSpanOutputBatches() {
    Plan input = Data.numbers(20_000, 999).fetch();
    AggregateCall list = AggregateCall.of("array_agg", Type.list(Type.BIGINT), Data.ref(input, 0));
    assertAgrees(new Plan.Aggregate(input, input.refs(), List.of(list)), 0);
  }

  @Test
  void onlyTheFinalSumCanOverflow() {
    BigDecimal most = BigDecimal.TWO.pow(127).subtract(BigDecimal.ONE);
    Plan back = Data.column(Type.HUGEINT, most, most, most, most.negate(), most.negate());
    assertThat(value(Data.aggregate(back, "sum", Type.HUGEINT))).isEqualTo(most);
    Plan over = Data.column(Type.HUGEINT, most, most, most);
    Data.assertFails(Data.aggregate(over, "sum", Type.HUGEINT), Code.INVALID_VALUE, "overflows");
    assertThat(value(Data.aggregate(over, "avg", Type.DOUBLE))).isEqualTo(most.doubleValue());
  }

  @Test
  void aSumCarriesBetweenItsWordsInBothDirections() {
    Random random = new Random(1);
    for (int round = 0; round < 100; round++) {
      BigDecimal[] values = new BigDecimal[1 + random.nextInt(30)];
      for (int i = 0; i < values.length; i++) {
        BigDecimal edge = BigDecimal.TWO.pow(List.of(0, 63, 64, 65).get(random.nextInt(4)));
        values[i] =
            edge.multiply(BigDecimal.valueOf(random.nextInt(-1, 2)))
                .add(BigDecimal.valueOf(random.nextInt(-1, 2)));
      }
      Plan input = Data.column(Type.HUGEINT, (Object[]) values);
      assertThat(value(Data.aggregate(input, "sum", Type.HUGEINT)))
          .isEqualTo(Stream.of(values).reduce(BigDecimal.ZERO, BigDecimal::add));
    }
  }

  @Test
  void aBatchInFewGroupsIsCountedAndSummedExactlyAtEveryMagnitude() {
    Random random = new Random(1);
    for (int bits = 0; bits <= 70; bits++) {
      Type type = bits < 64 && random.nextBoolean() ? Type.BIGINT : Type.HUGEINT;
      BigDecimal edge = BigDecimal.TWO.pow(bits);
      for (BigDecimal most : List.of(edge.subtract(BigDecimal.ONE), edge.negate())) {
        Object value = type.equals(Type.BIGINT) ? (Object) most.longValueExact() : most;
        // The first batch is all in one group, whose sum and count are then as large as can be.
        List<List<@Nullable Object>> rows =
            new ArrayList<>(Collections.nCopies(511, Rows.row(0L, value)));
        random
            .longs(511, 0, random.nextInt(7, 10))
            .forEach(key -> rows.add(Rows.row(key, random.nextInt(9) == 0 ? null : value)));
        Plan input = Data.table(List.of(Type.BIGINT, type), rows, 511);
        List<AggregateCall> calls =
            List.of(
                AggregateCall.of("count", Type.BIGINT),
                AggregateCall.of("count", Type.BIGINT, Data.ref(input, 1)),
                AggregateCall.of("sum", Type.HUGEINT, Data.ref(input, 1)),
                AggregateCall.of("avg", Type.DOUBLE, Data.ref(input, 1)));
        assertAgrees(new Plan.Aggregate(input, List.of(Data.ref(input, 0)), calls), bits);
      }
    }
  }

  @Test
  void aDecimalSumOverflowsAt38Digits() {
    Type type = Type.decimal(38, 0);
    Plan input = Data.column(type, new BigDecimal("9".repeat(38)), BigDecimal.ONE);
    Data.assertFails(Data.aggregate(input, "sum", type), Code.INVALID_VALUE, "DECIMAL(38, 0)");
  }

  @Test
  void varianceIsAccurateForLargeCloseValues() {
    Plan input = Data.column(Type.DOUBLE, 1e12 + 4, 1e12 + 7, 1e12 + 13, 1e12 + 16);
    assertThat(value(Data.aggregate(input, "var_samp", Type.DOUBLE))).isEqualTo(30.0);
  }

  @Test
  void aFilterGuardsItsArguments() {
    Plan input = Data.column(Type.BIGINT, 0L, 2L, 5L);
    Expr x = Data.ref(input, 0);
    Expr quotient = new Expr.Call("/", List.of(Expr.of(10), x), Type.BIGINT);
    Expr guard = Expr.predicate("<>", x, Expr.of(0));
    AggregateCall call =
        new AggregateCall("max", List.of(quotient), false, guard, List.of(), Type.BIGINT);
    assertThat(value(new Plan.Aggregate(input, List.of(), List.of(call)))).isEqualTo(5L);
  }

  @Test
  void aPercentileIsAnExactFractionBetweenZeroAndOne() {
    Plan input = Data.numbers(100, 7).fetch();
    Function<Double, Plan> percentile =
        p ->
            Data.aggregate(
                input, "percentile_disc", Type.BIGINT, new Expr.Constant(p, Type.DOUBLE));
    assertThat(value(percentile.apply(0.07))).isEqualTo(6L);
    Data.assertFails(percentile.apply(1.5), Code.INVALID_VALUE, "between 0 and 1, but is 1.5");
  }

  @Test
  void lastValueInOrderNeedsConstantMemory() {
    Plan input = Data.numbers(100_000, 10).fetch();
    AggregateCall last =
        new AggregateCall(
            "last_value", input.refs(), false, null, List.of(SortKey.ascending(0)), Type.BIGINT);
    try (Engine engine = new Engine(20_000)) {
      assertThat(engine.collect(new Plan.Aggregate(input, List.of(), List.of(last))))
          .containsExactly(Rows.row(99_999L));
    }
  }

  private static @Nullable Object value(Plan plan) {
    return Engine.rows(plan).getFirst().getFirst();
  }

  private static void assertAgrees(Plan.Aggregate plan, int seed) {
    List<List<@Nullable Object>> rows = Engine.rows(plan.input());
    List<List<@Nullable Object>> expected = new ArrayList<>();
    for (var group : plan.keys().isEmpty() ? List.of(rows) : Naive.groups(rows, plan.keys())) {
      List<@Nullable Object> row =
          Naive.project(plan.keys(), group.isEmpty() ? List.of() : group.getFirst());
      plan.calls().forEach(call -> row.add(NaiveAggregates.compute(call, group)));
      expected.add(row);
    }
    Naive.assertSameRows(plan, expected, seed);
  }
}
