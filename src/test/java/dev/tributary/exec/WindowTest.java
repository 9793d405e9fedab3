package dev.tributary.exec;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tributary.algebra.AggregateCall;
import dev.tributary.algebra.Expr;
import dev.tributary.algebra.Plan;
import dev.tributary.algebra.SortKey;
import dev.tributary.algebra.WindowCall;
import dev.tributary.algebra.WindowCall.Bound;
import dev.tributary.algebra.WindowCall.Edge;
import dev.tributary.batch.QueryException.Code;
import dev.tributary.batch.Timestamps;
import dev.tributary.batch.Type;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.Test;

class WindowTest {
  private static final Bound UNBOUNDED = new Bound(Edge.UNBOUNDED, null);
  private static final Bound CURRENT = new Bound(Edge.CURRENT_ROW, null);
  private static final AggregateCall COUNT = AggregateCall.of("count", Type.BIGINT);

  @Test
  void everyFunctionAndFrameAgreesWithItsDefinition() {
    for (int seed = 0; seed < 500; seed++) {
      Random random = new Random(seed);
      Plan input = Data.random(random, NaiveAggregates.COLUMNS, seed % 25 == 0 ? 120 : 30);
      List<Integer> partition = random.ints(random.nextInt(3), 0, 4).boxed().toList();
      List<Integer> sorted = random.ints(Math.abs(random.nextInt(4) - 1), 1, 5).boxed().toList();
      boolean offsets = sorted.size() == 1 && sorted.getFirst() < 4;
      List<WindowCall> calls =
          Stream.generate(() -> randomCall(random, input, offsets)).limit(4).toList();
      Plan.Window plan = new Plan.Window(input, partition, Data.order(random, sorted), calls);
      Naive.assertSameRows(plan, NaiveWindow.compute(plan), seed);
    }
  }

  static WindowCall randomCall(Random random, Plan input, boolean rangeOffsets) {
    Expr any = Data.pick(random, input.refs());
    Expr small = Expr.of(1 + random.nextInt(4));
    Expr fallback = new Expr.Constant(Data.value(random, any.type(), 5), any.type());
    String shift = Data.pick(random, List.of("lag", "lead"));
    List<AggregateCall> others =
        List.of(
            AggregateCall.of(
                Data.pick(random, List.of("row_number", "rank", "dense_rank")), Type.BIGINT),
            AggregateCall.of(Data.pick(random, List.of("percent_rank", "cume_dist")), Type.DOUBLE),
            AggregateCall.of("ntile", Type.BIGINT, small),
            AggregateCall.of("nth_value", any.type(), any, small),
            AggregateCall.of(shift, any.type(), any),
            AggregateCall.of(shift, any.type(), any, Data.ref(input, 7), fallback));
    AggregateCall call =
        random.nextInt(3) == 0 ? Data.pick(random, others) : NaiveAggregates.randomCall(random);
    boolean rows = random.nextBoolean();
    return new WindowCall(
        call,
        call.function().matches("lag|lead|.*_value") && random.nextBoolean(),
        rows,
        randomBound(random, rows, rangeOffsets),
        randomBound(random, rows, rangeOffsets));
  }

  private static Bound randomBound(Random random, boolean rows, boolean rangeOffsets) {
    if (random.nextInt(3) == 0 || !(rows || rangeOffsets)) {
      return random.nextBoolean() ? UNBOUNDED : CURRENT;
    }
    Expr offset =
        rows || random.nextBoolean()
            ? Expr.of(Data.pick(random, List.of(0L, 1L, 2L, 5L, 300L, Long.MAX_VALUE)))
            : new Expr.Constant(new BigDecimal("1.125"), Type.decimal(4, 3));
    return new Bound(random.nextBoolean() ? Edge.PRECEDING : Edge.FOLLOWING, offset);
  }

  @Test
  void aSlidingSumForgetsALargeValueCompletely() {
    Plan input = Data.column(Type.DOUBLE, 1e300, 1.0, 2.0, 3.0);
    AggregateCall sum = AggregateCall.of("sum", Type.DOUBLE, Data.ref(input, 0));
    assertThat(values(input, List.of(), sum, true, preceding(1L, Type.BIGINT)))
        .containsExactly(1e300, 1e300, 3.0, 5.0);
  }

