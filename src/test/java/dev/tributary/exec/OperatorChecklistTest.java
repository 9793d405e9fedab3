package dev.tributary.exec;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tributary.algebra.AggregateCall;
import dev.tributary.algebra.Expr;
import dev.tributary.algebra.Plan;
import dev.tributary.algebra.Plan.GapFill.Fill;
import dev.tributary.algebra.Plan.Join.Kind;
import dev.tributary.algebra.SortKey;
import dev.tributary.algebra.WindowCall;
import dev.tributary.algebra.WindowCall.Bound;
import dev.tributary.algebra.WindowCall.Edge;
import dev.tributary.batch.Batch;
import dev.tributary.batch.Memory;
import dev.tributary.batch.QueryException;
import dev.tributary.batch.QueryException.Code;
import dev.tributary.batch.Scope;
import dev.tributary.batch.Type;
import dev.tributary.testing.MemoryTable;
import dev.tributary.testing.Rows;
import io.smallrye.mutiny.Multi;
import io.smallrye.mutiny.helpers.test.AssertSubscriber;
import java.util.List;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.function.UnaryOperator;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** What every operator owes the stream around it. */
class OperatorChecklistTest {
  private static final int ROWS = 20_000;
  private static final int BATCH_ROWS = 250;
  private static final MemoryTable INPUT = Data.numbers(ROWS, BATCH_ROWS);
  private static final Expr FIRST = new Expr.Ref(0, Type.BIGINT);
  private static final Expr SECOND = new Expr.Ref(1, Type.BIGINT);

  /**
   * An operator over the numbers below {@link #ROWS}, and how many rows it gives for them or none.
   */
  enum Operator {
    FETCH(ROWS, 0, in -> in),
    FILTER(ROWS - 1, 0, in -> new Plan.Filter(in, Expr.predicate(">", FIRST, Expr.of(0)))),
    PROJECT(ROWS, 0, in -> new Plan.Project(in, List.of(Expr.of("x"), FIRST))),
    LIMIT(ROWS - 3, 0, in -> Data.limit(in, 3, ROWS)),
    UNION(2 * ROWS, 0, in -> new Plan.Union(List.of(in, in))),
    SORT(ROWS, 0, Operator::sort),
    TOP_N(9000, 0, in -> Data.limit(sort(in), 0, 9000)),
    AGGREGATE(ROWS, 0, in -> new Plan.Aggregate(in, in.refs(), List.of(count()))),
    WINDOW(ROWS, 0, Operator::window),
    GAP_FILL(2 * ROWS + 1, 0, Operator::gapFill),
    INNER_JOIN(ROWS, 0, in -> join(Kind.INNER, in, INPUT.fetch())),
    LEFT_JOIN(ROWS, 0, in -> join(Kind.LEFT, in, few())),
    RIGHT_JOIN(ROWS, 0, in -> join(Kind.RIGHT, few(), in)),
    FULL_JOIN(ROWS, 3, in -> join(Kind.FULL, in, few())),
    SEMI_JOIN(ROWS, 0, in -> join(Kind.SEMI, INPUT.fetch(), in)),
    ANTI_JOIN(ROWS - 3, 0, in -> join(Kind.ANTI, in, few())),
    MARK_JOIN(ROWS, 0, in -> join(Kind.MARK, in, few())),
    CROSS_JOIN(3 * ROWS, 0, in -> new Plan.Join(Kind.INNER, in, few(), Expr.TRUE)),
    ASOF_JOIN(
        ROWS,
        0,
        in -> new Plan.AsofJoin(false, in, few(), Expr.TRUE, Expr.predicate(">=", FIRST, SECOND)));

    private final int rows;
    private final int rowsOfNone;

    @SuppressWarnings("ImmutableEnumChecker")
    private final UnaryOperator<Plan> over;

    Operator(int rows, int rowsOfNone, UnaryOperator<Plan> over) {
      this.rows = rows;
      this.rowsOfNone = rowsOfNone;
      this.over = over;
    }

    private static Plan few() {
      return Data.numbers(3, 2).fetch();
    }

    private static AggregateCall count() {
      return AggregateCall.of("count", Type.BIGINT);
    }

    private static Plan sort(Plan in) {
      return new Plan.Sort(in, List.of(new SortKey(0, true, false)));
    }

    private static Plan join(Kind kind, Plan left, Plan right) {
      return new Plan.Join(kind, left, right, Expr.predicate("=", FIRST, SECOND));
    }

    private static Plan window(Plan in) {
      Bound start = new Bound(Edge.UNBOUNDED, null);
      WindowCall call =
          new WindowCall(count(), false, true, start, new Bound(Edge.CURRENT_ROW, null));
      return new Plan.Window(in, List.of(), List.of(SortKey.ascending(0)), List.of(call));
    }

    private static Plan gapFill(Plan in) {
      return new Plan.GapFill(in, 0, Expr.of(1), Expr.of(0), Expr.of(2 * ROWS), List.of(Fill.KEY));
    }
  }

  private final Engine engine = new Engine();

