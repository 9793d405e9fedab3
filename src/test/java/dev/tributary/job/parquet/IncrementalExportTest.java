package dev.tributary.job.parquet;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tributary.batch.Timestamps;
import dev.tributary.job.Job;
import dev.tributary.job.RunRecord;
import dev.tributary.job.RunRequest;
import dev.tributary.job.TimeSpan;
import dev.tributary.testing.Influx1Server;
import dev.tributary.testing.S3Proxy;
import dev.tributary.testing.S3Proxy.Fate;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import java.util.function.Consumer;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class IncrementalExportTest {
  private static final String ALL = "SELECT * FROM cpu";
  private static final String DAILY = "mode: incremental, partition_by: day(time), lookback: 1d";

  @TempDir Path scratch;
  @AutoClose final Exports exports = new Exports();
  @AutoClose Place place;

  @BeforeEach
  void choosePlace() {
    place = Place.directory(scratch);
  }

  private String values() {
    place.assertSettled();
    return String.join(" ", place.query("SELECT v FROM t ORDER BY time"));
  }

  private RunRecord backfill(Job job, String from, String to) {
    return exports.run(job, new RunRequest(Map.of(), TimeSpan.parse(from, to)));
  }

  @Test
  void aRunRedoesTheLookbackAndABackfillWhatIsOlder() {
    exports.write(
        "cpu v=1i 2024-01-01T10:00", "cpu v=2i 2024-01-04T10:00", "cpu v=3i 2024-01-05T10:00");
    Job job = exports.job(ALL, place, DAILY);
    exports.succeed(job);
    String oldest = place.committed().getFirst();
    exports.write(
        "cpu v=10i 2024-01-01T09:00",
        "cpu v=20i 2024-01-04T00:00",
        "cpu v=30i 2024-01-05T10:00",
        "cpu,rack=new v=4i 2024-01-06T10:00");

    assertThat(exports.succeed(job).progress().rows()).isEqualTo(4);
    assertThat(values()).isEqualTo("1 20 2 30 4");
    assertThat(place.committed()).contains(oldest);
    assertThat(place.query("SELECT count(rack) FROM t")).containsExactly("1");

    Exports.succeeded(backfill(job, "2024-01-01T12:00", "2024-01-02"));
    assertThat(values()).isEqualTo("10 1 20 2 30 4");
    assertThat(place.manifest().contents().watermark())
        .isEqualTo(Timestamps.parse("2024-01-06T10:00"));
  }

  @ParameterizedTest
  @ValueSource(strings = {"influxdb", "influxdb1"})
  void randomLateAndOverwrittenPointsInsideTheLookbackAllArriveOnce(String type) {
    Consumer<String> write = lines -> exports.influx.write(exports.database, lines);
    if (type.equals("influxdb1")) {
      Influx1Server old = Influx1Server.shared();
      String database = old.createDatabase();
      exports.sources.source("cpu", type, old.url(), Influx1Server.options(database, "cpu"));
      write = lines -> old.write(database, lines);
    }
    Random random = new Random(5);
    long quarter = 900 * Timestamps.NANOS_PER_SECOND;
    Map<String, Integer> points = new TreeMap<>();
    String keys =
        "mode: incremental, partition_by: [host, hour(time)], lookback: 2h, checkpoint: 0";
    // It starts before 1970, and the points lie on and just before the edges of hours.
    for (long now = -12, round = 0; round < 6; round++, now += random.nextInt(12)) {
      StringBuilder lines = new StringBuilder();
      for (int i = 0; i < 15; i++) {
        long time = (now - random.nextInt(8)) * quarter - random.nextInt(2);
        String host = "h" + random.nextInt(2);
        points.put(host + "|" + time, random.nextInt());
        lines.append("cpu,host=%s v=%si %s\n".formatted(host, points.get(host + "|" + time), time));
      }
      write.accept(lines.toString());

      exports.succeed(exports.job(ALL, place, keys));

      List<String> expected = new ArrayList<>();
      points.forEach((point, value) -> expected.add(point + "|" + value));
      assertThat(place.query("SELECT host, epoch_ns(time), v FROM t"))
          .containsExactlyInAnyOrderElementsOf(expected);
    }
  }

  @Test
  void aPointInTheFutureDoesNotHideThoseThatComeBeforeIt() {
    exports.write("cpu v=2i " + Instant.now().plus(Duration.ofDays(10)));
    Job job = exports.job(ALL, place, DAILY);
    exports.succeed(job);
    exports.write("cpu v=1i " + Instant.now());

    exports.succeed(job);

    assertThat(values()).isEqualTo("1 2");
  }

  @ParameterizedTest
  @ValueSource(ints = {0, 10})
  void aPointInTheFutureDoesNotHideThoseOfACollectorThatCatchesUp(int daysAhead) {
    Instant ahead = Instant.now().plus(Duration.ofDays(daysAhead).plusMinutes(30));
    exports.write("cpu v=1i 2024-01-01T10:00", "cpu v=3i " + ahead);
    Job job = exports.job(ALL, place, DAILY);
    exports.succeed(job);
    exports.write("cpu v=2i 2024-01-02T10:00");

    exports.succeed(job);

    assertThat(values()).isEqualTo("1 2 3");
  }

  @Test
  void pointsAtTheEndsOfTimeDoNotStopLaterRuns() {
    Influx1Server old = Influx1Server.shared();
    String database = old.createDatabase();
    exports.sources.source("cpu", "influxdb1", old.url(), Influx1Server.options(database, "cpu"));
    old.write(
        database, "cpu v=1i %d\ncpu v=2i %d".formatted(Long.MIN_VALUE + 2, Long.MAX_VALUE - 1));
    Job job = exports.job(ALL, place, DAILY);

    exports.succeed(job);
    exports.succeed(job);

    assertThat(place.query("SELECT v FROM t ORDER BY v")).containsExactly("1", "2");
  }

  @Test
  void aRollupIsKeptUpToDate() {
    exports.write("cpu v=1i 2024-01-01T10:00", "cpu v=2i 2024-01-05T10:10");
    String query =
        "SELECT date_bin(INTERVAL '1 hour', time) AS time, sum(v) AS v FROM cpu GROUP BY 1";
    Job job = exports.job(query, place, DAILY);
    exports.succeed(job);
    exports.write("cpu v=5i 2024-01-05T10:20");

    assertThat(exports.succeed(job).progress().rows()).isOne();
    assertThat(values()).isEqualTo("1 7");
  }

  @Test
  void aTimeThatMayBeNullIsReadWholeAndANullIsAnError() {
    exports.write("cpu v=1i 2024-01-01");
    String rows = "time,v\n2024-01-01T10:00:00,1\n2024-01-05T10:00:00,2\n";
    exports.sources.csv("log", rows);
    Job job = exports.job("SELECT * FROM log", place, DAILY);
    exports.succeed(job);
    assertThat(exports.succeed(job).progress().rows()).isOne();

    exports.sources.file("log.csv", rows + ",3\n");

    assertThat(exports.fail(job)).contains("'time' has a NULL");
    assertThat(values()).isEqualTo("1 2");
  }

  @Test
  void pointsThatTheSourceHasExpiredAreNotLost() {
    exports.write(
        "cpu v=1i 2024-01-04T10:00", "cpu v=2i 2024-01-05T01:00", "cpu v=3i 2024-01-05T09:00");
    exports.succeed(exports.job(ALL, place, DAILY));
    exports.dropPoints();
    exports.write(
        "cpu v=3i 2024-01-05T09:00", "cpu v=4i 2024-01-05T20:00", "cpu v=5i 2024-01-05T21:00");

    assertThat(exports.fail(exports.job(ALL, place, DAILY)))
        .contains("Replacing 2024-01-05 would lose rows", "if_rows_vanish");
    assertThat(values()).isEqualTo("1 2 3");

    Job keeping = exports.job(ALL, place, DAILY + ", if_rows_vanish: keep");
    assertThat(exports.succeed(keeping).progress().rows()).isEqualTo(2);
    exports.succeed(keeping);
    assertThat(values()).isEqualTo("1 2 3 4 5");

    exports.succeed(exports.job(ALL, place, DAILY + ", if_rows_vanish: replace"));
    assertThat(values()).isEqualTo("3 4 5");
  }

  @Test
  void aLongRunThatFailsResumesFromItsLastCheckpoint() {
    for (int day = 1; day <= 9; day++) {
      exports.write("cpu v=%si 2024-01-0%sT10:00".formatted(day, day));
    }
    String keys = "mode: incremental, partition_by: day(time), lookback: 0, checkpoint: 0";
    try (S3Proxy proxy = new S3Proxy();
        Place bucket = Place.bucket(scratch)) {
      Job job = exports.job(ALL, bucket, keys + ", s3: {endpoint: '" + proxy.url() + "'}");
      proxy.decide(
          call -> call.completes() && call.line().contains("01-07") ? Fate.DENY : Fate.PASS);
      assertThat(exports.fail(job)).contains("403 AccessDenied");
      assertThat(bucket.query("SELECT count(*), max(v) FROM t")).containsExactly("6|6");
      proxy.heal();

      assertThat(exports.succeed(job).progress().rows()).isEqualTo(4);
      assertThat(bucket.query("SELECT count(*), sum(v) FROM t")).containsExactly("9|45");
    }
  }

  @Test
  void otherParametersCannotReplaceAnExportsRows() {
    exports.write("cpu,host=a v=1i 2024-01-01", "cpu,host=b v=2i 2024-01-01");
    Job job = exports.job(ALL + " WHERE host = {host}", place, DAILY);
    Exports.succeeded(exports.run(job, new RunRequest(Map.of("host", "a"), null)));

    assertThat(exports.run(job, new RunRequest(Map.of("host", "b"), null)).error())
        .contains("{host=a}", "{host=b}");
    assertThat(values()).isEqualTo("1");
  }

  @Test
  void onlyAnIncrementalJobTakesABackfill() {
    exports.write("cpu v=1i 2024-01-01");
    Job job = exports.job(ALL, place, "mode: overwrite");

    assertThatThrownBy(() -> backfill(job, "2024-01-01", null)).hasMessageContaining("incremental");
  }
}
