package dev.tributary.plan;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tributary.testing.ClickHouseServer;
import dev.tributary.testing.InfluxServer;
import dev.tributary.testing.Queries;
import dev.tributary.testing.Tables;
import java.time.Instant;
import java.util.List;
import java.util.Random;
import java.util.stream.Collectors;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** A source groups by quarters of an hour where it cannot compute the key itself. */
class QuarterHoursTest {
  /** New York, Lord Howe, St John's a minute after midnight, Monrovia off -0:44:30, and 1970. */
  private static final List<String> CLOCK_CHANGES =
      List.of(
          "2026-11-01T06:00:00Z",
          "2026-04-04T15:00:00Z",
          "2010-11-07T02:31:00Z",
          "1972-01-07T00:44:30Z",
          "1970-01-01T00:00:00Z");

  private static final List<String> ZONES =
      List.of(
          "America/New_York",
          "Australia/Lord_Howe",
          "America/St_Johns",
          "Africa/Monrovia",
          "Asia/Kathmandu",
          "+05:20");

  private static Queries queries;

  @BeforeAll
  static void load() {
    Random random = new Random(1);
    long hours = 3 * 3_600_000_000_000L;
    long[] times =
        CLOCK_CHANGES.stream()
            .map(change -> Instant.parse(change).getEpochSecond() * 1_000_000_000)
            .flatMapToLong(at -> random.longs(400, at - hours, at + hours))
            .toArray();
    String facts = ClickHouseServer.shared().createDatabase();
    ClickHouseServer.shared()
        .execute(
            """
            CREATE TABLE %s.facts ENGINE = MergeTree ORDER BY () AS
            SELECT if(n %% 97 = 0, NULL, fromUnixTimestamp64Nano(n, 'Asia/Tokyo')) AS time, n %% 13 AS v
            FROM (SELECT arrayJoin(%s) AS n)"""
                .formatted(facts, LongStream.of(times).boxed().toList()));
    String points = InfluxServer.shared().createDatabase();
    InfluxServer.shared()
        .write(
            points,
            LongStream.of(times)
                .mapToObj(time -> "points v=" + time % 13 + "i " + time)
                .collect(Collectors.joining("\n")));
    queries =
        new Queries(List.of(Tables.clickHouse(facts, "facts"), Tables.influxDb(points, "points")));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
          date_trunc('day', time, $)                                                    | true
          date_trunc('hour', tz(time, $))                                               | true
          date_bin_wallclock(INTERVAL '30 minutes', tz(time, $))                        | true
          date_part('hour', tz(time, $)) / 2, v > 5                                     | true
          CAST(tz(time, $) AS DATE), to_char(time, '%a %-Hh %%M')                       | true
          to_char(time AT TIME ZONE $, '%F %H')                                         | true
          to_char(time, '%H %:z', $)                                                    | true
          to_char(time, '%R', $)                                                        | false
          date_trunc('minute', time, $)                                                 | false
          date_part('minute', tz(time, $))                                              | false
          date_bin_wallclock(INTERVAL '20 minutes', tz(time, $))                        | false
          date_bin_wallclock(INTERVAL '1 hour', time, TIMESTAMP '1970-01-01 00:05:00', $) | false
          date_trunc('hour', time + INTERVAL '1 minute', $)                             | false
          date_part('hour', tz(time, $)) + v                                            | false
          """)
  void theGroupsAreTheSameAroundEveryChangeOfTheClocks(String keys, boolean byQuarters) {
    for (String table : List.of("facts", "points")) {
      for (String zone : ZONES) {
        String key = keys.replace("$", "'" + zone + "'");
        String sql =
            "SELECT %1$s, count(*), avg(v), max(time) FROM %2$s GROUP BY %1$s"
                .formatted(key, table);
        assertThat(queries.same(sql).statement().contains("GROUP BY"))
            .as("%s in %s", key, table)
            .isEqualTo(byQuarters && !zone.equals("+05:20"));
      }
    }
  }

  @Test
  void aRowForEachQuarterTravelsAlsoBelowAJoinOrAUnion() {
    String day = "SELECT date_trunc('day', time, 'Europe/Paris'), sum(v) FROM %s GROUP BY 1";
    String recent = "(SELECT time, v FROM %s WHERE time > TIMESTAMP '2026-10-01 00:00:00')";
    String facts = recent.formatted("facts");
    Stream.of(
            facts + " f",
            "(" + facts + " UNION ALL " + recent.formatted("points") + ") u",
            facts + " f JOIN (VALUES (true), (true)) AS b (ok) ON (v < 20) = ok")
        .map(day::formatted)
        .forEach(
            sql -> {
              queries.same(sql);
              assertThat(queries.analysed(sql)).contains("Fetch from facts [rows=24 ");
            });
  }
}
