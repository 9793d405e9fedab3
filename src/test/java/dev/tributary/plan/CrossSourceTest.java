package dev.tributary.plan;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tributary.source.SourceTable;
import dev.tributary.testing.ClickHouseServer;
import dev.tributary.testing.InfluxServer;
import dev.tributary.testing.Queries;
import dev.tributary.testing.Tables;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Each rewrite across sources keeps the rows, and moves few. */
class CrossSourceTest {
  private static final Pattern FETCHED =
      Pattern.compile("Fetch from [^:\\[]*(?:facts|points)[^:\\[]*\\[rows=(\\d+)");
  private static Queries queries;

  /**
   * 20,000 facts and points over 100 keys. Both sides have NULL keys, and the small one has a key
   * twice.
   */
  @BeforeAll
  static void load(@TempDir Path directory) throws IOException {
    ClickHouseServer clickHouse = ClickHouseServer.shared();
    String database = clickHouse.createDatabase();
    clickHouse.execute(
        """
        CREATE TABLE %s.facts ENGINE = MergeTree ORDER BY id AS
        SELECT toInt64(number) AS id, if(number %% 100 = 0, NULL, concat('k', toString(number %% 100))) AS k,
          if(number %% 7 = 0, NULL, toInt64(number %% 13)) AS v, toDateTime64(number, 9, 'UTC') AS time
        FROM numbers(20000)
        """
            .formatted(database));
    Path keys =
        Files.writeString(
            directory.resolve("keys.csv"),
            """
            k,team,weight,since,until
            k1,red,2,1970-01-01T00:01:00,1970-01-01T00:02:00
            k1,blue,3,1970-01-01T00:03:00,1970-01-01T00:04:00
            k2,red,,1970-01-01T00:01:00,1970-01-01T00:05:00
            ,red,5,,
            absent,green,7,,
            """);
    queries =
        new Queries(
            List.of(
                Tables.clickHouse(database, "facts"),
                measurement("points", 20_000),
                measurement("other_points", 500),
                Tables.csv("keys", keys)));
  }

