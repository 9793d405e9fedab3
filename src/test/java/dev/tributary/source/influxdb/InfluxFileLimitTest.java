package dev.tributary.source.influxdb;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tributary.testing.InfluxServer;
import dev.tributary.testing.Queries;
import java.time.Instant;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Ten days of points up to now, in 1,440 files, beside a copy on which there is no limit. */
class InfluxFileLimitTest {
  private static final int POINTS = 2880;
  private static InfluxFixture limited;
  private static InfluxFixture unlimited;

  @BeforeAll
  static void write() {
    InfluxServer.shared().assumeStandIn();
    limited = new InfluxFixture();
    unlimited = new InfluxFixture();
    long now = Instant.now().getEpochSecond();
    for (InfluxFixture influx : List.of(limited, unlimited)) {
      influx.server.generate(
          influx.database,
          "m",
          POINTS,
          List.of("host"),
          "'h' || (n % 3) AS host, n, CASE WHEN n < 9 THEN n * 0.5 END AS f, to_timestamp_seconds("
              + now
              + " - n * 300) AS time");
      influx.write(
          "hosts,host=h1 owner=\"ann\" 1\nm,host=old n=-1i -9000000000000000000\nm,host=new n=-2i 9000000000000000000");
    }
    unlimited.server.limitFiles(unlimited.database, 100_000);
  }

  @AfterAll
  static void drop() {
    if (limited != null) {
      limited.close();
      unlimited.close();
    }
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "SELECT * FROM m ORDER BY time",
        "SELECT n FROM m WHERE host = 'h1' ORDER BY time DESC LIMIT 700 OFFSET 200",
        "SELECT n + 1 FROM m ORDER BY host, n DESC LIMIT 5 OFFSET 2",
        "SELECT count(*) FROM (SELECT n FROM m LIMIT 2000) AS some_",
        "SELECT count(*), count(f), sum(n), min(time), max(host), avg(n), avg(f) FROM m",
        "SELECT date_trunc('day', time) AS day, avg(f), count(*) FILTER (WHERE n > 9) FROM m GROUP BY 1 HAVING count(*) > 1 ORDER BY 1",
        "SELECT host, count(DISTINCT n % 7), median(n) FROM m WHERE time > '2020-01-01' GROUP BY host ORDER BY host",
        "SELECT owner, sum(n) FROM m JOIN hosts ON m.host = hosts.host GROUP BY owner"
      })
  void aRefusedQueryGivesItsAnswerInParts(String sql) {
    int before = limited.reads().size();
    assertThat(limited.measurements("m", "hosts").run(sql).rows())
        .isNotEmpty()
        .isEqualTo(unlimited.measurements("m", "hosts").run(sql).rows());
    assertThat(limited.reads().get(before).state()).isEqualTo("failed");
  }

  @Test
  void aggregatesStayAtTheServer() {
    int before = limited.reads().size();
    assertThat(limited.measurements("m").run("SELECT count(*) FROM m").value())
        .isEqualTo(POINTS + 2L);
    assertThat(limited.reads().stream().skip(before))
        .hasSizeLessThan(20)
        .allMatch(read -> read.rows() <= 1);
  }

  @Test
  void theNewestRowsComeFromTheNewestParts() {
    assertThat(
            limited.measurements("m").run("SELECT n FROM m ORDER BY time DESC LIMIT 3").column(0))
        .containsExactly(-2L, 0L, 1L);
    assertThat(limited.reads().getLast().sql()).contains(" DESC NULLS FIRST LIMIT 3");
  }

  @Test
  void aQueryThatPassesTimeOnIsSplitToo() {
    assertThat(
            limited
                .query("SELECT time, n FROM m WHERE n >= 0")
                .run("SELECT count(*) FROM q")
                .value())
        .isEqualTo((long) POINTS);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "SELECT avg(n) AS n FROM m",
        "SELECT * FROM m LIMIT 5",
        "SELECT * FROM m ORDER BY n"
      })
  void whatCannotBeSplitNamesTheLimitAndTheRemedy(String query) {
    Queries queries = limited.query(query);
    assertThatThrownBy(() -> queries.run("SELECT n FROM q"))
        .hasMessageContainingAll("Source 'q'", "file limit of 432", "--query-file-limit");
  }

  @Test
  void halvesCoverTheirRangeAndSoonComeToAnEnd() {
    Random random = new Random(1);
    for (int i = 0; i < 2000; i++) {
      long now = random.nextLong(1L << 62);
      TimeRange range = TimeRange.ALL;
      int bias = random.nextInt(11);
      int steps = 0;
      for (; !range.halves(now).isEmpty(); steps++) {
        List<TimeRange> halves = range.halves(now);
        long cut = halves.getLast().first();
        assertThat(cut).isGreaterThan(range.first()).isLessThanOrEqualTo(range.last());
        assertThat(halves)
            .containsExactly(
                new TimeRange(range.first(), cut - 1), new TimeRange(cut, range.last()));
        range = halves.get(random.nextInt(10) < bias ? 1 : 0);
      }
      assertThat(steps).isLessThan(50);
    }
  }
}
