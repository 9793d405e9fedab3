package dev.tributary.job.parquet;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.tributary.job.Job;
import dev.tributary.job.RunRecord;
import dev.tributary.job.RunRecord.Status;
import dev.tributary.storage.Store;
import dev.tributary.testing.Eventually;
import dev.tributary.testing.S3Proxy;
import dev.tributary.testing.S3Proxy.Call;
import dev.tributary.testing.S3Proxy.Fate;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Predicate;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Runs on a real S3 server that fail, are cancelled or meet another, over an earlier export. */
class FailedExportTest {
  private static final String KEYS = "mode: overwrite, partition_by: host";
  private static final String LEASE = Store.PRIVATE + "lease";

  @TempDir Path scratch;
  @AutoClose final Exports exports = new Exports();
  @AutoClose final S3Proxy proxy = new S3Proxy();
  @AutoClose Place place;

  @BeforeEach
  void exportOnce() {
    place = Place.bucket(scratch);

    exports.write("cpu,host=a v=1i 2024-01-01", "cpu,host=b v=1i 2024-01-01");
    exports.succeed(direct(0));
  }

  private static String query(int mark) {
    return "SELECT host, v, " + mark + " AS mark FROM cpu";
  }

  private Job direct(int mark) {
    exports.environment.remove("AWS_MAX_ATTEMPTS");
    return exports.job(query(mark), place, KEYS);
  }

  private Job proxied(int mark) {
    String keys = KEYS + ", lease_timeout: 1h, s3: {endpoint: '" + proxy.url() + "'}";
    exports.environment.put("AWS_MAX_ATTEMPTS", "1");
    return exports.job(query(mark), place, keys);
  }

  private void assertHolds(int mark, List<String> files) {
    assertThat(place.query("SELECT host, mark FROM t", files))
        .containsExactlyInAnyOrder("a|" + mark, "b|" + mark);
  }

  /** Spares the next run the wait for a dead holder's silence. */
  private void expireLease() throws IOException {
    place.store().replace(LEASE, new byte[0], place.store().read(LEASE).version());
  }

  @ParameterizedTest
  @CsvSource({"DENY, false", "LOSE_ANSWER, false", "CUT, true"})
  void whicheverRequestFailsTheExportIsTheOldOrTheNewOne(Fate fate, boolean forGood)
      throws IOException {
    int holds = 0;
    for (int point = 1; ; point++) {
      int failing = point;
      AtomicInteger calls = new AtomicInteger();
      proxy.decide(
          call -> {
            int number = call.isAboutLease() ? 0 : calls.incrementAndGet();
            return number == failing || (forGood && calls.get() >= failing) ? fate : Fate.PASS;
          });

      RunRecord run = exports.fixture().run(proxied(point));

      proxy.heal();
      boolean committed = run.id().equals(place.manifest().contents().run());
      holds = committed ? point : holds;
      assertHolds(holds, place.committed());
      assertThat(place.visible())
          .filteredOn(file -> !place.committed().contains(file))
          .isSubsetOf(place.manifest().leftovers());
      if (run.status() == Status.SUCCEEDED) {
        assertThat(committed).isTrue();
      } else {
        assertThat(run.error()).startsWith("Cannot write to s3://");
      }
      if (run.error() == null || !run.error().contains("rows twice")) {
        assertHolds(holds, place.visible());
      } else {
        assertThat(forGood || committed).as("a passing failure is undone").isTrue();
      }
      if (calls.get() < failing) {
        assertThat(point).isGreaterThan(12);
        place.assertSettled();
        return;
      }
      expireLease();
      holds = -point;
      exports.succeed(direct(holds));
      place.assertSettled();
    }
  }

  @Test
  void aSourceThatBreaksOffLeavesTheExportAsItWas() {
    exports.influx.failAfterRows(exports.database, 1);

    assertThat(exports.fail(direct(1))).contains("cpu");

    assertHolds(0, place.visible());
    place.assertSettled();
  }

