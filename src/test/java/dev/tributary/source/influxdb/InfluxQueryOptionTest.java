package dev.tributary.source.influxdb;

import static dev.tributary.testing.Rows.row;
import static org.assertj.core.api.Assertions.assertThat;

import dev.tributary.testing.Queries;
import java.math.BigDecimal;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class InfluxQueryOptionTest {
  private static InfluxFixture influx;

  @BeforeAll
  static void write() {
    influx = new InfluxFixture();
    influx.write(
        """
        m,host=a n=2i,ok=true 1700000000000000000
        m,host=b n=3i,ok=false 1700000060000000000
        m,host=a n=1i,ok=true 1700003600000000000
        m,host=c n=4i,ok=true 1700007200001000000
        """);
  }

  @AfterAll
  static void drop() {
    influx.close();
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "SELECT * FROM \"m\"",
        "SELECT * FROM m ; ;\n",
        "SELECT * FROM m -- it's all; (",
        "SELECT * FROM m; /* the /* nested */ end; ) */ -- really",
        "-- first\nSELECT n -- the number\nFROM m",
        "SELECT n, ';--' AS \"a;\"\")\" FROM m WHERE host <> 'it''s /*';",
        "SELECT n FROM m WHERE host <> E'\\';' AND host <> $$;'$$ AND host <> 'a\\';",
        "WITH all_ AS (SELECT * FROM m) SELECT n FROM all_;",
        "SELECT n FROM m WHERE n > 3 UNION ALL SELECT n FROM m WHERE n <= 3 ORDER BY n"
      })
  void workIsPushedOntoAQuery(String query) {
    assertThat(influx.query(query).pushed("SELECT count(*) FROM q WHERE n > 1").value())
        .isEqualTo(3L);
  }

  @Test
  void aGroupedQueryKeepsEveryKeyWhenItIsJoinedAndGroupedAgain() {
    Queries queries = influx.query("SELECT id FROM (VALUES (1), (2), (3)) AS v(id) GROUP BY id");
    String groups =
        "SELECT count(DISTINCT x.id) AS n FROM q x CROSS JOIN q y CROSS JOIN q z GROUP BY y.id, z.id";
    assertThat(queries.run("SELECT sum(n) FROM (" + groups + ") t").value()).hasToString("27");
  }

  @Test
  void aFilterAppliesAfterAnInnerLimit() {
    Queries queries = influx.query("SELECT n, ok FROM m ORDER BY n DESC LIMIT 2;");
    assertThat(queries.same("SELECT n FROM q WHERE ok").column(0)).containsExactly(4L);
    assertThat(queries.same("SELECT n FROM q GROUP BY n HAVING n < 4").column(0))
        .containsExactly(3L);
    assertThat(queries.pushed("SELECT min(n) FROM q").value()).isEqualTo(3L);
    assertThat(queries.pushed("SELECT n FROM q LIMIT 5 OFFSET 1").column(0)).containsExactly(3L);
    assertThat(queries.pushed("SELECT n FROM q ORDER BY n LIMIT 3").column(0))
        .containsExactly(3L, 4L);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "SELECT n, host FROM m ORDER BY n DESC -- newest",
        "SELECT n, host AS offset FROM m order /* ! */ by m.n desc;",
        "SELECT n, host FROM m ORDER BY n DESC LIMIT 9",
        "SELECT max(n) AS n FROM m GROUP BY time ORDER BY 1 DESC"
      })
  void anInnerOrderStillOrdersTheTable(String query) {
    Queries queries = influx.query(query);
    assertThat(queries.run("SELECT * FROM q").column(0)).containsExactly(4L, 3L, 2L, 1L);
    assertThat(queries.run("SELECT n FROM q LIMIT 2").column(0)).containsExactly(4L, 3L);
  }

  @Test
  void boundsThatContradictTheQuerysOwnGiveNoRows() {
    Queries queries = influx.query("SELECT * FROM m WHERE time < '2023-11-15'");
    assertThat(queries.pushed("SELECT count(*) FROM q WHERE time > '2024-01-01'").value())
        .isEqualTo(0L);
  }

  @Test
  void aConditionOnAComputedTimeIsHiddenFromCore() {
    Queries.Result result =
        influx
            .query(
                "SELECT host, date_bin(INTERVAL '1 hour', time) AS hour, avg(n) FROM m GROUP BY host, hour")
            .pushed("SELECT host, \"avg(m.n)\" FROM q WHERE hour > '2023-11-14T23:30:00'");
    assertThat(result.rows()).containsExactly(row("c", 4.0));
    assertThat(result.statement()).endsWith(" IS TRUE)");
  }

  @Test
  void theOtherTypesThatAQueryCanGiveAreReadAndCompared() {
    Queries queries =
        influx.query(
            """
            SELECT arrow_cast(n, 'Int8') AS small, arrow_cast(n, 'Float32') AS single,
              CAST(n AS DECIMAL(5, 2)) AS exact, CAST(time AS DATE) AS day, CAST(time AS TIME) AS clock,
              arrow_cast(time, 'Timestamp(Millisecond, None)') AS coarse, time AT TIME ZONE 'UTC' AS zoned,
              arrow_cast(host, 'LargeUtf8') AS large, time - time AS span, INTERVAL '1 day' AS a_day,
              make_array(n, NULL) AS list, named_struct('n', n) AS pair, NULL AS nothing
            FROM m""");
    long time = 1_700_007_200_001_000_000L;
    assertThat(queries.pushed("SELECT * FROM q WHERE small * 100 = 400").rows())
        .containsExactly(
            row(
                4L,
                4.0,
                new BigDecimal("4.00"),
                19_676L,
                "00:13:20.001",
                time,
                time,
                "c",
                0L,
                86_400_000_000_000L,
                row(4L, null),
                row(4L),
                null));
    assertThat(
            queries.pushed("SELECT large FROM q WHERE coarse >= '2023-11-15T00:13:20.0015'").rows())
        .isEmpty();
    queries.pushed(
        "SELECT clock, date_trunc('day', zoned), exact + 1 FROM q WHERE day < DATE '2023-11-15' AND large = 'a'");
    queries.same("SELECT sum(single), max(span), max(list[1]) FROM q WHERE single > 1.5");
  }
}