  /** A measurement in a database of its own. */
  private static SourceTable measurement(String name, int points) {
    String database = InfluxServer.shared().createDatabase();
    InfluxServer.shared()
        .write(
            database,
            IntStream.range(0, points)
                .mapToObj(
                    i ->
                        "%s%s v=%di %d000000000"
                            .formatted(name, i % 100 == 0 ? "" : ",k=k" + i % 100, i % 13, i))
                .collect(Collectors.joining("\n")));
    return Tables.influxDb(database, name);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
          SELECT b.v, s.team FROM BIG b JOIN keys s USING (k)                                                  | 400
          SELECT b.v, s.team FROM keys s LEFT JOIN BIG b USING (k)                                             | 400
          SELECT b.v FROM BIG b JOIN keys s ON b.k IS NOT DISTINCT FROM s.k                                    | 600
          SELECT b.v FROM BIG b JOIN keys s USING (k) WHERE team = 'none'                                      | 0
          SELECT v FROM BIG WHERE k IN (SELECT k FROM keys)                                                    | 400
          SELECT team FROM keys s WHERE NOT EXISTS (SELECT * FROM BIG b WHERE b.k = s.k AND v > weight)        | 400
          SELECT team, (SELECT count(*) FROM BIG b WHERE b.k = s.k) FROM keys s                                | 2
          SELECT b.v, s.team FROM BIG b JOIN keys s ON time >= since AND time < until                          | 241
          SELECT team, v FROM keys s ASOF JOIN BIG b ON s.k = b.k AND s.since >= b.time                        | 4
          SELECT v, team FROM BIG b ASOF LEFT JOIN keys s ON b.time >= s.until WHERE b.k = 'k7'                | 200
          SELECT count(*) FROM BIG WHERE v > (SELECT max(weight) FROM keys)                                    | 1
          SELECT team, count(*), count(v), sum(v), avg(v), min(v) FROM BIG JOIN keys USING (k) GROUP BY team   | 2
          SELECT team, sum(v * exp(weight - weight)) FROM BIG JOIN keys USING (k) GROUP BY team                | 2
          SELECT sum(v * weight), sum(weight), avg(weight), max(weight) FROM BIG JOIN keys USING (k)           | 2
          SELECT team, count(*), count(v), sum(v), sum(weight) FROM keys LEFT JOIN BIG USING (k) GROUP BY team | 2
          SELECT team, count(*), count(weight), sum(v) FROM BIG LEFT JOIN keys USING (k) GROUP BY team         | 100
          SELECT team, count(*), sum(coalesce(v, 1)) FROM BIG FULL JOIN keys USING (k) GROUP BY team           | 20000
          SELECT team, count(*), sum(v) FROM BIG FULL JOIN keys USING (k) GROUP BY team                        | 100
          SELECT count(DISTINCT v), count(*) FILTER (WHERE team = 'red') FROM BIG JOIN keys USING (k)          | 28
          SELECT count(*), sum(v) FROM BIG JOIN keys USING (k) WHERE team = 'green'                            | 1
          SELECT k, avg(v) FROM (SELECT k, v FROM BIG UNION ALL SELECT k, weight FROM keys) GROUP BY k         | 100
          SELECT time FROM BIG UNION ALL SELECT since FROM keys ORDER BY 1 DESC NULLS LAST LIMIT 3 OFFSET 2    | 5
          SELECT time, team FROM BIG LEFT JOIN keys USING (k) ORDER BY time DESC LIMIT 3                       | 3
          """)
  void fewRowsTravelAndTheAnswerStays(String pattern, int mostRows) {
    for (String table : List.of("facts", "points")) {
      assertMoves(pattern.replace("BIG", table), mostRows);
    }
  }

  @Test
  void bothLargeSidesOfAJoinAreAggregatedAtTheirSources() {
    assertMoves(
        "SELECT k, count(*), sum(f.v), max(p.v) FROM other_points f JOIN points p USING (k) GROUP BY k",
        200);
  }

  @Test
  void clickHouseIsSentTheSmallSideWhereASplitLeavesAGroupForEachRow() {
    assertMoves("SELECT team, count(DISTINCT id) FROM facts JOIN keys USING (k) GROUP BY team", 2);
  }

  @Test
  void keysThatNearlyFillTheirRangeAreSentAsTheRange() {
    String sql =
        "SELECT id FROM facts JOIN (SELECT to_unixtime(time) - 50 AS n FROM other_points WHERE %s LIMIT 500) p ON id = n";
    assertMoves(sql.formatted("v <> 3"), 1000);
    assertThat(queries.analysed(sql.formatted("v <> 3"))).contains("<= 449").doesNotContain(" IN ");
    assertMoves(sql.formatted("v < 6"), 500);
    assertThat(queries.analysed(sql.formatted("v < 6"))).contains(" IN ");
  }

  @ParameterizedTest
  @CsvSource({"2.5, false", "Infinity, true", "NaN, true"})
  void aSumOfProductsNeedsItsExtremesOnlyIfAFactorIsNotFinite(String factor, boolean extremes) {
    String sql =
        """
        SELECT team, sum(v * rate) FROM facts
        JOIN (SELECT k, team, weight * CAST('%s' AS DOUBLE) AS rate FROM keys) s USING (k) GROUP BY team
        """
            .formatted(factor);
    assertMoves(sql, 2);
    assertThat(queries.analysed(sql).contains("min(")).isEqualTo(extremes);
  }

  @Test
  void anAggregateThatIsSplitAtTwoJoinsIsFinishedOnce() {
    String sql =
        """
        SELECT o.v, s.team, count(*), sum(p.v), avg(p.v), min(s.weight)
        FROM points p JOIN keys s USING (k) LEFT JOIN (VALUES ('red', 1), ('red', 2)) o (team, v) USING (team)
        GROUP BY o.v, s.team
        """;
    assertMoves(sql, 2);
    assertThat(queries.analysed(sql)).containsOnlyOnce("Aggregate:");
  }

  /** DOUBLED is 32 nested projections, whose column has 2^32 terms when it is written out. */
  @ParameterizedTest
  @ValueSource(
      strings = {
        "SELECT count(*) FROM DOUBLED JOIN keys ON y = weight",
        "SELECT team, max(y) FROM DOUBLED JOIN keys USING (k) GROUP BY team",
        "SELECT y, count(*) FROM DOUBLED GROUP BY y",
        "SELECT y FROM DOUBLED WHERE y > 1 ORDER BY y LIMIT 3",
        "SELECT team FROM keys WHERE weight IN (SELECT y FROM DOUBLED)",
        "SELECT team FROM keys s WHERE EXISTS (SELECT 1 FROM DOUBLED WHERE y > s.weight)",
        "SELECT team, (SELECT y FROM DOUBLED WHERE q.k = 'none') FROM keys",
        "SELECT max(y) FROM (SELECT y FROM DOUBLED UNION ALL SELECT weight FROM keys) u",
        "SELECT rank() OVER (ORDER BY y) FROM DOUBLED"
      })
  void nestedProjectionsAreNotWrittenOut(String pattern) {
    for (String table : List.of("facts", "points")) {
      String doubled = "(SELECT k, v * 1e0 AS y FROM " + table + " WHERE k = 'k1') q";
      for (int i = 0; i < 32; i++) {
        doubled = "(SELECT k, y + y AS y FROM " + doubled + ") q";
      }
      queries.same(pattern.replace("DOUBLED", doubled));
    }
  }

  @Test
  void aPartThatOccursTwiceIsFetchedOnce() {
    assertMoves(
        """
        WITH totals AS (SELECT k, sum(v) AS total FROM facts GROUP BY k)
        SELECT k, total FROM totals UNION ALL SELECT team, weight FROM keys UNION ALL SELECT k, total FROM totals
        """,
        100);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          SELECT p.v, o.v FROM points p JOIN RECENT o USING (k)                      | 20003 | 603
          SELECT p.v FROM points p JOIN RECENT o USING (k) WHERE exp(o.v) > 0        | 20003 | 603
          SELECT p.v, o.v FROM (SELECT * FROM points WHERE v = 1 OR v > 11) p JOIN RECENT o USING (k) | 3080 | 3080
          WITH r AS RECENT SELECT v FROM r UNION ALL SELECT weight FROM keys UNION ALL SELECT v FROM r | 6 | 3
          """)
  void aPartThatProvedSmallIsFetchedFirstFromThenOn(String pattern, int atFirst, int later) {
    String recent = "(SELECT k, v FROM other_points WHERE time >= TIMESTAMP '1970-01-01 00:08:17')";
    BoundQuery query = queries.bind(pattern.replace("RECENT", recent), true);
    assertThat(moved(Queries.analysed(query))).isEqualTo(atFirst);
    assertThat(moved(Queries.analysed(query))).isEqualTo(later);
    assertThat(moved(Queries.analysed(query))).isEqualTo(later);
  }

