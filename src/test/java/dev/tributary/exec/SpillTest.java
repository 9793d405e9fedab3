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
import dev.tributary.batch.Buffer;
import dev.tributary.batch.Disk;
import dev.tributary.batch.Memory;
import dev.tributary.batch.QueryException;
import dev.tributary.batch.QueryException.Code;
import dev.tributary.batch.Scope;
import dev.tributary.batch.SpillFile;
import dev.tributary.batch.Type;
import dev.tributary.batch.Widths;
import dev.tributary.testing.MemoryTable;
import dev.tributary.testing.Rows;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.LongConsumer;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.Named;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Each operator on ten times its budget, to every kind of ending. */
class SpillTest {
  private static final long BUDGET = 200_000;
  private static final int ROWS = 20_000;
  private static final List<Type> TYPES =
      List.of(Type.BIGINT, Type.BIGINT, Type.BIGINT, Type.VARCHAR);

  /** A number; a key of four rows; a key that is 7 in most rows and NULL in some; unique text. */
  private static final MemoryTable LARGE =
      Data.memory(
          TYPES,
          LongStream.range(0, ROWS)
              .map(i -> i * 7919 % ROWS)
              .mapToObj(
                  i ->
                      Rows.row(
                          i,
                          i / 4,
                          i % 20 == 0 ? null : i % 20 == 1 ? i : (Object) 7L,
                          "%80d".formatted(i)))
              .toList(),
          40);

  private static final Expr ID = new Expr.Ref(0, Type.BIGINT);
  private static final Expr KEY = new Expr.Ref(1, Type.BIGINT);
  private static final Expr SKEWED = new Expr.Ref(2, Type.BIGINT);
  private static final Expr TEXT = new Expr.Ref(3, Type.VARCHAR);
  private static final Bound UNBOUNDED = new Bound(Edge.UNBOUNDED, null);
  private static final Bound CURRENT = new Bound(Edge.CURRENT_ROW, null);
  private static final AggregateCall SUM = AggregateCall.of("sum", Type.HUGEINT, ID);

  @TempDir Path directory;

  static Stream<Named<UnaryOperator<Plan>>> operators() {
    Map<String, UnaryOperator<Plan>> all = new LinkedHashMap<>();
    AggregateCall distinct =
        new AggregateCall("count", List.of(TEXT), true, null, List.of(), Type.BIGINT);
    AggregateCall median =
        AggregateCall.of(
            "percentile_disc", Type.VARCHAR, TEXT, new Expr.Constant(0.5, Type.DOUBLE));
    all.put("sort", SpillTest::sort);
    all.put("large top-N", in -> Data.limit(sort(in), 0, ROWS / 2));
    all.put("many groups", in -> new Plan.Aggregate(in, List.of(TEXT), List.of(SUM)));
    AggregateCall last =
        new AggregateCall(
            "last_value", List.of(TEXT), false, null, List.of(SortKey.ascending(0)), Type.VARCHAR);
    all.put(
        "groups whose value keeps changing",
        in -> new Plan.Aggregate(in, List.of(KEY), List.of(last)));
    all.put("distinct count", in -> new Plan.Aggregate(in, List.of(), List.of(distinct, SUM)));
    all.put(
        "distinct count by skewed key",
        in -> new Plan.Aggregate(in, List.of(SKEWED), List.of(distinct)));
    all.put(
        "percentile by skewed key",
        in -> new Plan.Aggregate(in, List.of(SKEWED), List.of(median, SUM)));
    all.put("window by key", in -> window(in, List.of(1)));
    all.put("window by skewed key", in -> window(in, List.of(2)));
    all.put("window over all rows", in -> window(in, List.of()));
    all.put("gap filling", SpillTest::gapFill);
    for (Kind kind : Kind.values()) {
      all.put(kind + " join", in -> new Plan.Join(kind, LARGE.fetch(), in, equal(SKEWED, KEY)));
      all.put(
          kind + " join with a skewed right side",
          in -> new Plan.Join(kind, few(), in, equal(ID, SKEWED)));
    }
    Expr later = Expr.predicate(">", TEXT, TEXT.shift(TYPES.size()));
    all.put("join without keys", in -> new Plan.Join(Kind.LEFT, few(), in, later));
    all.put("ASOF join", in -> new Plan.AsofJoin(true, LARGE.fetch(), in, equal(KEY, KEY), later));
    all.put("ASOF join without keys", in -> new Plan.AsofJoin(true, few(), in, Expr.TRUE, later));
    all.put(
        "sort of a window of groups of a join",
        in -> {
          Plan join = new Plan.Join(Kind.INNER, LARGE.fetch(), in, equal(ID, ID));
          return sort(window(new Plan.Aggregate(join, in.refs(), List.of()), List.of(1)));
        });
    return all.entrySet().stream().map(entry -> Named.of(entry.getKey(), entry.getValue()));
  }

