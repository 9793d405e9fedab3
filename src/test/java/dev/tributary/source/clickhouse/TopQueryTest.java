package dev.tributary.source.clickhouse;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tributary.source.clickhouse.Sources.Role;
import dev.tributary.testing.ClickHouseServer;
import dev.tributary.testing.Queries;
import java.util.List;
import java.util.Random;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class TopQueryTest {
  private static final ClickHouseServer SERVER = ClickHouseServer.shared();
  private static final String BEST = "SELECT id, x FROM t WHERE id >= %s ORDER BY x DESC LIMIT 2";

  @AutoClose private final Sources sources = new Sources(Role.READ_ONLY);
  private final String database =
      Fixture.create(
          "CREATE TABLE {db}.t ENGINE = MergeTree ORDER BY id"
              + " AS SELECT toInt64(number) AS id, 100 - toFloat64(number) AS x FROM numbers(100)");
  private final Queries queries = sources.queries(database, "t");

  @Test
  void aRepeatedFormIsSentWithAThresholdThatHidesNoNewRow() {
    for (int i = 0; i < 3; i++) {
      assertThat(best(0)).containsExactly(0L, 1L);
    }
    SERVER.execute("INSERT INTO " + database + ".t VALUES (100, nan), (101, 99.5)");
    Queries.Result result = queries.pushed(BEST.formatted(0));
    assertThat(result.column(0)).containsExactly(100L, 0L);
    assertThat(result.statement()).doesNotContain("99.0");
    assertThat(thresholdsSent()).containsExactly("", "", "99.0", "99.0");
  }

  @Test
  void aThresholdThatLeavesTooFewRowsIsLoosened() {
    best(0);
    best(0);
    assertThat(best(1)).containsExactly(1L, 2L);
    assertThat(best(0)).containsExactly(0L, 1L);
    assertThat(best(1)).containsExactly(1L, 2L);
    assertThat(best(99)).containsExactly(99L);
    best(0);
    best(0);
    assertThat(thresholdsSent())
        .containsExactly("", "", "99.0", "", "", "98.0", "98.0", "", "", "");
  }

  @Test
  void theBytesInAPlanDoNotTellHowManyRowsPassedAnothersThreshold() {
    best(0);
    best(0);
    List<String> plans =
        Stream.of(1, 1)
            .map(first -> queries.analysed(BEST.formatted(first)).replaceAll("time=\\S+", ""))
            .toList();
    assertThat(thresholdsSent()).containsExactly("", "", "99.0", "", "");
    assertThat(plans.getFirst()).containsPattern("bytes=[1-9]").isEqualTo(plans.getLast());
  }

  @ParameterizedTest
  @CsvSource({"394, 3", "159, 3", "395, 4"})
  void onlyAStatementThatWasNotStoppedRunsAgain(int error, int statements) {
    SERVER.execute(
        """
        CREATE VIEW %1$s.v AS SELECT * FROM %1$s.t WHERE NOT throwIf(id = 100, 'No', toInt32(%2$s))
        SETTINGS allow_custom_error_code_in_throwif = 1"""
            .formatted(database, error));
    try (Sources normal = new Sources(Role.NORMAL)) {
      Queries view = normal.queries(database, "v");
      String sql = "SELECT id, x FROM v ORDER BY x DESC LIMIT 2";
      view.run(sql);
      view.run(sql);
      SERVER.execute("INSERT INTO " + database + ".t VALUES (100, 100)");
      assertThatThrownBy(() -> view.run(sql)).hasMessageEndingWith(" " + error + ")");
      assertThat(thresholdsSent()).hasSize(statements);
    }
  }

  @Test
  void pagingWastesNoAttempt() {
    for (long first = 0; first < 8; first += 2) {
      assertThat(best(first)).containsExactly(first, first + 1);
    }
    assertThat(thresholdsSent()).containsExactly("", "", "", "");
  }

  @Test
  void everyOrderGivesTheEnginesRowsAmongNullsAndNaNs() {
    String awkward =
        Fixture.create(
            """
            CREATE TABLE {db}.a (id Int64, d Float64, n Nullable(Float64), r Float32, INDEX bounds d TYPE minmax)
              ENGINE = MergeTree ORDER BY id SETTINGS index_granularity = 4;
            INSERT INTO {db}.a SELECT number, [nan, inf, -inf, 0, -0., 0.1, -2.5, 7, 1e30][1 + cityHash64(number) % 9] AS d,
              if(number % 11 = 0, NULL, d), d FROM numbers(60)""");
    Queries table = sources.queries(awkward, "a");
    Random random = new Random(1);
    for (String key : List.of("d", "n", "r", "n * 2")) {
      for (String order : List.of("", "DESC", "NULLS FIRST", "DESC NULLS LAST")) {
        String limit = " LIMIT " + (1 + random.nextInt(24)) + " OFFSET " + random.nextInt(3);
        for (int first : List.of(9, 9, random.nextInt(9), 9 + random.nextInt(40))) {
          String sql = "SELECT %s AS k, id FROM a WHERE id >= %s ORDER BY k %s, id" + limit;
          assertThat(table.same(sql.formatted(key, first, order)).whole()).isTrue();
        }
      }
    }
  }

  private List<Object> best(long first) {
    return queries.pushed(BEST.formatted(first)).column(0);
  }

  /** For each statement that the server got, its threshold or nothing. */
  private List<String> thresholdsSent() {
    SERVER.execute("SYSTEM FLUSH LOGS");
    String log =
        "SELECT extract(query, '`x` >= ([0-9.]+)') FROM system.query_log WHERE type = 'QueryStart'"
            + " AND has(databases, '"
            + database
            + "') AND query LIKE '%LIMIT 2' ORDER BY event_time_microseconds FORMAT CSV";
    return SERVER.query(log).lines().map(line -> line.replace("\"", "")).toList();
  }
}
