package dev.tributary.job.parquet;

import static dev.tributary.testing.ParquetReaders.clickHouse;
import static dev.tributary.testing.ParquetReaders.duckDb;
import static dev.tributary.testing.ParquetReaders.pyarrow;
import static java.nio.file.StandardOpenOption.APPEND;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.JsonNode;
import dev.tributary.job.Job;
import dev.tributary.job.JobFixture;
import dev.tributary.job.Jobs;
import dev.tributary.job.Ledger;
import dev.tributary.job.RunJson;
import dev.tributary.job.RunRecord;
import dev.tributary.job.RunRequest;
import dev.tributary.job.parquet.Manifest.DataFile;
import dev.tributary.testing.ClickHouseServer;
import dev.tributary.testing.Influx1Server;
import java.io.IOException;
import java.math.BigDecimal;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What overwriting and appending runs write. */
class ExportTest {
  private static final String ALL = "SELECT * FROM cpu";
  private static final String POINT = "cpu,host=a v=1i 2024-01-01T10:00";

  @TempDir Path scratch;
  @AutoClose final Exports exports = new Exports();
  @AutoClose Place place;

  @BeforeEach
  void choosePlace() {
    place = Place.directory(scratch);
  }

  @ParameterizedTest
  @ValueSource(strings = {"influxdb", "influxdb1"})
  void threeReadersSeeEveryTagAndFieldIncludingThoseThatCameAfterStartUp(String type) {
    Influx1Server old = Influx1Server.shared();
    String database = type.equals("influxdb") ? exports.database : old.createDatabase();
    Consumer<String> write = line -> exports.influx.write(database, Exports.lineProtocol(line));
    if (type.equals("influxdb1")) {
      exports.sources.source("cpu", type, old.url(), Influx1Server.options(database, "cpu"));
      write = line -> old.write(database, Exports.lineProtocol(line));
    }
    write.accept("cpu,host=a usage=0.5,up=true 2024-01-01T10:00:00.000000001");
    Job job = exports.job(ALL, place, "mode: overwrite");
    write.accept("cpu,rack=日本 n=9007199254740993i,note=\"x\" 2024-03-01T10:00");

    RunRecord run = exports.succeed(job);

    Path file = Path.of(place.path(), place.committed().getFirst());
    assertThat(run.progress()).isEqualTo(new RunRecord.Progress(2, file.toFile().length(), 1.0));
    String columns = "time, host, rack, usage, up, n, note";
    assertThat(place.query("SELECT typeof(COLUMNS(*)) FROM (SELECT %s FROM t)".formatted(columns)))
        .containsOnly("TIMESTAMP_NS|VARCHAR|VARCHAR|DOUBLE|BOOLEAN|BIGINT|VARCHAR");
    List<String> rows =
        List.of(
            "1704103200000000001|a|null|0.5|true|null|null",
            "1709287200000000000|null|日本|null|null|9007199254740993|x");
    assertThat(place.query("SELECT epoch_ns(time), " + columns.substring(6) + " FROM t"))
        .containsExactlyInAnyOrderElementsOf(rows);
    assertThat(
            clickHouse(
                "SELECT toUnixTimestamp64Nano(time), %s FROM file('%s/**/*.parquet')"
                        .formatted(columns.substring(6), place.path())
                    + " SETTINGS format_tsv_null_representation = 'null'"))
        .containsExactlyInAnyOrderElementsOf(rows);
    List<JsonNode> read = pyarrow(Path.of(place.path()));
    assertThat(read.getFirst())
        .map(JsonNode::asText)
        .containsExactlyInAnyOrder(
            "timestamp[ns]", "string", "string", "double", "bool", "int64", "string");
    assertThat(read)
        .hasSize(3)
        .asString()
        .contains("1704103200000000001", "9007199254740993", "日本");
    assertThat(duckDb("SELECT decode(key), decode(value) FROM parquet_kv_metadata('" + file + "')"))
        .singleElement()
        .asString()
        .startsWith("tributary.roles|")
        .contains("\"time\":\"time\"", "\"rack\":\"tag\"", "\"note\":\"field\"");
  }

