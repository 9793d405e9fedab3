package dev.tributary.exec;

import static dev.tributary.testing.Rows.row;
import static org.assertj.core.api.Assertions.assertThat;

import dev.tributary.algebra.Expr;
import dev.tributary.algebra.Plan;
import dev.tributary.algebra.Plan.GapFill.Fill;
import dev.tributary.batch.QueryException.Code;
import dev.tributary.batch.Type;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.Test;

class GapFillTest {
  private static final List<Type> TYPES =
      List.of(
          Type.TIMESTAMP,
          Type.VARCHAR,
          Type.BIGINT,
          Type.BIGINT,
          Type.VARCHAR,
          Type.DOUBLE,
          Type.BIGINT);
  private static final List<Fill> FILLS =
      List.of(Fill.KEY, Fill.KEY, Fill.NULL, Fill.ZERO, Fill.PREVIOUS, Fill.LINEAR, Fill.LINEAR);

  @Test
  void eachSeriesGetsEveryBinFromItsOwnRows() {
    List<List<@Nullable Object>> rows =
        List.of(
            row(40L, "a", 2L, 2L, null, 4.0, 0L),
            row(20L, null, 9L, null, "z", 9.0, 9L),
            row(10L, "a", 1L, 1L, "x", 1.0, 10L),
            row(20L, "a", 5L, 5L, null, null, null));
    assertThat(Engine.rows(fill(rows, 10, 0L, 50)))
        .containsExactlyInAnyOrder(
            row(0L, "a", null, 0L, null, null, null),
            row(10L, "a", 1L, 1L, "x", 1.0, 10L),
            row(20L, "a", 5L, 5L, "x", 2.0, 7L),
            row(30L, "a", null, 0L, "x", 3.0, 4L),
            row(40L, "a", 2L, 2L, "x", 4.0, 0L),
            row(50L, "a", null, 0L, "x", null, null),
            row(0L, null, null, 0L, null, null, null),
            row(10L, null, null, 0L, null, null, null),
            row(20L, null, 9L, 0L, "z", 9.0, 9L),
            row(30L, null, null, 0L, "z", null, null),
            row(40L, null, null, 0L, "z", null, null),
            row(50L, null, null, 0L, "z", null, null));
  }

  @Test
  void rowsOutsideTheBinsPassThroughAndFillNothing() {
    List<List<@Nullable Object>> rows =
        List.of(
            row(-10L, "a", 1L, 1L, "x", 1.0, 1L),
            row(10L, "a", 2L, 2L, null, 2.0, 2L),
            row(null, "a", 3L, 3L, null, null, 3L));
    List<List<@Nullable Object>> expected = new ArrayList<>(rows);
    assertThat(Engine.rows(fill(rows, 10, null, 0))).isEqualTo(expected);
    expected.add(1, row(0L, "a", null, 0L, null, null, null));
    assertThat(Engine.rows(fill(rows, 10, 0L, 0))).isEqualTo(expected);
  }

  @Test
  void aLongGapIsInterpolatedAcrossBatches() {
    List<List<@Nullable Object>> rows =
        List.of(row(0L, "a", 1L, 1L, "x", 0.0, 0L), row(20_000L, "a", 1L, 1L, "y", 1.0, 40_000L));
    assertThat(Engine.rows(fill(rows, 1, 0L, 20_000)))
        .map(List::getLast)
        .isEqualTo(LongStream.rangeClosed(0, 20_000).map(i -> 2 * i).boxed().toList());
  }

  @Test
  void anAbsurdNumberOfBinsIsRefused() {
    Plan plan = fill(List.of(), 1, Long.MIN_VALUE, Long.MAX_VALUE);
    Data.assertFails(plan, Code.INVALID_VALUE, "more than 10000000 bins");
    Data.assertFails(fill(List.of(), 0, 0L, 1), Code.INVALID_VALUE, "above zero");
  }

  private static Plan fill(
      List<List<@Nullable Object>> rows, long stride, @Nullable Long first, long last) {
    return new Plan.GapFill(
        Data.table(TYPES, rows, 3),
        0,
        new Expr.Constant(stride, Type.INTERVAL),
        new Expr.Constant(first, Type.TIMESTAMP),
        new Expr.Constant(last, Type.TIMESTAMP),
        FILLS);
  }
}
