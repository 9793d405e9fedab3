package dev.tributary.job.parquet;

import static dev.tributary.testing.ParquetReaders.duckDb;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.tributary.job.JobFixture;
import dev.tributary.storage.ExportNames;
import dev.tributary.testing.Certificates;
import dev.tributary.testing.Command;
import dev.tributary.testing.Eventually;
import dev.tributary.testing.FaultProxy;
import dev.tributary.testing.MinioServer;
import dev.tributary.testing.S3Proxy;
import dev.tributary.testing.S3Proxy.Call;
import dev.tributary.testing.S3Proxy.Fate;
import dev.tributary.testing.Tributary;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.BooleanSupplier;
import java.util.function.Predicate;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Exports by the packaged program, which is killed, short of disk or short of heap. */
class ExportIT {
  private static final String MARKED = "SELECT *, CAST({mark} AS BIGINT) AS mark FROM cpu";

  private static final String[] QUICK_START = {"-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC"};

  @TempDir Path scratch;
  @AutoClose final Exports exports = new Exports();
  @AutoClose Place place;
  @AutoClose Tributary server;
  @AutoClose FaultProxy tls;

  /** Points of so many hosts, a second apart, with a field that does not compress. */
  private void generate(int points, int hosts) {
    exports.influx.generate(
        exports.database,
        "cpu",
        points,
        List.of("host"),
        "'h' || (n %% %s) AS host, 1704067200000000000 + n * 1000000000 AS time, sin(n) AS v, n AS id"
            .formatted(hosts));
  }

  private void define(String name, String query, String path, String keys) throws IOException {
    Path jobs = Files.createDirectories(scratch.resolve("jobs"));
    Files.writeString(
        jobs.resolve(name + ".yaml"), JobFixture.yaml(name, Exports.spec(query, path, keys)));
  }

  /** A server with an empty disk, as a new pod has. */
  private void start() throws IOException {
    Path ledger = Files.createTempDirectory(scratch, "pod").resolve("jobs.db");
    server =
        exports
            .sources
            .pipeline("one", "SELECT 1")
            .launch()
            .arguments("--jobs", scratch + "/jobs", "--jobs-db", ledger.toString())
            .environment(exports.environment)
            .runtimeOptions("-Xmx128m")
            .runtimeOptions(Tributary.isNative() ? new String[0] : QUICK_START)
            .start();
  }

  private String submit(String job, int mark) {
    String body = job.equals("archive") ? "{\"mark\": " + mark + "}" : "{}";
    return server.post("/jobs/" + job + "/run", body).json().required("run_id").asText();
  }

  private JsonNode run(String job, int mark) {
    String path = "/jobs/runs/" + submit(job, mark);
    Eventually.holds(() -> server.get(path).json().hasNonNull("finished_at"));
    return server.get(path).json();
  }

  private void succeed(String job, int mark) {
    JsonNode run = run(job, mark);
    assertThat(run.get("status").asText()).as("%s%n%s", run, server.log()).isEqualTo("succeeded");
  }

  private String summary(List<String> files) {
    String sql = "SELECT mark, count(*), count(DISTINCT id) FROM t GROUP BY mark ORDER BY mark";
    return String.join(" ", place.query(sql, files));
  }

  /** After a kill the export is one run's, whole, and the next run leaves nothing but its own. */
  private void assertRecovers(int killed, int points) throws IOException {
    String whole = "|" + points + "|" + points;
    assertThat(summary(place.committed())).isIn((killed - 1) + whole, killed + whole);
    List<String> committed = place.committed().stream().map(ExportNames::shown).toList();
    assertThat(place.visible())
        .filteredOn(file -> !committed.contains(file))
        .isSubsetOf(place.manifest().leftovers());
    // Every file that a listing finds can be read to its end.
    assertThat(summary(place.visible())).isNotEmpty();
    start();
    succeed("archive", killed + 1);
    place.assertSettled();
    assertThat(summary(place.visible())).isEqualTo((killed + 1) + whole);
  }