  @Test
  void theInputIsTenTimesTheBudget() {
    try (Engine engine = new Engine()) {
      AtomicLong bytes = new AtomicLong();
      engine.collect(
          new TappedTable(
                  LARGE,
                  rows -> rows.invoke(b -> bytes.addAndGet(Widths.bytes(b.columns(), 0, b.rows()))))
              .fetch());
      assertThat(bytes.get()).isGreaterThan(10 * BUDGET);
    }
  }

  @ParameterizedTest
  @MethodSource("operators")
  void givesTheSameRowsAsInMemoryAndWritesOnlyOnWorkers(UnaryOperator<Plan> operator) {
    Plan plan = operator.apply(LARGE.fetch());
    try (Engine engine = engine(Long.MAX_VALUE)) {
      List<Boolean> onWorker = new ArrayList<>();
      var result = engine.start(plan, onSpill(_ -> onWorker.add(engine.onWorker)), Long.MAX_VALUE);
      engine.work();
      assertThat(result.getFailure()).isNull();
      assertSameRows(
          plan, result.assertCompleted().getItems().stream().flatMap(List::stream).toList());
      assertThat(onWorker).containsOnly(true);
      assertNothingLeft(engine);
    }
  }

  @ParameterizedTest
  @MethodSource("operators")
  void leavesNothingWhenItsInputFails(UnaryOperator<Plan> operator) {
    QueryException failure = new QueryException(Code.SOURCE_FAILED, "broke off");
    Plan broken = new TappedTable(LARGE, rows -> rows.onCompletion().failWith(failure)).fetch();
    try (Engine engine = engine(Long.MAX_VALUE)) {
      assertThatThrownBy(() -> engine.collect(operator.apply(broken))).isSameAs(failure);
      assertNothingLeft(engine);
    }
  }

  @ParameterizedTest
  @MethodSource("operators")
  void leavesNothingWhenCancelled(UnaryOperator<Plan> operator) {
    // While the input is written, and while the runs are read or written again.
    for (long written : List.of(BUDGET, 15 * BUDGET)) {
      try (Engine engine = engine(Long.MAX_VALUE)) {
        List<Runnable> cancel = new ArrayList<>();
        Observer observer =
            onSpill(
                _ -> {
                  if (engine.memory.disk().writtenBytes() > written) {
                    cancel.forEach(Runnable::run);
                  }
                });
        var result = engine.start(operator.apply(LARGE.fetch()), observer, 1);
        cancel.add(result::cancel);
        engine.work();
        result.cancel();
        engine.work();
        assertNothingLeft(engine);
      }
    }
  }

  @Test
  void closingTheScopeClosesFilesThatHaveNoName() {
    try (Engine engine = engine(Long.MAX_VALUE)) {
      engine.start(sort(LARGE.fetch()), Observer.NONE, 1);
      engine.work();
      assertThat(engine.memory.disk().usedBytes()).isPositive();
      assertThat(directory).isEmptyDirectory();
      engine.scope.close();
      engine.work();
      assertNothingLeft(engine);
    }
  }

