package dev.tributary.job.parquet;

import static dev.tributary.testing.FileSources.columns;
import static dev.tributary.testing.Rows.row;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tributary.algebra.Plan;
import dev.tributary.batch.Batch;
import dev.tributary.batch.QueryException;
import dev.tributary.batch.Scope;
import dev.tributary.batch.Timestamps;
import dev.tributary.source.Source;
import dev.tributary.source.SourceQuery;
import dev.tributary.source.SourceTable;
import dev.tributary.testing.FileSources;
import dev.tributary.testing.MinioServer;
import dev.tributary.testing.Queries;
import dev.tributary.testing.Rows;
import dev.tributary.testing.S3Proxy;
import dev.tributary.testing.Tables;
import io.smallrye.mutiny.helpers.test.AssertSubscriber;
import java.io.IOException;
import java.math.BigDecimal;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.IntConsumer;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The parquet source over our own exports. */
class ReadBackTest {
  @TempDir Path scratch;
  @AutoClose final Exports exports = new Exports();
  @AutoClose final FileSources sources = new FileSources();
  @AutoClose Place place;

  private SourceTable open(String below) {
    return sources.parquet(
        place.path().replaceFirst("/?$", below), "aws_endpoint", MinioServer.shared().url());
  }

  @Test
  void theManifestGivesTheTypesAndSkipsFilesByTime() throws IOException {
    place = Place.directory(scratch);
    exports.write(
        "cpu,host=007 v=1i,u=18446744073709551615u 2024-01-01T07:30",
        "cpu,host=12 v=2i 2024-01-02T10:00");
    String query = "SELECT host, time, v, u, INTERVAL '1 second' AS span, [v] AS list FROM cpu";
    exports.succeed(exports.job(query, place, "partition_by: [hour(time), host]"));
    SourceTable table = open("");

    assertThat(columns(table))
        .containsExactly(
            "host VARCHAR",
            "time TIMESTAMP",
            "v BIGINT",
            "u HUGEINT",
            "span INTERVAL",
            "list BIGINT[]",
            "date DATE",
            "hour BIGINT");
    assertThat(sources.rows(table).getFirst())
        .isEqualTo(
            row(
                "007",
                Timestamps.parse("2024-01-01T07:30"),
                1L,
                new BigDecimal("18446744073709551615"),
                1_000_000_000L,
                row(1L),
                19_723L,
                7L));

    Files.delete(Path.of(place.path(), place.committed().getFirst()));
    assertThat(
            sources
                .read("SELECT v FROM t WHERE time > TIMESTAMP '2024-01-01 07:30:00'", table)
                .rows())
        .containsExactly(row(2L));
    assertThatThrownBy(() -> sources.rows(table)).hasMessageContaining("changed or was removed");
  }

  @Test
  void theExampleGivesEachPointOnceWhereverItLies() throws IOException {
    place = Place.directory(scratch);
    String example = Files.readString(Path.of("examples/pipelines/cpu_history.yaml"));
    String sql = example.substring(example.indexOf("WITH seam")).replace("cpu_archive", "t");
    String columns =
        Files.readString(Path.of("examples/context.yaml"))
            .replaceFirst("(?s).*cpu_archive.*?columns: ([^\\n]*).*", "$1");
    Source archive = sources.source("parquet", place.path(), "columns", columns);
    Supplier<Queries.Result> history =
        () ->
            new Queries(
                    List.of(FileSources.table(archive), Tables.influxDb(exports.database, "cpu")))
                .with(Map.of("host", "a"))
                .run(sql);
    String[] kept = {
      "cpu,host=a usage_user=2 2024-01-02", "cpu,host=a usage_user=4 2024-01-02T12:00"
    };
    exports.write(
        "cpu,host=a usage_user=1 2024-01-01", "cpu,host=b usage_user=9 2024-01-01", kept[0]);
    assertThat(history.get().rows()).containsExactly(row(19_723L, 1.0, 1L), row(19_724L, 2.0, 1L));

    exports.succeed(
        exports.job("SELECT * FROM cpu", place, "mode: incremental, partition_by: [day(time)]"));
    assertThat(history.get().rows()).containsExactly(row(19_723L, 1.0, 1L), row(19_724L, 2.0, 1L));

    exports.dropPoints();
    exports.write(kept);
    assertThat(history.get().rows()).containsExactly(row(19_723L, 1.0, 1L), row(19_724L, 3.0, 2L));
    assertThat(exports.influx.queries(exports.database).getLast().sql()).contains("2024-01-02");
  }

