package dev.tributary.exec;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tributary.algebra.AggregateCall;
import dev.tributary.algebra.Expr;
import dev.tributary.algebra.Plan;
import dev.tributary.algebra.Plan.Join.Kind;
import dev.tributary.algebra.SortKey;
import dev.tributary.algebra.WindowCall;
import dev.tributary.algebra.WindowCall.Bound;
import dev.tributary.algebra.WindowCall.Edge;
import dev.tributary.batch.Batch;
import dev.tributary.batch.Disk;
import dev.tributary.batch.Memory;
import dev.tributary.batch.Scope;
import dev.tributary.batch.Type;
import dev.tributary.exec.rows.Jobs;
import dev.tributary.source.HeldTable;
import dev.tributary.testing.Eventually;
import dev.tributary.testing.Rows;
import io.smallrye.mutiny.Multi;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.Named;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Operators on several workers give what they give on one, and end as cleanly. */
class ParallelTest {
  private static final int ROWS = 150_000;
  private static final List<Type> TYPES = List.of(Type.BIGINT, Type.BIGINT, Type.VARCHAR);
  private static final Expr ID = new Expr.Ref(0, Type.BIGINT);
  private static final Expr KEY = new Expr.Ref(1, Type.BIGINT);
  private static final Expr TEXT = new Expr.Ref(2, Type.VARCHAR);

  /** A unique number; a key that is 5 in most rows and NULL in some; text with many repeats. */
  private static final List<List<@Nullable Object>> VALUES =
      LongStream.range(0, ROWS)
          .map(i -> i * 7919 % ROWS)
          .mapToObj(
              i ->
                  Rows.row(
                      i,
                      i % 31 == 0 ? null : (Object) (i % 3 == 0 ? i / 9 : 5),
                      "some text " + i % 977))
          .toList();

  private static final Engine TABLES = new Engine();
  private static final Plan INPUT = held();

  @TempDir Path directory;

  private static final ExecutorService WORKERS = Executors.newFixedThreadPool(4);

  /** Batches that are ready at once, so that they queue up before the operator. */
  private static Plan held() {
    List<Batch> batches = new ArrayList<>();
    for (int from = 0; from < ROWS; from += 1000) {
      batches.add(Rows.batch(TYPES, VALUES.subList(from, from + 1000), TABLES.scope.arena()));
    }
    return new Plan.Fetch(new HeldTable("input", TYPES, batches).scan());
  }

  @AfterAll
  static void close() {
    WORKERS.close();
    TABLES.close();
  }

  static Stream<Named<Plan>> inOrder() {
    Plan right = Data.limit(INPUT, 0, 3000);
    Expr equal = Expr.predicate("=", ID, KEY.shift(3));
    Expr residual = Expr.and(List.of(equal, Expr.predicate("<", TEXT, TEXT.shift(3))));
    Bound current = new Bound(Edge.CURRENT_ROW, null);
    WindowCall rank =
        new WindowCall(AggregateCall.of("rank", Type.BIGINT), false, true, current, current);
    Plan filter = new Plan.Filter(INPUT, Expr.predicate(">", KEY, Expr.of(5)));
    return Stream.of(
        Named.of("filter and project", new Plan.Project(filter, List.of(TEXT, ID))),
        Named.of(
            "sort",
            new Plan.Sort(INPUT, List.of(new SortKey(1, true, true), SortKey.ascending(2)))),
        Named.of("sort of unique keys", new Plan.Sort(INPUT, List.of(SortKey.ascending(0)))),
        Named.of(
            "window",
            new Plan.Window(INPUT, List.of(2), List.of(SortKey.ascending(1)), List.of(rank))),
        Named.of("full join", new Plan.Join(Kind.FULL, INPUT, right, residual)),
        Named.of("mark join", new Plan.Join(Kind.MARK, INPUT, right, equal)),
        Named.of(
            "ASOF join",
            new Plan.AsofJoin(
                true, INPUT, right, Expr.TRUE, Expr.predicate(">", ID, ID.shift(3)))));
  }

  @ParameterizedTest
  @MethodSource("inOrder")
  void givesTheSameRowsInTheSameOrder(Plan plan) {
    assertThat(parallel(plan, 1 << 30).equals(Engine.rows(plan))).isTrue();
  }

