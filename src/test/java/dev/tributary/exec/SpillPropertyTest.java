package dev.tributary.exec;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tributary.algebra.AggregateCall;
import dev.tributary.algebra.Expr;
import dev.tributary.algebra.Plan;
import dev.tributary.algebra.Plan.Join.Kind;
import dev.tributary.algebra.Plans;
import dev.tributary.algebra.WindowCall;
import dev.tributary.batch.Disk;
import dev.tributary.batch.Type;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Random plans give the same rows when a hundred rows are too many to hold. */
class SpillPropertyTest {
  @TempDir Path directory;
  private int spilled;

  @AfterEach
  void manyCasesSpilled() {
    assertThat(spilled).isGreaterThan(10);
  }

  @Test
  void sortKeepsItsOrderAndItsTies() {
    for (int seed = 0; seed < 40; seed++) {
      Random random = new Random(seed);
      List<Type> types =
          Plans.concat(Data.types(random, Data.SCALARS, 2), Data.types(random, Data.ALL, 2));
      Plan sort = new Plan.Sort(table(random, types, 3000), Data.order(random, List.of(0, 1)));
      Plan plan = seed % 4 == 0 ? Data.limit(sort, 3, 700) : sort;
      assertThat(texts(spilling(plan))).as("seed %d", seed).isEqualTo(texts(Engine.rows(plan)));
    }
  }

  @Test
  void keysOfEveryTypeMeetInOnePartition() {
    for (int seed = 0; seed < 60; seed++) {
      Random random = new Random(seed);
      Plan input = table(random, Data.types(random, Data.ALL, 1 + random.nextInt(3)), 2000);
      assertSame(
          new Plan.Aggregate(input, input.refs(), List.of(AggregateCall.of("count", Type.BIGINT))),
          seed);
    }
  }

  @Test
  void everyAggregateAgrees() {
    for (int seed = 0; seed < 200; seed++) {
      Random random = new Random(seed);
      Plan input = table(random, NaiveAggregates.COLUMNS, 600);
      List<Expr> keys =
          Stream.generate(() -> Data.pick(random, input.refs())).limit(random.nextInt(3)).toList();
      List<AggregateCall> calls =
          Stream.generate(() -> NaiveAggregates.randomCall(random)).limit(3).toList();
      if (calls.stream().anyMatch(AggregateCall::distinct)) {
        calls = calls.stream().filter(call -> !dependsOnOrder(call)).toList();
      }
      assertSame(new Plan.Aggregate(input, keys, calls), seed);
    }
  }

  @Test
  void everyWindowCallAgrees() {
    for (int seed = 0; seed < 400; seed++) {
      Random random = new Random(seed);
      Plan input = table(random, NaiveAggregates.COLUMNS, 300);
      List<Integer> partition = random.ints(random.nextInt(5) / 2, 0, 2).boxed().toList();
      List<Integer> sorted = random.ints(Math.abs(random.nextInt(4) - 1), 1, 5).boxed().toList();
      boolean offsets = sorted.size() == 1 && sorted.getFirst() < 4;
      List<WindowCall> calls =
          Stream.generate(() -> WindowTest.randomCall(random, input, offsets))
              .filter(call -> !call.call().distinct() && !call.call().function().endsWith("_agg"))
              .limit(1 + random.nextInt(2))
              .toList();
      assertSame(new Plan.Window(input, partition, Data.order(random, sorted), calls), seed);
    }
  }

  @ParameterizedTest
  @EnumSource
  void everyJoinAgrees(Kind kind) {
    for (int seed = 0; seed < 30; seed++) {
      Random random = new Random(seed);
      List<Type> types = Data.types(random, Data.SCALARS, 3);
      List<Expr> conjuncts = new ArrayList<>();
      for (int column = 0; column < types.size(); column++) {
        String test = Data.pick(random, List.of("=", "=", "not_distinct", "<", ""));
        if (!test.isEmpty()) {
          conjuncts.add(JoinTest.compare(test, types, column, false));
        }
      }
      assertSame(
          new Plan.Join(
              kind, table(random, types, 60), table(random, types, 1000), Expr.and(conjuncts)),
          seed);
    }
  }

  @Test
  void asofFindsTheSameValues() {
    for (int seed = 0; seed < 60; seed++) {
      Random random = new Random(seed);
      List<Type> types = Data.types(random, Data.SCALARS, 3);
      Expr equal = random.nextBoolean() ? Expr.TRUE : JoinTest.compare("=", types, 1, false);
      Expr match =
          JoinTest.compare(Data.pick(random, List.of("<", "<=", ">", ">=")), types, 0, false);
      Plan join =
          new Plan.AsofJoin(
              random.nextBoolean(),
              table(random, types, 100),
              table(random, types, 1000),
              equal,
              match);
      // Which of several equally near rows is taken is left open.
      assertSame(new Plan.Project(join, join.refs().subList(0, 4)), seed);
    }
  }

  private static boolean dependsOnOrder(AggregateCall call) {
    return call.function().matches(".*_(value|agg)|selector_.*");
  }

  private static Plan table(Random random, List<Type> types, int most) {
    int spread = Data.pick(random, List.of(3, 50, 1000));
    double nulls = Data.pick(random, List.of(0.0, 0.05, 0.3));
    return Data.table(
        types,
        Stream.generate(() -> Data.row(random, types, spread, nulls))
            .limit(random.nextInt(most))
            .toList(),
        Data.pick(random, List.of(7, 65)));
  }

  private void assertSame(Plan plan, int seed) {
    assertThat(texts(spilling(plan)).stream().sorted().toList())
        .as("seed %d: %s", seed, plan)
        .isEqualTo(texts(Engine.rows(plan)).stream().sorted().toList());
  }

  private List<List<@Nullable Object>> spilling(Plan plan) {
    Disk disk = new Disk(directory, Long.MAX_VALUE);
    try (Engine engine = new Engine(Long.MAX_VALUE, 600_000, disk)) {
      // Claims that are never used leave each operator its least room, and the batches plenty.
      for (int i = 0; i < 4; i++) {
        engine.scope.claim().grow(0, engine.scope.room());
      }
      List<List<@Nullable Object>> rows = engine.collect(plan);
      assertThat(disk.usedBytes()).isZero();
      spilled += disk.writtenBytes() > 0 ? 1 : 0;
      return rows;
    }
  }

  private static List<String> texts(List<List<@Nullable Object>> rows) {
    return rows.stream().map(Naive::text).toList();
  }
}
