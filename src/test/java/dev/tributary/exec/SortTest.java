package dev.tributary.exec;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tributary.algebra.Plan;
import dev.tributary.algebra.Plans;
import dev.tributary.algebra.SortKey;
import dev.tributary.batch.QueryException.Code;
import dev.tributary.batch.Type;
import dev.tributary.testing.Rows;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class SortTest {
  @Test
  void sortAndTopNAgreeWithAStableComparisonSort() {
    for (int seed = 0; seed < 300; seed++) {
      Random random = new Random(seed);
      int keys = 1 + random.nextInt(3);
      List<Type> types = Plans.concat(Data.types(random, Data.SCALARS, keys), List.of(Data.PAIR));
      Plan input = Data.random(random, types, seed % 50 == 0 ? 20_000 : 400);
      List<SortKey> order = Data.order(random, IntStream.range(0, keys).boxed().toList());
      List<String> expected =
          Engine.rows(input).stream().sorted(Naive.order(order)).map(Naive::text).toList();
      int offset = random.nextInt(3);
      int fetch = 1 + random.nextInt(random.nextBoolean() ? 5 : 200);

      Plan sort = new Plan.Sort(input, order);
      assertThat(texts(sort)).as("seed %d", seed).isEqualTo(expected);
      assertThat(texts(Data.limit(sort, offset, fetch)))
          .as("seed %d", seed)
          .isEqualTo(expected.stream().skip(offset).limit(fetch).toList());
    }
  }

  @Test
  void topNHoldsLittleEvenWhenEveryRowBeatsTheLast() {
    Plan sort =
        new Plan.Sort(Data.numbers(100_000, 100).fetch(), List.of(new SortKey(0, true, false)));
    try (Engine engine = new Engine(20_000)) {
      assertThat(engine.collect(Data.limit(new Plan.Project(sort, sort.refs()), 0, 2)))
          .containsExactly(Rows.row(99_999L), Rows.row(99_998L));
    }
  }

  @Test
  void longEqualPrefixesDoNotExhaustTheStack() {
    String prefix = "x".repeat(500_000);
    Plan input = Data.column(Type.VARCHAR, prefix + "b", prefix, prefix + "a");
    assertThat(Engine.rows(new Plan.Sort(input, List.of(SortKey.ascending(0)))))
        .extracting(row -> String.valueOf(row.getFirst()).substring(prefix.length()))
        .containsExactly("", "a", "b");
  }

  @Test
  void nestedKeysAreRefused() {
    Plan sort = new Plan.Sort(Data.column(Data.PAIR), List.of(SortKey.ascending(0)));
    Data.assertFails(sort, Code.INVALID_SQL, "STRUCT(a BIGINT, b VARCHAR) have no order");
  }

  private static List<String> texts(Plan plan) {
    return Engine.rows(plan).stream().map(Naive::text).toList();
  }
}