  @Test
  void pastTheDiskLimitThatQueryFailsAndTheNextRuns() {
    try (Engine engine = engine(1 << 20)) {
      assertThatThrownBy(() -> engine.collect(sort(LARGE.fetch())))
          .isInstanceOfSatisfying(
              QueryException.class, e -> assertThat(e.code()).isEqualTo(Code.OUT_OF_DISK))
          .hasMessageContaining("1 MiB of disk");
      assertNothingLeft(engine);
      assertThat(engine.collect(sort(Data.limit(LARGE.fetch(), 0, 2000)))).hasSize(2000);
    }
  }

  @Test
  void aRunawayQueryFailsWhileASmallerOneStillHasDisk() {
    try (Engine engine = engine(1 << 20);
        Scope runaway = engine.memory.open("runaway")) {
      SpillFile file = runaway.spillFile(_ -> {});
      Buffer block = runaway.arena().allocateZeroed(1000);
      assertThatThrownBy(() -> Stream.generate(() -> block).forEach(file::append))
          .isInstanceOfSatisfying(
              QueryException.class, e -> assertThat(e.code()).isEqualTo(Code.OUT_OF_DISK));
      long taken = engine.memory.disk().writtenBytes();
      assertThat(taken).isGreaterThan((1 << 20) * 7 / 8);

      var result =
          engine.start(sort(Data.limit(LARGE.fetch(), 0, 800)), Observer.NONE, Long.MAX_VALUE);
      engine.work();
      assertThat(result.assertCompleted().getItems().stream().flatMap(List::stream)).hasSize(800);
      assertThat(engine.memory.disk().writtenBytes()).isGreaterThan(taken);
    }
  }

  @Test
  void aDirectoryThatTakesNoFileFailsTheQueryWithoutItsPath() {
    Disk disk = new Disk(directory.resolve("gone"), Long.MAX_VALUE);
    try (Engine engine = new Engine(Long.MAX_VALUE, BUDGET, disk)) {
      assertThatThrownBy(() -> engine.collect(sort(LARGE.fetch())))
          .hasMessageEndingWith("cannot write a spill file: the spill directory does not exist");
      assertNothingLeft(engine);
    }
  }

  @Test
  void aSmallQueryStaysOffTheDiskWhateverOthersHold() {
    try (Engine engine = new Engine(1 << 24, 1 << 24, new Disk(directory, Long.MAX_VALUE));
        Scope other = engine.memory.open("other")) {
      other.arena().allocate(15 << 20);
      var result = engine.start(window(sort(few()), List.of(1)), Observer.NONE, Long.MAX_VALUE);
      engine.work();
      result.assertCompleted();
      assertThat(engine.memory.disk().writtenBytes()).isZero();
    }
  }

  @Test
  void queriesThatWouldEachFitSpillWhenTheProcessIsShort() {
    List<Plan> plans =
        operators().map(named -> named.getPayload().apply(LARGE.fetch())).limit(12).toList();
    Disk disk = new Disk(directory, Long.MAX_VALUE);
    try (ExecutorService workers = Executors.newFixedThreadPool(3);
        ExecutorService callers = Executors.newFixedThreadPool(4);
        Memory memory = new Memory(4 << 20, 1 << 30, workers, 3, disk)) {
      plans.stream()
          .map(
              plan ->
                  CompletableFuture.runAsync(
                      () -> {
                        try (Scope scope = memory.open("shared")) {
                          assertSameRows(
                              plan,
                              Rows.collect(new Execution(scope, Observer.NONE).run(plan), scope));
                        }
                      },
                      callers))
          .toList()
          .forEach(CompletableFuture::join);
      workers.close();
      assertThat(memory.allocatedBytes()).isZero();
    }
    assertThat(disk.writtenBytes()).isPositive();
    assertThat(disk.usedBytes()).isZero();
  }