  @ParameterizedTest
  @ValueSource(longs = {1 << 30, 24 << 20})
  void groupsMergeAtTheEndOrWhenMemoryIsShort(long budget) {
    List<AggregateCall> calls =
        List.of(
            AggregateCall.of("count", Type.BIGINT, KEY),
            AggregateCall.of("sum", Type.HUGEINT, ID),
            AggregateCall.of("min", Type.BIGINT, KEY),
            AggregateCall.of("max", Type.VARCHAR, TEXT),
            new AggregateCall(
                "last_value",
                List.of(KEY),
                false,
                null,
                List.of(SortKey.ascending(0)),
                Type.BIGINT));
    for (List<Expr> keys : List.of(List.<Expr>of(), List.of(KEY), List.of(ID))) {
      Plan plan = new Plan.Aggregate(INPUT, keys, calls);
      List<List<@Nullable Object>> expected = Engine.rows(plan);
      List<List<@Nullable Object>> rows = parallel(plan, budget);
      assertThat(rows.size()).isEqualTo(expected.size());
      assertThat(new HashSet<>(rows).containsAll(expected)).isTrue();
    }
  }

  @ParameterizedTest
  @MethodSource("inOrder")
  void leavesNothingWhenCancelled(Plan plan) {
    Plan most = Data.limit(new Plan.Filter(plan, Expr.TRUE), 40_000, 1);
    assertThat(cutShort(most)).hasSize(1);
  }

  @Test
  void aFailureOnAnotherWorkerFailsTheQuery() {
    Expr late = new Expr.Call("-", List.of(ID, Expr.of((ROWS - 2000L) * 7919 % ROWS)), Type.BIGINT);
    Plan plan =
        new Plan.Project(INPUT, List.of(new Expr.Call("/", List.of(ID, late), Type.BIGINT)));
    assertThatThrownBy(() -> cutShort(plan)).hasMessageContaining("by zero");
  }

  @Test
  void rowsDoNotWaitForASourceThatPauses() {
    TappedTable pausing =
        new TappedTable(
            Data.memory(TYPES, VALUES, 1000),
            rows -> rows.onCompletion().switchTo(Multi.createFrom().nothing()));
    Plan plan = Data.limit(new Plan.Filter(pausing.fetch(), Expr.TRUE), ROWS - 1, 1);
    assertThat(cutShort(plan)).containsExactly(VALUES.getLast());
  }

  @Test
  void helpIsAskedForOnlyWithManyRowsAndNeverAwaited() {
    Queue<Runnable> tasks = new ArrayDeque<>();
    try (Memory memory = new Memory(1 << 30, 1 << 30, tasks::add, 4, new Disk(directory, 0));
        Scope scope = memory.open("one thread")) {
      for (int rows : List.of(50, 100)) {
        Jobs jobs = new Jobs(scope);
        List<Integer> done = new ArrayList<>();
        for (int i = 0; i < rows; i++) {
          int number = i;
          jobs.add(
              new Batch(List.of(), 1000),
              _ -> {
                done.add(number);
                return null;
              });
          jobs.next(scope.arena());
        }
        jobs.finish();
        jobs.next(scope.arena());
        assertThat(tasks.isEmpty()).isEqualTo(rows == 50);
        tasks.forEach(Runnable::run);
        assertThat(done).isEqualTo(IntStream.range(0, rows).boxed().toList());
      }
    }
  }

  private List<List<@Nullable Object>> parallel(Plan plan, long budget) {
    return run(plan, budget, _ -> {});
  }

  /** Mutiny drops a batch that crosses a cancellation, and only closing the scope frees that. */
  private List<List<@Nullable Object>> cutShort(Plan plan) {
    return run(plan, 1 << 30, Scope::close);
  }

  private List<List<@Nullable Object>> run(Plan plan, long budget, Consumer<Scope> afterwards) {
    Disk disk = new Disk(directory, Long.MAX_VALUE);
    try (Memory memory = new Memory(budget, budget, WORKERS, 4, disk);
        Scope scope = memory.open("parallel")) {
      try {
        return Rows.collect(new Execution(scope, Observer.NONE).run(plan), scope);
      } finally {
        afterwards.accept(scope);
        Eventually.holds(() -> memory.allocatedBytes() == 0 && disk.usedBytes() == 0);
      }
    }
  }
}