  @Test
  void aKillAtAnyStepInADirectoryLosesAndRepeatsNothing() throws IOException {
    place = Place.directory(scratch);
    generate(20_000, 60);
    define("archive", MARKED, place.path(), "mode: overwrite, partition_by: host");
    start();
    succeed("archive", 0);
    Path uploads = Path.of(place.path(), "_tributary/uploads");
    Path incoming = Path.of(place.path(), "_tributary/incoming");
    // While it writes, while it publishes, and while it swaps the files.
    List<BooleanSupplier> steps =
        List.of(() -> count(uploads) > 1, () -> count(incoming) > 1, () -> false);
    int mark = -1;
    for (BooleanSupplier step : steps) {
      String id = submit("archive", mark += 2);
      long deadline = System.nanoTime() + Duration.ofMinutes(1).toNanos();
      // The steps take milliseconds. Should one be missed, the kill comes after the commit.
      while (!step.getAsBoolean() && !id.equals(place.manifest().contents().run())) {
        assertThat(System.nanoTime() - deadline).as(server::log).isNegative();
      }
      server.close();

      assertThat(place.query("SELECT count(*), count(DISTINCT id) FROM t"))
          .containsExactly("20000|20000");
      assertRecovers(mark, 20_000);
    }
  }

  private static int count(Path directory) {
    String[] names = directory.toFile().list();
    return names == null ? 0 : names.length;
  }

  @Test
  void aKillAtAnyStepOnS3LosesAndRepeatsNothing() throws IOException {
    place = Place.bucket(scratch);
    generate(3_000, 3);
    AtomicInteger manifests = new AtomicInteger();
    List<Predicate<Call>> steps =
        List.of(
            Call::isPart,
            Call::completes,
            call -> call.writesManifest() && manifests.incrementAndGet() == 3,
            Call::deletesFile);
    try (S3Proxy proxy = new S3Proxy()) {
      String s3 = ", lease_timeout: 1s, s3: {endpoint: '" + proxy.url() + "'}";
      define("archive", MARKED, place.path(), "mode: overwrite, partition_by: host" + s3);
      start();
      succeed("archive", 0);
      int mark = -1;
      for (Predicate<Call> step : steps) {
        CompletableFuture<Void> reached = new CompletableFuture<>();
        CompletableFuture<Void> killed = new CompletableFuture<>();
        // The request takes effect only after its sender has died.
        proxy.decide(
            call -> {
              if (step.test(call)) {
                reached.complete(null);
                killed.join();
              }
              return Fate.PASS;
            });
        submit("archive", mark += 2);
        Eventually.holds(reached::isDone);
        server.close();
        killed.complete(null);
        proxy.heal();

        assertRecovers(mark, 3_000);
      }
    }
  }

  @Test
  void aFullDiskFailsTheRunAndKeepsTheExport() throws IOException {
    place = Place.directory(scratch);
    generate(200_000, 3);
    define("archive", MARKED, place.path(), "mode: overwrite");
    start();
    succeed("archive", 1);

    Command.of("prlimit", "--pid", server.pid(), "--fsize=500000:").output();

    assertThat(run("archive", 2).get("error").asText()).contains(place.path(), "File too large");
    place.assertSettled();
    assertThat(summary(place.visible())).isEqualTo("1|200000|200000");
  }

  @Test
  void manyPartitionsOverTlsAndEveryCodecFitASmallHeap() throws IOException {
    place = Place.bucket(scratch);
    generate(1_000_000, 200);
    List<String> codecs = List.of("snappy", "gzip", "none");
    String all = "SELECT * FROM cpu";
    Certificates certificates = Certificates.shared();
    tls = FaultProxy.tls(MinioServer.shared().url(), certificates);
    String s3 = "s3: {endpoint: '%s', ca_file: '%s'}".formatted(tls.url(), certificates.ca());
    define("hosts", all, place.path(), "partition_by: host, " + s3);
    for (String codec : codecs) {
      define(codec, all + " WHERE id < 9", scratch + "/" + codec, "compression: " + codec);
    }
    start();

    succeed("hosts", 0);

    assertThat(place.committed()).hasSize(200);
    assertThat(place.query("SELECT count(*), sum(id), bool_and(host = 'h' || id % 200) FROM t"))
        .containsExactly("1000000|499999500000|true");
    for (String codec : codecs) {
      succeed(codec, 0);
      assertThat(duckDb("SELECT sum(id) FROM '%s/%s/*.parquet'".formatted(scratch, codec)))
          .containsExactly("36");
    }
  }
}
