package dev.tributary.source.influxdb;

import static dev.tributary.testing.Rows.row;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tributary.batch.QueryException;
import dev.tributary.testing.Queries;
import java.math.BigDecimal;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class InfluxPushdownTest {
  private static InfluxFixture influx;
  private static Queries queries;

  @BeforeAll
  static void write() {
    influx = new InfluxFixture();
    influx.write(
        """
        m,host=a,zone=x id=1i,f=-0.0,n=7i,big=9223372036854775807i,u=18446744073709551615u,ok=true,s="it's" -1500000001
        m,host=a,zone=y id=2i,f=0.0,n=-7i,big=9223372036854775807i,u=0u,ok=false,s="a\\\\b_%" 0
        m,host=B id=3i,f=2.5,n=0i,big=-9223372036854775808i,u=18446744073709551615u,s="" 1700000000123456789
        m,host=日本,zone=x id=4i,f=-2.5,n=3i,ok=true,s="Straße 😀 ǅ" 1700003600000000000
        m,zone=y id=5i,f=1.7976931348623157e308,u=5u,s="line
        two" 1709251199999999999
        m,host=c id=6i 1709251200000000000
        d,host=a load=1.5,k=7i,z=0.0 0
        d,host=a load=2.5,k=3i 1700003600000000000
        d,host=e load=4.0,z=2.5 1700000000123456789
        d load=8.0,k=0i 5
        odd.Name,Tag\\ "x=v c0=1i,t0=2i,select=3i 1
        """);
    queries = influx.measurements("m", "d");
  }

  @AfterAll
  static void drop() {
    influx.close();
  }

  @Test
  void aStatementPastTheServersMessageLimitStaysHere() {
    String sql = "SELECT id FROM m WHERE host <> {host}";
    assertThat(queries.with(Map.of("host", "x".repeat(4 << 20))).notPushed(sql).rows()).hasSize(5);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "host = 'a'",
        "host <> 'a'",
        "host > 'B'",
        "host = zone",
        "host = s",
        "host IS NULL",
        "'a' < host",
        "host IS NOT DISTINCT FROM zone",
        "host IS DISTINCT FROM 'a'",
        "s = 'it''s'",
        "s = 'a\\b_%'",
        "host IN ('a', '日本', 'q', 'r')",
        "host NOT IN ('a', 'q', 'r', 's')",
        "n IN (7, NULL, 1, 2)",
        "host = 'a' OR host = 'c'",
        "(host = 'a' AND zone = 'x') OR (host = 'B' AND n = 0)",
        "ok",
        "NOT ok",
        "ok IS NULL",
        "ok = false",
        "ok OR n > 0",
        "ok < true",
        "f = 0",
        "f = -0.0",
        "f < 0",
        "f <= 0",
        "f >= 0",
        "f <> 0",
        "f > 2.4",
        "f IN (0, 2.5, 7, 8)",
        "f = -f",
        "f / f > 1",
        "f / f = f / f",
        "f / 0 < 0",
        "f * f > 1e308",
        "f = n",
        "n > 2.5",
        "n = 3.0",
        "n = 2.5",
        "n / 2 = -3",
        "n % 2 = -1",
        "n - -3 > 0",
        "n BETWEEN -7 AND 0",
        "big = 9223372036854775807",
        "big = -9223372036854775808",
        "big < 9223372036854775808",
        "u > 9223372036854775807",
        "u > -1",
        "u = 18446744073709551615",
        "u > n",
        "u IN (0, 5, -1, 9)",
        "s LIKE '%'",
        "s LIKE ''",
        "s LIKE 'line_two'",
        "s LIKE '%''%'",
        "s LIKE 'Stra_e _ _'",
        "host LIKE 'a'",
        "host NOT LIKE '_'",
        "host ILIKE 'b%'",
        "s ILIKE '%STRA_E%'",
        "starts_with(s, 'it')",
        "ends_with(host, '本')",
        "time = '2023-11-14T22:13:20.123456789Z'",
        "time > '2023-11-14T22:13:20.123456789'",
        "time >= '2023-11-15T00:13:20+01:00'",
        "time <> '1970-01-01'",
        "time < now() - INTERVAL '1 day'",
        "time < '1970-01-01' OR time > '2024-01-01'",
        "time IN ('1970-01-01', '2024-03-01')",
        "time > '2024-01-01' AND time < '2023-01-01'",
        "date_part('hour', time) = 23",
        "CAST(time AS DATE) = DATE '1969-12-31'",
        "time + INTERVAL '1 hour' > '2024-03-01'"
      })
  void conditionsArePushedAndGiveTheSameAnswers(String condition) {
    queries.pushed("SELECT id FROM m WHERE " + condition);
    queries.same("SELECT id FROM m WHERE NOT (" + condition + ")");
    queries.pushed("SELECT id, " + condition + " FROM m");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "n + 1",
        "n * n - id",
        "-n",
        "abs(n)",
        "n / 2",
        "n % 4",
        "f + n",
        "f / n",
        "f % 2",
        "-f",
        "n * 1.5",
        "n + 0.25",
        "n / 2.0",
        "f * 0.1",
        "u + 1",
        "u - big",
        "-u",
        "big * 1.5",
        "CAST(big * 0.001 AS DOUBLE)",
        "CAST(u AS DOUBLE)",
        "CAST(n AS VARCHAR)",
        "CAST(ok AS VARCHAR)",
        "CAST(ok AS BIGINT)",
        "CAST(n AS DECIMAL(10, 2))",
        "abs(f)",
        "floor(f)",
        "ceil(f)",
        "round(f)",
        "round(f / 3, 2)",
        "round(f, 2)",
        "isnan(f / f)",
        "iszero(f)",
        "nanvl(f / f, 3)",
        "host || s",
        "concat(host, '-', zone)",
        "lower(s)",
        "upper(s)",
        "upper(host)",
        "length(s)",
        "octet_length(host)",
        "replace(s, 'a', host)",
        "split_part(s, ' ', 2)",
        "left(s, 5)",
        "right(s, 3)",
        "substr(s, 5)",
        "substr(s, 2, 7)",
        "substr(host, 9, 0)",
        "coalesce(host, zone, 'none')",
        "coalesce(u, 1)",
        "coalesce(f, n)",
        "CASE WHEN ok THEN host END",
        "CASE WHEN n <> 0 THEN 21 / n ELSE -1 END",
        "CASE host WHEN 'a' THEN 1.5 WHEN 'B' THEN 2 END",
        "CASE WHEN ok THEN time END",
        "date_bin(INTERVAL '1 second', time)",
        "date_bin(INTERVAL '7 days', time)",
        "date_bin(INTERVAL '90 minutes', time, TIMESTAMP '2031-01-01 00:10:00')",
        "date_bin(INTERVAL '3 months', time)",
        "date_trunc('millisecond', time)",
        "date_trunc('hour', time)",
        "date_trunc('day', time)",
        "date_trunc('week', time)",
        "date_trunc('month', time)",
        "date_trunc('year', time)",
        "CAST(time AS DATE)",
        "time - INTERVAL '36 hours'",
        "date_part('dow', time)",
        "date_part('week', time)",
        "date_part('doy', time)",
        "date_part('minute', time)",
        "EXTRACT(year FROM time)"
      })
  void valuesArePushedAndGiveTheSameAnswers(String value) {
    queries.pushed("SELECT id, " + value + " FROM m");
    queries.same("SELECT " + value + " AS v, ok, count(*) FROM m GROUP BY 1, 2 ORDER BY 1, 2");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "count(*)",
        "count(host)",
        "count(DISTINCT host)",
        "count(DISTINCT f)",
        "count(DISTINCT f / f)",
        "count(DISTINCT u), count(*)",
        "sum(big)",
        "sum(u)",
        "sum(u + 1)",
        "sum(n * 1.5)",
        "sum(f)",
        "avg(n)",
        "avg(u)",
        "avg(n * 1.5)",
        "sum(n), sum(CAST(n AS DOUBLE))",
        "min(host), max(host)",
        "min(s), max(s)",
        "min(time), max(time)",
        "min(u), max(u)",
        "min(ok), max(ok)",
        "min(f), max(f)",
        "min(f / 0), max(f / 0)",
        "min(abs(f + 9) / 0), max(-abs(f + 9) / 0)",
        "bool_and(ok), bool_or(ok)",
        "stddev(n), var_pop(n), var_samp(n), stddev_pop(n)",
        "median(n)",
        "count(*) FILTER (WHERE ok), sum(n) FILTER (WHERE n > 0), count(DISTINCT host) FILTER (WHERE NOT ok)",
        "selector_first(f, time)['value'], selector_last(host, time)['time']",
        "selector_max(big, time), selector_min(f, time)",
        "selector_last(s, time) FILTER (WHERE ok)"
      })
  void aggregatesArePushedAndGiveTheSameAnswers(String calls) {
    queries.pushed("SELECT " + calls + " FROM m");
    queries.pushed("SELECT host, " + calls + " FROM m GROUP BY host");
    queries.pushed("SELECT " + calls + " FROM m WHERE id > 99");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "SELECT * FROM m ORDER BY time DESC LIMIT 2",
        "SELECT id FROM m ORDER BY host DESC, id LIMIT 4 OFFSET 1",
        "SELECT id FROM m ORDER BY f DESC NULLS LAST, id",
        "SELECT id FROM m ORDER BY f, id DESC",
        "SELECT id FROM m ORDER BY f / f, u, id",
        "SELECT host FROM m GROUP BY host ORDER BY count(*) DESC, host",
        "SELECT max(n) FROM m GROUP BY host HAVING count(*) < 3 AND host > 'A' ORDER BY host LIMIT 3",
        "SELECT host, host, count(*) FROM m GROUP BY host, host",
        "SELECT DISTINCT zone, ok FROM m",
        "SELECT max(c) FROM (SELECT count(*) AS c FROM m GROUP BY host) AS g",
        "SELECT 1 FROM m",
        "SELECT floor(f / 10) * 10, date_bin(INTERVAL '1 day', time), count(*) FROM m GROUP BY 1, 2 ORDER BY 1, 2",
        "SELECT m.id, d.load FROM m JOIN d ON m.host = d.host AND m.n > d.k",
        "SELECT m.id, d.load FROM m JOIN d ON m.f = d.z",
        "SELECT m.id, d.load, d.time IS NULL FROM m LEFT JOIN d ON m.time = d.time AND d.load > 2",
        "SELECT m.id, d.load FROM m FULL JOIN d ON m.host = d.host",
        "SELECT d.host, sum(m.n) FROM m RIGHT JOIN d ON m.n = d.k GROUP BY d.host",
        "SELECT id FROM m WHERE host IN (SELECT host FROM d)",
        "SELECT id FROM m WHERE NOT EXISTS (SELECT 1 FROM d WHERE d.k = m.n)",
        "SELECT m.id FROM m JOIN d ON m.time = d.time WHERE m.time > '2024-01-01' AND d.time < '2023-01-01'"
      })
  void wholeQueriesArePushed(String sql) {
    queries.pushed(sql);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "SELECT id FROM m WHERE host ILIKE 'b'",
        "SELECT sum(f * (f + 1)), sum(f * f + 1) FROM m WHERE id < 5",
        "SELECT id FROM m WHERE s LIKE 'a\\\\b\\_\\%'",
        "SELECT id FROM m WHERE n NOT IN (SELECT k FROM d)",
        "SELECT id FROM m WHERE host NOT IN ('a', 'q', 'r', 's') OR host NOT IN ('t', 'u', 'v', 'w')",
        "SELECT id, host IN ('a', 'q', 'r', 's') AND host IN ('t', 'u', 'v', 'w') FROM m",
        "SELECT id, (host = 'a' OR host = 'c') AND (host = 'q' OR host = 'r') FROM m",
        "SELECT id, NOT (host IN ('a', 'q', 'r', 's') OR host NOT IN ('a', 'q')) FROM m",
        "SELECT id FROM m WHERE host IN ('a', 'B', 'c', 'q') AND host NOT IN ('a', NULL, 'r', 's')",
        "SELECT id FROM (SELECT id, ok FROM m ORDER BY id LIMIT 3) AS top WHERE ok",
        "SELECT id, big % -1, CAST(u AS DECIMAL(25, 0)), CAST(n * 1.5 AS DECIMAL(5, 1)) FROM m",
        "SELECT id, date_bin(INTERVAL '2 months', time), date_part('second', time) FROM m",
        "SELECT id, CASE WHEN n <> 0 THEN 7 / n > 1 ELSE ok END FROM m",
        "SELECT id FROM m ORDER BY id LIMIT 9223372036854775807 OFFSET 2",
        "SELECT count(*) FROM (SELECT host FROM m UNION ALL SELECT host FROM d) AS both_",
        "SELECT m.id, d.load FROM m JOIN d ON m.host IS NOT DISTINCT FROM d.host",
        "SELECT n+1+id+n+id+n+id+n+id+n+id+n+id+n+id+n+id+n+id+n+id+n+id+n+id+n+id FROM m"
      })
  void whatDataFusionGetsWrongGivesTheSameAnswers(String sql) {
    queries.same(sql);
  }

  @Test
  void eachTypeArrivesWholeAtItsExtremes() {
    assertThat(
            queries
                .pushed(
                    "SELECT time, host, f, big, u, ok, s FROM m WHERE id IN (1, 3, 6) ORDER BY id")
                .rows())
        .containsExactly(
            row(
                -1_500_000_001L,
                "a",
                -0.0,
                Long.MAX_VALUE,
                new BigDecimal("18446744073709551615"),
                true,
                "it's"),
            row(
                1_700_000_000_123_456_789L,
                "B",
                2.5,
                Long.MIN_VALUE,
                new BigDecimal("18446744073709551615"),
                null,
                ""),
            row(1_709_251_200_000_000_000L, "c", null, null, null, null, null));
  }

  @Test
  void sumsOfIntegersDoNotWrap() {
    assertThat(queries.pushed("SELECT sum(big) FROM m WHERE host = 'a'").value())
        .isEqualTo(new BigDecimal("18446744073709551614"));
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "big + 1",
        "big - 1",
        "big * 2",
        "-big",
        "abs(big)",
        "big / -1",
        "1 / n",
        "CAST(u AS BIGINT)",
        "CAST(big AS DECIMAL(5, 1))"
      })
  void aValueThatCannotBeComputedIsAnError(String value) {
    assertThatThrownBy(() -> queries.run("SELECT " + value + " FROM m"))
        .hasMessageContaining("InfluxDB")
        .isInstanceOfSatisfying(
            QueryException.class,
            e -> assertThat(e.code()).isEqualTo(QueryException.Code.INVALID_VALUE));
  }

  @Test
  void boundsOnTimeAreMergedIntoThePlainForm() {
    String where =
        "time > '2020-01-01' AND '2023-01-01' <= time AND time <= '2024-01-01' AND time < now()";
    assertThat(queries.pushed("SELECT id FROM m WHERE " + where).statement())
        .endsWith(
            "WHERE (t0.\"time\" >= TIMESTAMP '2023-01-01T00:00:00')"
                + " AND (t0.\"time\" < TIMESTAMP '2024-01-01T00:00:00.000000001')");
  }

  @Test
  void anyOtherConditionOnTimeIsHiddenFromCoreAndStillBoundsTheScan() {
    assertThat(
            queries
                .pushed("SELECT id FROM m WHERE time IN ('1970-01-01', '2024-03-01')")
                .statement())
        .contains("WHERE (t0.\"time\" >= TIMESTAMP '1970-01-01T00:00:00') AND (t0.\"time\" < ")
        .endsWith(" IS TRUE)");
  }

  @Test
  void tagsAreComparedAsTheyAreStored() {
    assertThat(
            queries
                .with(Map.of("host", "a' OR 'x'='x"))
                .pushed("SELECT id FROM m WHERE host = {host}"))
        .satisfies(result -> assertThat(result.rows()).isEmpty())
        .satisfies(
            result ->
                assertThat(result.statement()).endsWith("(t0.\"host\" = 'a'' OR ''x''=''x')"));
  }

  @Test
  void anyTextSurvivesTheJourney() {
    String text = "\0\n\t\"'\\ $1 /* -- 😀\\";
    assertThat(
            queries
                .with(Map.of("text", text))
                .pushed("SELECT host || {text} FROM m WHERE id = 1")
                .value())
        .isEqualTo("a" + text);
  }

  @Test
  void awkwardNamesAreQuoted() {
    Queries odd =
        new Queries(
            List.of(
                InfluxFixture.table(
                    influx.source("odd", influx.server.url(), "table", "odd.Name"))));
    assertThat(
            odd.pushed("SELECT \"Tag \"\"x\", t0 + 1 AS c0, \"select\" FROM odd WHERE c0 = 1")
                .rows())
        .containsExactly(row("v", 3L, 3L));
  }
}