  @Test
  void aRunIsCancelledWhileItsSourceIsSilent() {
    exports.influx.delayQueries(exports.database, Duration.ofHours(1), Duration.ofHours(1));
    String id = exports.fixture().submit(direct(1));
    Eventually.holds(() -> place.manifest().writer().equals(id));

    exports.fixture().runner().cancel(id);

    assertThat(exports.fixture().outcome(id).status()).isEqualTo(Status.CANCELLED);
    assertHolds(0, place.visible());
  }

  @Test
  void aRunIsCancelledWhileS3IsSilent() {
    CompletableFuture<Void> stalled = new CompletableFuture<>();
    proxy.decide(call -> call.isPart() && stalled.complete(null) ? Fate.STALL : Fate.PASS);
    String id = exports.fixture().submit(proxied(1));
    Eventually.holds(stalled::isDone);

    exports.fixture().runner().cancel(id);

    assertThat(exports.fixture().outcome(id).status()).isEqualTo(Status.CANCELLED);
    assertHolds(0, place.visible());
  }

  @Test
  void aCancelledRunThatLeavesRowsTwiceSaysSo() {
    CompletableFuture<Void> stalled = new CompletableFuture<>();
    proxy.decide(
        call -> {
          if (call.deletesFile()) {
            stalled.complete(null);
          }
          return call.deletesFile() ? Fate.STALL : Fate.PASS;
        });
    String id = exports.fixture().submit(proxied(1));
    Eventually.holds(stalled::isDone);

    exports.fixture().runner().cancel(id);

    assertThat(exports.fixture().outcome(id).error()).contains("are committed", "rows twice");
    assertHolds(1, place.committed());
  }

  @ParameterizedTest
  @ValueSource(strings = {"upload", "publish", "commit"})
  void aPausedRunThatWasTakenForDeadChangesNothingWhenItWakes(String step) throws IOException {
    AtomicInteger manifests = new AtomicInteger();
    Predicate<Call> pauses =
        switch (step) {
          case "upload" -> Call::isPart;
          case "publish" -> Call::completes;
          default -> call -> call.writesManifest() && manifests.incrementAndGet() == 3;
        };
    CompletableFuture<Void> paused = new CompletableFuture<>();
    CompletableFuture<Void> woken = new CompletableFuture<>();
    proxy.decide(
        call -> {
          if (pauses.test(call)) {
            paused.complete(null);
            woken.join();
          }
          return Fate.PASS;
        });
    String sleeper = exports.fixture().submit(proxied(1));
    Eventually.holds(paused::isDone);
    expireLease();
    try (Exports elsewhere = new Exports()) {
      elsewhere.write("cpu,host=a v=1i 2024-01-01", "cpu,host=b v=1i 2024-01-01");
      elsewhere.succeed(elsewhere.job(query(2), place, KEYS));
    }

    woken.complete(null);

    assertThat(exports.fixture().outcome(sleeper).status()).isEqualTo(Status.FAILED);
    assertHolds(2, place.visible());
    place.assertSettled();
  }

  @Test
  void aRunIsRefusedWhileAnotherHoldsTheLease() throws IOException {
    try (var _ = place.store().lease(Duration.ofSeconds(1), () -> {})) {
      assertThat(exports.fail(exports.job(query(1), place, KEYS + ", lease_timeout: 18s")))
          .startsWith("Another run is writing to s3://");
    }
    assertHolds(0, place.visible());
  }

  @Test
  void withoutItsManifestAnExportIsNotWrittenTwice() throws IOException {
    Store.Versioned manifest = place.store().read(ManifestJson.NAME);
    place.store().replace(ManifestJson.NAME, "{\"files\": [".getBytes(UTF_8), manifest.version());
    assertThat(exports.fail(direct(1))).contains("manifest.json is damaged");

    place.store().delete(ManifestJson.NAME);

    assertThat(exports.fail(direct(1))).contains("has the files of an export, but not its");
    assertHolds(0, place.visible());
  }
}