  @Test
  void anExportWithoutRowsIsAnEmptyTable() {
    place = Place.directory(scratch);
    exports.write("cpu,host=a v=1i 2024-01-01");
    exports.succeed(
        exports.job("SELECT v, host FROM cpu WHERE v < 0", place, "partition_by: [host]"));

    assertThat(columns(open(""))).containsExactly("v BIGINT", "host VARCHAR");
    assertThat(sources.rows(open(""))).isEmpty();
  }

  @Test
  void betweenAnyTwoRequestsOfACommitOnS3EachRowIsThereOnce() {
    place = Place.bucket(scratch);
    exports.write("cpu,host=a v=1i 2024-01-01", "cpu,host=b v=2i 2024-01-01");
    String keys = "mode: overwrite, partition_by: host";
    exports.succeed(exports.job("SELECT host, v, 1 AS mark FROM cpu", place, keys));
    String bucket = place.path().replace("/out/", "");
    Map<SourceTable, Integer> tables =
        Map.of(
            open(""),
            2,
            open("/*/*.parquet"),
            2,
            open("/host=a"),
            1,
            sources.parquet(bucket, "aws_endpoint", MinioServer.shared().url()),
            2);
    List<String> seen = new CopyOnWriteArrayList<>();
    AtomicInteger mostListed = new AtomicInteger();
    try (S3Proxy proxy = new S3Proxy()) {
      proxy.decide(
          _ -> {
            mostListed.accumulateAndGet(place.visible().size(), Math::max);
            tables.forEach(
                (table, rows) -> {
                  List<Object> found =
                      sources
                          .read("SELECT count(v), min(mark), max(mark) FROM t", table)
                          .rows()
                          .getFirst();
                  seen.add(((Long) found.getFirst() - rows) + " extra of " + found.subList(1, 3));
                });
            return S3Proxy.Fate.PASS;
          });

      exports.succeed(
          exports.job(
              "SELECT host, v, 2 AS mark FROM cpu",
              place,
              keys + ", lease_timeout: 1h, s3: {endpoint: '" + proxy.url() + "'}"));
      proxy.heal();
    }

    assertThat(mostListed).hasValue(4);
    assertThat(Set.copyOf(seen))
        .containsExactlyInAnyOrder("0 extra of [1, 1]", "0 extra of [2, 2]");
  }

  @Test
  void aNameThatStandsForItsSuccessorIsNotReadAsTheOldFile() throws IOException {
    place = Place.directory(scratch);
    exports.write(
        IntStream.range(10, 30)
            .mapToObj(i -> "cpu,host=h" + i + " v=1i 2024-01-01")
            .toArray(String[]::new));
    String keys = "mode: overwrite, partition_by: host";
    exports.succeed(exports.job("SELECT host, 1 AS mark FROM cpu", place, keys));
    List<String> old = place.committed();
    SourceTable table = open("");
    try (Scope scope = sources.memory.open("swapped")) {
      AssertSubscriber<Batch> read =
          ((SourceQuery) table.connector().offer(new Plan.Scan(table, List.of(1))))
              .read(scope, _ -> {})
              .subscribe()
              .withSubscriber(AssertSubscriber.create(1))
              .awaitItems(1, FileSources.PATIENCE);

      exports.succeed(exports.job("SELECT host, 2 AS mark FROM cpu", place, keys));
      Path successor = Path.of(place.path(), place.committed().getFirst());
      for (String name : old) {
        Files.createLink(Path.of(place.path(), name), successor);
      }

      read.request(Long.MAX_VALUE).awaitFailure(FileSources.PATIENCE);
      assertThat(read.getItems())
          .allSatisfy(batch -> assertThat(Rows.of(batch)).containsExactly(row(1L)));
    }
  }

  @Test
  void whileCommitsFollowEachOtherInADirectoryAReadIsOfOneOfThem() {
    place = Place.directory(scratch);
    exports.write(
        "cpu,host=a v=1i 2024-01-01", "cpu,host=b v=2i 2024-01-01", "cpu,host=c v=3i 2024-01-01");
    IntConsumer commit =
        mark ->
            exports.succeed(
                exports.job(
                    "SELECT host, v, " + mark + " AS mark FROM cpu",
                    place,
                    "mode: overwrite, partition_by: host"));
    commit.accept(0);
    SourceTable table = open("");

    CompletableFuture<Void> commits =
        CompletableFuture.runAsync(
            () -> IntStream.range(1, 8).forEach(commit), Thread::startVirtualThread);
    while (!commits.isDone()) {
      try {
        assertThat(sources.read("SELECT count(v), count(DISTINCT mark) FROM t", table).rows())
            .containsExactly(row(3L, 1L));
      } catch (QueryException e) {
        assertThat(e).hasMessageContaining("changed or was removed while it was read");
      }
    }

    commits.join();
    assertThat(sources.read("SELECT sum(mark) = 21 FROM t", table).rows())
        .containsExactly(row(true));
  }
}