  @AfterEach
  void closingTheScopeFreesEverything() {
    engine.scope.close();
    assertThat(engine.allocatedBytes()).isZero();
    engine.close();
  }

  @ParameterizedTest
  @EnumSource
  void givesAllRowsAndFreesItsMemory(Operator operator) {
    assertThat(engine.collect(operator.over.apply(INPUT.fetch()))).hasSize(operator.rows);
  }

  @ParameterizedTest
  @EnumSource
  void completesOnEmptyInput(Operator operator) {
    assertThat(engine.collect(operator.over.apply(Data.numbers(0, 1).fetch())))
        .hasSize(operator.rowsOfNone);
  }

  @ParameterizedTest
  @EnumSource
  void takesBatchesOfNoRows(Operator operator) {
    TappedTable table =
        new TappedTable(
            INPUT,
            rows ->
                rows.onItem()
                    .transformToIterable(
                        batch -> List.of(new Batch(List.of(batch.column(0).head(0)), 0), batch)));
    assertThat(
            engine.collect(
                Data.aggregate(operator.over.apply(table.fetch()), "count", Type.BIGINT)))
        .isEqualTo(
            engine.collect(
                Data.aggregate(operator.over.apply(INPUT.fetch()), "count", Type.BIGINT)));
  }

  @ParameterizedTest
  @EnumSource
  void passesOnAFailureOfItsInput(Operator operator) {
    QueryException failure = new QueryException(Code.SOURCE_FAILED, "broke off");
    TappedTable table = new TappedTable(INPUT, rows -> rows.onCompletion().failWith(failure));
    assertThatThrownBy(() -> engine.collect(operator.over.apply(table.fetch()))).isSameAs(failure);
    assertStopped(table);
  }

  @ParameterizedTest
  @EnumSource
  void givesOnlyWhatIsRequested(Operator operator) {
    TappedTable table = new TappedTable(INPUT);
    var result = engine.start(operator.over.apply(table.fetch()), Observer.NONE, 0);
    engine.work();
    result.assertHasNotReceivedAnyItem();
    result.request(1);
    engine.work();
    assertThat(result.assertNotTerminated().getItems()).hasSize(1);
    boolean readsAllFirst =
        operator.name().matches("SORT|TOP_N|AGGREGATE|WINDOW|GAP_FILL|(RIGHT|SEMI)_JOIN");
    assertThat(table.batches.get()).isLessThanOrEqualTo(readsAllFirst ? ROWS / BATCH_ROWS : 8);
    result.request(Long.MAX_VALUE);
    engine.work();
    assertThat(result.assertCompleted().getItems().stream().mapToInt(List::size).sum())
        .isEqualTo(operator.rows);
  }

  @ParameterizedTest
  @EnumSource
  void cancellationStopsItsInput(Operator operator) {
    TappedTable table =
        new TappedTable(INPUT, rows -> rows.onCompletion().switchTo(Multi.createFrom().nothing()));
    var result = engine.start(operator.over.apply(table.fetch()), Observer.NONE, 1);
    engine.work();
    assertThat(table.running.get()).isPositive();
    result.cancel();
    engine.work();
    assertStopped(table);
  }

  @ParameterizedTest
  @EnumSource
  void failsOnceItsScopeIsClosed(Operator operator) {
    AssertSubscriber<Integer> result =
        new Execution(engine.scope, Observer.NONE)
            .run(operator.over.apply(INPUT.fetch()))
            .map(Batch::rows)
            .subscribe()
            .withSubscriber(AssertSubscriber.create(0));
    engine.work();
    engine.scope.close();
    result.request(Long.MAX_VALUE);
    engine.work();
    result.assertFailedWith(QueryException.class, "cancelled");
  }

  @ParameterizedTest
  @EnumSource
  void givesAllRowsOnRealThreads(Operator operator) {
    try (ExecutorService workers = Executors.newFixedThreadPool(3);
        Memory memory = new Memory(1 << 30, 1 << 30, workers);
        Scope scope = memory.open("threads")) {
      Multi<Batch> rows =
          new Execution(scope, Observer.NONE).run(operator.over.apply(INPUT.fetch()));
      assertThat(Rows.collect(rows, scope)).hasSize(operator.rows);
    }
  }

  @ParameterizedTest
  @EnumSource(names = {"SORT", "AGGREGATE", "WINDOW", "GAP_FILL", "RIGHT_JOIN", "SEMI_JOIN"})
  void stateCountsAgainstTheBudget(Operator operator) {
    try (Engine small = new Engine(100_000)) {
      assertThatThrownBy(() -> small.collect(operator.over.apply(INPUT.fetch())))
          .isInstanceOfSatisfying(
              QueryException.class, e -> assertThat(e.code()).isEqualTo(Code.OUT_OF_MEMORY));
      assertThat(small.allocatedBytes()).isZero();
    }
  }

  private void assertStopped(TappedTable table) {
    assertThat(table.running.get()).isZero();
    assertThat(engine.allocatedBytes()).isZero();
  }
}