  @ParameterizedTest
  @CsvSource({"LEFT, 0, false", "INNER, 0, false", "INNER, 1000000, true"})
  void aThirdSourceWaitsForTheSecondOnlyIfThatDropsKeys(String kind, int least, boolean waits) {
    String sql =
        """
        SELECT s.k, f.total, p.total FROM (SELECT k FROM keys WHERE team <> 'green') s
        %s JOIN (SELECT k, sum(v) AS total FROM facts GROUP BY k HAVING sum(v) > %s) f ON f.k = s.k
        LEFT JOIN (SELECT k, sum(v) AS total FROM points GROUP BY k) p ON p.k = s.k
        """
            .formatted(kind, least);
    queries.same(sql);
    BoundQuery query = queries.bind(sql, true);
    assertThat(Queries.analysed(query)).contains("held2");
    String later = Queries.analysed(query);
    assertThat(later.contains("held2")).as(later).isEqualTo(waits);
    assertThat(moved(later)).as(later).isEqualTo(waits ? 0 : 4);
  }

  @Test
  void aZoneFollowsItsValueThroughSubqueriesAndGroups() {
    String zoned = "(SELECT tz(time, 'Asia/Kolkata') AS t FROM facts WHERE id = 0)";
    assertThat(queries.same("SELECT date_part('hour', t) FROM " + zoned).value().toString())
        .startsWith("5");
    assertThat(
            queries
                .same("SELECT date_part('hour', max(t)) FROM " + zoned + " GROUP BY t")
                .value()
                .toString())
        .startsWith("5");
  }

  private static void assertMoves(String sql, int mostRows) {
    queries.same(sql);
    String plan = queries.analysed(sql);
    assertThat(moved(plan)).as("%s%n%s", sql, plan).isBetween(Math.min(mostRows / 2, 1), mostRows);
  }

  private static int moved(String plan) {
    return FETCHED
        .matcher(plan)
        .results()
        .mapToInt(match -> Integer.parseInt(match.group(1)))
        .sum();
  }
}
