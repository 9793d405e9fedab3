package dev.tributary.exec;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tributary.algebra.Expr;
import dev.tributary.algebra.Plan;
import dev.tributary.algebra.SortKey;
import dev.tributary.batch.Type;
import dev.tributary.testing.Rows;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

class ExecutionTest {
  private final Engine engine = new Engine();

  @AfterEach
  void close() {
    engine.close();
  }

  @Test
  void valuesGivesItsRows() {
    Expr nothing = new Expr.Constant(null, Type.VARCHAR);
    Plan values =
        new Plan.Values(
            List.of(Type.BIGINT, Type.VARCHAR),
            List.of(List.of(Expr.of(1), Expr.of("a")), List.of(Expr.of(2), nothing)));
    assertThat(engine.collect(values)).containsExactly(Rows.row(1L, "a"), Rows.row(2L, null));
    assertThat(engine.collect(new Plan.Values(List.of(), List.of(List.of()))))
        .containsExactly(Rows.row());
  }

  @Test
  void filterDropsNullsLikeSql() {
    Plan input = Data.column(Type.BIGINT, 1L, null, 3L, 4L, 0L);
    Plan filter = new Plan.Filter(input, Expr.predicate(">", Data.ref(input, 0), Expr.of(1)));
    assertThat(engine.collect(filter)).containsExactly(Rows.row(3L), Rows.row(4L));
  }

  @Test
  void nothingStartsBeforeSubscription() {
    TappedTable table = TappedTable.silent();
    assertThat(new Execution(engine.scope, Observer.NONE).run(table.fetch())).isNotNull();
    assertThat(table.subscriptions).hasValue(0);
  }

  @Test
  void limitZeroStartsNothing() {
    TappedTable table = TappedTable.silent();
    assertThat(engine.collect(Data.limit(table.fetch(), 5, 0))).isEmpty();
    assertThat(table.subscriptions).hasValue(0);
  }

  @Test
  void limitStopsItsSourceOnceItHasEnough() {
    TappedTable table = new TappedTable(Data.numbers(1000, 3));
    assertThat(engine.collect(Data.limit(table.fetch(), 4, 3)))
        .containsExactly(Rows.row(4L), Rows.row(5L), Rows.row(6L));
    assertThat(table.running).hasValue(0);
    assertThat(table.batches.get()).isLessThan(6);
  }

  @Test
  void anOffsetAloneGivesTheRest() {
    Plan sorted = new Plan.Sort(Data.numbers(4, 3).fetch(), List.of(new SortKey(0, true, false)));
    Plan rest = new Plan.Limit(sorted, Expr.of(2), new Expr.Constant(null, Type.BIGINT));
    assertThat(engine.collect(rest)).containsExactly(Rows.row(1L), Rows.row(0L));
  }

  @Test
  void unionRunsItsInputsAtOnce() {
    Plan union = new Plan.Union(List.of(TappedTable.silent().fetch(), Data.numbers(2, 2).fetch()));
    assertThat(engine.collect(Data.limit(union, 0, 2))).hasSize(2);
  }

  @Test
  void aWideUnionStartsAnInputOnlyWhenAnotherHasEnded() {
    TappedTable silent = TappedTable.silent();
    engine
        .start(new Plan.Union(Collections.nCopies(300, silent.fetch())), Observer.NONE, 1)
        .cancel();
    assertThat(silent.subscriptions).hasValue(Union.AT_ONCE);
    assertThat(silent.running).hasValue(0);
    assertThat(engine.collect(new Plan.Union(Collections.nCopies(300, Data.numbers(3, 2).fetch()))))
        .hasSize(900);
  }

  @Test
  void theObserverHearsOfEachStepOnce() {
    List<String> events = new ArrayList<>();
    Observer observer =
        new Observer() {
          @Override
          public Step fetching(Plan.Fetch fetch, String source, String text) {
            return recorder(source + ": " + text, events);
          }

          @Override
          public Step running(Plan operator) {
            return recorder(operator.getClass().getSimpleName(), events);
          }
        };
    Plan count = Data.aggregate(new TappedTable(Data.numbers(5, 2)).fetch(), "count", Type.BIGINT);
    engine.start(count, observer, 1);
    engine.work();
    Expr tooMuch = new Expr.Constant(2.0, Type.DOUBLE);
    Plan failing =
        Data.aggregate(Data.numbers(2, 2).fetch(), "percentile_disc", Type.BIGINT, tooMuch);
    engine.start(failing, observer, 1);
    engine.work();
    assertThat(events)
        .containsExactly(
            "memory: scan memory [0], 5 rows, 40 bytes, no failure",
            "Aggregate, 1 rows, 0 bytes, no failure",
            "memory: scan memory [0], 2 rows, 0 bytes, no failure",
            "Aggregate, 0 rows, 0 bytes, failed");
  }

  private static Observer.Step recorder(String name, List<String> events) {
    return new Observer.Step() {
      private long rows;
      private long bytes;

      @Override
      public void rows(int count) {
        rows += count;
      }

      @Override
      public void bytes(long count) {
        bytes += count;
      }

      @Override
      public void ended(@Nullable Throwable failure) {
        String end = failure == null ? "no failure" : "failed";
        events.add("%s, %d rows, %d bytes, %s".formatted(name, rows, bytes, end));
      }
    };
  }
}
