package dev.tributary.plan;

import static dev.tributary.testing.Rows.row;
import static org.assertj.core.api.Assertions.assertThat;

import dev.tributary.batch.Field;
import dev.tributary.batch.Memory;
import dev.tributary.batch.Scope;
import dev.tributary.batch.Type;
import dev.tributary.exec.Observer;
import dev.tributary.source.SourceTable;
import dev.tributary.testing.Eventually;
import dev.tributary.testing.MemoryTable;
import dev.tributary.testing.Queries;
import dev.tributary.testing.Rows;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.ForkJoinPool;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class StagingTest {
  private static final long BUDGET = 32 << 20;

  @Test
  void partsThatEachFitButTogetherDoNotAreStreamed() {
    List<SourceTable> tables =
        IntStream.range(0, 8).mapToObj(StagingTest::fifthOfTheBudget).toList();
    String twice =
        IntStream.range(0, 16)
            .mapToObj(i -> "SELECT s FROM t" + i / 2)
            .collect(Collectors.joining(" UNION ALL "));
    BoundQuery query = new Queries(tables).bind("SELECT count(s) FROM (" + twice + ")", false);
    assertThat(query.fetchedFirst()).hasSize(8);
    try (Memory memory = new Memory(BUDGET, BUDGET, ForkJoinPool.commonPool())) {
      Scope scope = memory.open("test");
      try {
        assertThat(Rows.collect(query.run(scope, Observer.NONE), scope))
            .containsExactly(row(96_000L));
      } finally {
        scope.close();
        Eventually.holds(() -> memory.allocatedBytes() == 0);
      }
    }
  }

  private static SourceTable fifthOfTheBudget(int number) {
    return new MemoryTable(
        List.of("t" + number),
        List.of(new Field("s", Type.VARCHAR)),
        Collections.nCopies(6000, row("x".repeat(1000))),
        30);
  }
}
