package dev.tributary.source.clickhouse;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tributary.source.clickhouse.Sources.Role;
import java.util.List;
import org.junit.jupiter.api.Test;

class ShortcutTest {
  @Test
  void aPercentileThatMeetsNaNLateInALargeSortedResultRunsAgain() {
    String database =
        Fixture.create(
            """
            CREATE TABLE {db}.t ENGINE = MergeTree ORDER BY () AS SELECT toInt64(number) AS k,
              if(number = 299999, nan, toFloat64(cityHash64(number))) AS x FROM numbers(300000)""");
    try (Sources sources = new Sources(Role.READ_ONLY)) {
      List<Object> medians =
          sources
              .queries(database, "t")
              .run("SELECT k, median(x) FROM t GROUP BY k ORDER BY k")
              .column(1);
      assertThat(medians.size()).isEqualTo(300_000);
      assertThat(medians.getLast()).isEqualTo(Double.NaN);
    }
  }
}