  @Test
  void wideRowsComeInBatchesOfBoundedSize() {
    List<List<@Nullable Object>> rows =
        LongStream.range(0, 200)
            .mapToObj(i -> Rows.row(i, i % 2, 7L, i + "x".repeat(50_000)))
            .toList();
    Plan wide = Data.table(TYPES, rows, 10);
    Plan narrow = Data.numbers(200, 200).fetch();
    Plan one = Data.limit(wide, 0, 1);
    for (Plan plan :
        List.of(
            sort(wide),
            window(wide, List.of(1)),
            new Plan.Aggregate(wide, List.of(TEXT), List.of()),
            new Plan.Join(Kind.INNER, narrow, one, Expr.TRUE),
            new Plan.Join(Kind.INNER, one, narrow, Expr.TRUE))) {
      try (Engine engine = new Engine()) {
        var result = engine.start(plan, Observer.NONE, Long.MAX_VALUE);
        engine.work();
        assertThat(result.assertCompleted().getItems())
            .isNotEmpty()
            .allMatch(batch -> batch.size() * 50_000L <= engine.scope.batchBytes());
      }
    }
  }

  private Engine engine(long diskLimit) {
    return new Engine(Long.MAX_VALUE, BUDGET, new Disk(directory, diskLimit));
  }

  private void assertNothingLeft(Engine engine) {
    assertThat(engine.memory.disk().writtenBytes()).isPositive();
    assertThat(engine.memory.disk().usedBytes()).isZero();
    assertThat(engine.allocatedBytes()).isZero();
    assertThat(engine.scope.room()).as("no claim is left").isEqualTo(BUDGET / 2);
    assertThat(directory).isEmptyDirectory();
  }

  private static void assertSameRows(Plan plan, List<List<@Nullable Object>> rows) {
    List<List<@Nullable Object>> expected = Engine.rows(plan);
    if (plan instanceof Plan.Sort || plan instanceof Plan.Limit) {
      assertThat(rows).isEqualTo(expected);
    } else {
      assertThat(counts(rows)).isEqualTo(counts(expected));
    }
  }

  private static Map<List<@Nullable Object>, Long> counts(List<List<@Nullable Object>> rows) {
    return rows.stream().collect(Collectors.groupingBy(row -> row, Collectors.counting()));
  }

  private static Observer onSpill(LongConsumer action) {
    return new Observer() {
      @Override
      public Step running(Plan operator) {
        return new Step() {
          @Override
          public void spilled(long count) {
            action.accept(count);
          }
        };
      }
    };
  }

  private static Plan few() {
    return Data.table(
        TYPES,
        Stream.of(7L, 21L, 22L, null)
            .map(id -> Rows.row(id, 0L, 0L, "%80d".formatted(500)))
            .toList(),
        3);
  }

  private static Expr equal(Expr left, Expr right) {
    return Expr.predicate("=", left, right.shift(TYPES.size()));
  }

  private static Plan sort(Plan in) {
    return new Plan.Sort(in, List.of(new SortKey(2, true, true), SortKey.ascending(3)));
  }

  private static Plan window(Plan in, List<Integer> partition) {
    return new Plan.Window(
        in,
        partition,
        List.of(SortKey.ascending(0)),
        List.of(
            new WindowCall(SUM, false, false, UNBOUNDED, CURRENT),
            new WindowCall(SUM, false, false, UNBOUNDED, UNBOUNDED),
            new WindowCall(SUM, false, true, new Bound(Edge.PRECEDING, Expr.of(5)), CURRENT),
            new WindowCall(
                AggregateCall.of("lead", Type.BIGINT, KEY), false, true, UNBOUNDED, CURRENT),
            new WindowCall(
                AggregateCall.of("rank", Type.BIGINT), false, true, UNBOUNDED, CURRENT)));
  }

  private static Plan gapFill(Plan in) {
    Plan series = new Plan.Project(in, List.of(Expr.of(0), TEXT));
    List<Plan.GapFill.Fill> keys = List.of(Plan.GapFill.Fill.KEY, Plan.GapFill.Fill.KEY);
    return new Plan.GapFill(series, 0, Expr.of(1), Expr.of(0), Expr.of(1), keys);
  }
}