  @Test
  void wideFramesSpanBatches() {
    int rows = 100_000;
    Plan input = Data.numbers(rows, 999).fetch();
    AggregateCall min = AggregateCall.of("min", Type.BIGINT, Data.ref(input, 0));
    AggregateCall distinct =
        new AggregateCall("count", input.refs(), true, null, List.of(), Type.BIGINT);
    AggregateCall lowest =
        AggregateCall.of(
            "percentile_disc",
            Type.BIGINT,
            Data.ref(input, 0),
            new Expr.Constant(0.0, Type.DOUBLE));
    assertThat(ascending(input, min, preceding(30_000L, Type.BIGINT)))
        .isEqualTo(LongStream.range(0, rows).map(i -> Math.max(0, i - 30_000)).boxed().toList());
    assertThat(ascending(input, distinct, UNBOUNDED))
        .isEqualTo(LongStream.rangeClosed(1, rows).boxed().toList());
    assertThat(ascending(input, lowest, preceding(2L, Type.BIGINT)))
        .isEqualTo(LongStream.range(0, rows).map(i -> Math.max(0, i - 2)).boxed().toList());
  }

  @Test
  void aRangeOfMonthsFollowsTheCalendarEvenBackwards() {
    Plan input =
        Data.column(
            Type.TIMESTAMP,
            Stream.of("2023-02-28T12:00", "2023-03-15", "2023-03-30T23:00", "2023-03-31T01:00")
                .map(Timestamps::parse)
                .toArray());
    assertThat(ascending(input, COUNT, preceding(1L, Type.MONTHS))).containsExactly(1L, 2L, 2L, 4L);
    assertThat(ascending(input, COUNT, preceding(12_000L, Type.MONTHS)))
        .containsExactly(1L, 2L, 3L, 4L);
  }

  @Test
  void aRangeOverDatesCountsWholeDays() {
    Plan input = Data.column(Type.DATE, 0L, 1L, 2L, 4L);
    Bound dayAndAHalf = preceding(Timestamps.NANOS_PER_DAY * 3 / 2, Type.INTERVAL);
    assertThat(ascending(input, COUNT, dayAndAHalf)).containsExactly(1L, 2L, 2L, 1L);
  }

  @Test
  void badOffsetsAndCountsAreRefused() {
    Plan input = Data.column(Type.BIGINT, 1L);
    List<SortKey> order = List.of(SortKey.ascending(0));
    Data.assertFails(
        window(input, order, COUNT, true, preceding(-1L, Type.BIGINT)),
        Code.INVALID_VALUE,
        "negative");
    Data.assertFails(
        window(input, order, COUNT, false, preceding(1L, Type.MONTHS)), Code.INVALID_SQL, "RANGE");
    AggregateCall noTiles = AggregateCall.of("ntile", Type.BIGINT, Expr.of(0));
    Data.assertFails(window(input, order, noTiles, true, UNBOUNDED), Code.INVALID_VALUE, "ntile");
  }

  private static Bound preceding(Object offset, Type type) {
    return new Bound(Edge.PRECEDING, new Expr.Constant(offset, type));
  }

  private static Plan window(
      Plan input, List<SortKey> order, AggregateCall call, boolean rows, Bound start) {
    return new Plan.Window(
        input, List.of(), order, List.of(new WindowCall(call, false, rows, start, CURRENT)));
  }

  private static List<@Nullable Object> ascending(Plan input, AggregateCall call, Bound start) {
    return values(input, List.of(SortKey.ascending(0)), call, false, start);
  }

  private static List<@Nullable Object> values(
      Plan input, List<SortKey> order, AggregateCall call, boolean rows, Bound start) {
    List<@Nullable Object> values = new ArrayList<>();
    Engine.rows(window(input, order, call, rows, start)).forEach(row -> values.add(row.getLast()));
    return values;
  }
}