  @Test
  void anUnsignedFieldStaysUnsigned() {
    exports.write("cpu u=18446744073709551615u 2024-01-01T10:00");

    exports.succeed(exports.job(ALL, place, ""));

    assertThat(place.query("SELECT typeof(u), u FROM t"))
        .containsExactly("UBIGINT|18446744073709551615");
  }

  @Test
  void monthsOfPointsGetPastTheFileLimitAndFillFilesOfTheTargetSize() {
    String minutes = "'h' || (n % 7) AS host, 1704067200000000000 + n * 60000000000 AS time";
    exports.influx.generate(
        exports.database, "cpu", 100_000, List.of("host"), minutes + ", n AS id, sqrt(n) AS v");
    exports.influx.limitFiles(exports.database, 432);
    try (Place bucket = Place.bucket(scratch)) {
      exports.succeed(exports.job(ALL, bucket, "file_size: 256KB"));

      assertThat(bucket.query("SELECT count(*), count(DISTINCT id), sum(id) FROM t"))
          .containsExactly("100000|100000|4999950000");
      List<DataFile> files = bucket.manifest().contents().files();
      assertThat(files.subList(0, files.size() - 1))
          .isNotEmpty()
          .allSatisfy(file -> assertThat(file.bytes()).isBetween(128L << 10, 270L << 10));
      bucket.assertSettled();
    }
  }

  @Test
  void aFederatedQueryIsPartitionedByHourAndByAnotherSourcesColumn() {
    ClickHouseServer clickHouse = ClickHouseServer.shared();
    String database = clickHouse.createDatabase();
    clickHouse.execute(
        "CREATE TABLE %s.hosts ORDER BY host AS SELECT 'a' AS host, 'x' AS dc, [1, 2] AS disks"
            .formatted(database));
    exports
        .sources
        .clickHouse(clickHouse.url(), database, "hosts")
        .csv("owners", "dc,owner\nx,ann");
    exports.write(
        "cpu,host=a v=1i 1970-01-01",
        "cpu,host=b v=2i 1969-12-31T23:59:59",
        "cpu,host=a v=3i 1970-01-01T11:00");
    String query =
        "SELECT time, v, disks, owner FROM cpu LEFT JOIN hosts USING (host) LEFT JOIN owners USING (dc)";

    exports.succeed(exports.job(query, place, "partition_by: [hour(time), owner]"));

    assertThat(place.committed())
        .map(path -> path.replaceFirst("/part-.*", ""))
        .containsExactly(
            "date=1969-12-31/hour=23/owner=__HIVE_DEFAULT_PARTITION__",
            "date=1970-01-01/hour=00/owner=ann",
            "date=1970-01-01/hour=11/owner=ann");
    assertThat(place.query("SELECT v, disks::VARCHAR, owner, date FROM t ORDER BY v"))
        .containsExactly(
            "1|[1, 2]|ann|1970-01-01", "2|null|null|1969-12-31", "3|[1, 2]|ann|1970-01-01");
  }

  @Test
  void awkwardPartitionValuesStayInsideAndComeBackTheSame() {
    List<String> values =
        List.of("../../up", "/etc", "..", "a=b c+%41", "日本", "NULL", "", "a\\b\n");
    StringBuilder rows = new StringBuilder();
    for (int i = 0; i < values.size(); i++) {
      rows.append(", (%s, '%s')".formatted(i, values.get(i).replace("\n", "' || chr(10) || '")));
    }
    exports.write(POINT);

    exports.succeed(
        exports.job(
            "SELECT * FROM (VALUES " + rows.substring(2) + ") AS v (id, k)",
            place,
            "partition_by: k"));

    assertThat(scratch.toFile().list()).containsExactly("out");
    assertThat(place.visible())
        .hasSameSizeAs(values)
        .allMatch(path -> path.matches("k=[^/]*/[^/]+"));
    assertThat(duckDb("SELECT k FROM '" + place.path() + "/**/*.parquet' ORDER BY id"))
        .isEqualTo(values);
    assertThat(pyarrow(Path.of(place.path())).stream().skip(1).map(row -> row.get(1).asText()))
        .containsExactlyInAnyOrderElementsOf(values);
  }

  @Test
  void aParameterFillsInAPartOfThePathAndCannotLeaveIt() {
    exports.write(POINT);
    String spec = Exports.spec(ALL + " WHERE host = {host}", place.path() + "/{host}/v{n}", "");
    Job job = exports.fixture().job("archive", spec);

    Exports.succeeded(
        exports.run(job, new RunRequest(Map.of("host", "a", "n", BigDecimal.TWO), null)));

    assertThat(place.visible()).anyMatch(path -> path.startsWith("a/v2/part-"));
    for (String bad : List.of("..", "../x", "/x", "a/b", "", "_tributary", "a\n", "$1")) {
      assertThatThrownBy(
              () ->
                  exports.run(job, new RunRequest(Map.of("host", bad, "n", BigDecimal.TWO), null)))
          .hasMessageContaining("'host' is a part of the destination's path");
    }
  }

  @Test
  void morePartitionsThanMayBeOpenLoseNoRow() {
    exports.write(POINT);
    StringBuilder csv = new StringBuilder("id,k\n");
    for (int id = 0; id < 21_000; id++) {
      csv.append(id).append(',').append(id % 2100).append('\n');
    }
    exports.sources.csv("many", csv.toString());

    exports.succeed(exports.job("SELECT * FROM many", place, "partition_by: k, compression: none"));

    assertThat(
            duckDb(
                "SELECT count(*), count(DISTINCT id), bool_and(k = id % 2100) FROM '"
                    + place.path()
                    + "/*/*.parquet'"))
        .containsExactly("21000|21000|true");
  }

  @Test
  void anOrderedQueryKeepsItsOrderInTheFile() {
    exports.write(POINT, "cpu v=3i 2024-01-09T10:00", "cpu v=2i 2024-01-20T10:00");

    exports.succeed(exports.job(ALL + " ORDER BY v DESC", place, ""));

    assertThat(place.query("SELECT v FROM t")).containsExactly("3", "2", "1");
  }

  @Test
  void microsecondsAreTruncatedOnlyOnRequest() {
    exports.write("cpu v=1i 2024-01-01T10:00:00.000001999");

    assertThat(exports.fail(exports.job(ALL, place, "timestamps: micros")))
        .contains("'time'", "10:00:00.000001999", "micros_truncated");
    assertThat(place.visible()).isEmpty();
    exports.succeed(exports.job(ALL, place, "timestamps: micros_truncated"));
    assertThat(place.query("SELECT typeof(time), time::VARCHAR FROM t"))
        .containsExactly("TIMESTAMP|2024-01-01 10:00:00.000001");
  }

  @Test
  void overwritingRemovesOnlyThisJobsFiles() throws IOException {
    exports.write(POINT, "cpu,host=b v=2i 2024-01-01T10:00");
    String keys = "mode: overwrite, partition_by: host";
    exports.succeed(exports.job(ALL, place, keys));
    Path theirs = Files.writeString(Path.of(place.path(), "host=a/part-0.parquet"), "theirs");

    RunRecord run = exports.succeed(exports.job("SELECT v, 'c' AS host FROM cpu", place, keys));

    assertThat(run.snapshotId()).isEqualTo("2");
    assertThat(place.visible())
        .containsExactly("host=a/part-0.parquet", place.committed().getFirst());
    assertThat(theirs).hasContent("theirs");
    assertThat(Path.of(place.path(), "host=b")).doesNotExist();
    assertThat(exports.fail(exports.fixture().job("other", Exports.spec(ALL, place.path(), keys))))
        .contains("holds the export of job 'archive'");
  }

  @Test
  void anExportWithoutRowsStillHasItsColumns() {
    exports.write(POINT);
    exports.succeed(exports.job(ALL, place, "mode: overwrite"));

    exports.succeed(exports.job(ALL + " WHERE v < 0", place, "mode: overwrite"));

    assertThat(place.query("SELECT count(host) FROM t")).containsExactly("0");
  }

  @Test
  void appendingTakesNewColumnsButNoOtherTypeOrLayout() {
    exports.write(POINT);
    exports.succeed(exports.job("SELECT v FROM cpu", place, ""));
    exports.succeed(exports.job(ALL, place, "mode: append"));

    assertThat(exports.fail(exports.job("SELECT 'x' AS v", place, "")))
        .contains("Column 'v' is BIGINT in the export, but VARCHAR");
    assertThat(exports.fail(exports.job(ALL, place, "partition_by: host")))
        .contains("partition_by");
    assertThat(exports.fail(exports.job(ALL, place, "timestamps: micros"))).contains("timestamps");
    assertThat(place.query("SELECT v, host FROM t")).containsExactly("1|null", "1|a");
    place.assertSettled();
  }

  @Test
  void anAppendIsDoneOnceForEachKeyAndItsParameters() {
    exports.write(POINT);
    Job job = exports.job("SELECT {k} || '' AS k FROM cpu", place, "");

    for (String attempt : List.of("x monday", "x tuesday", "x monday", "y monday", "y monday")) {
      Map<String, Object> values = Map.of("k", attempt.substring(0, 1));
      Exports.succeeded(exports.run(job, new RunRequest(values, null, attempt.substring(2))));
    }

    assertThat(place.query("SELECT k FROM t ORDER BY k")).containsExactly("x", "x", "y");
    assertThat(place.manifest().contents().keys()).hasSize(3).asString().doesNotContain("day");
  }

  @Test
  void anAppendWhoseProcessDiedAfterItsCommitHasSucceeded() throws IOException {
    exports.write(POINT);
    String yaml = JobFixture.yaml("a", Exports.spec(ALL, place.path() + "/{n}", ""));
    Jobs jobs = exports.fixture().load(Files.writeString(scratch.resolve("a.yaml"), yaml));
    RunRequest request = new RunRequest(Map.of("n", BigDecimal.TEN), null);
    RunRecord run = Exports.succeeded(exports.run(jobs.named("a"), request));
    String line = RunJson.of(run).put("status", "running").putNull("snapshot_id") + "\n";
    Path file = scratch.resolve("jobs.db");
    Ledger.open(file, 9, jobs::afterCrash).close();
    Files.writeString(file, line + line.replace(run.id(), "0".repeat(32)), APPEND);

    Ledger.open(file, 9, jobs::afterCrash).close();

    List<String> lines = Files.readAllLines(file);
    assertThat(lines.get(1)).contains(run.id(), "\"succeeded\"", "\"snapshot_id\":\"1\"");
    assertThat(lines.get(2)).contains("\"failed\"", "The process died before the run ended\"");
  }

  @Test
  void aQueryThatDoesNotSuitThePartitionsIsRefusedBeforeItRuns() {
    exports.write("cpu,host=a,date=x v=1.5 2024-01-01T10:00");
    Map.of(
            "day", "write day(COLUMN)",
            "v", "the column is DOUBLE",
            "hour(host)", "the column is VARCHAR",
            "day(time)", "needs an alias")
        .forEach(
            (part, message) -> {
              Job job = exports.job(ALL, place, "partition_by: " + part);
              assertThatThrownBy(() -> exports.fixture().submit(job)).hasMessageContaining(message);
            });
    assertThat(Path.of(place.path())).doesNotExist();
  }
}
