package dev.tributary.api;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.tributary.testing.Certificates;
import dev.tributary.testing.ClickHouseServer;
import dev.tributary.testing.Deployment;
import dev.tributary.testing.Eventually;
import dev.tributary.testing.FaultProxy;
import dev.tributary.testing.InfluxServer;
import dev.tributary.testing.Reply;
import dev.tributary.testing.SampleData;
import dev.tributary.testing.Tributary;
import java.io.IOException;
import java.nio.file.Files;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** Files change and sources come and go, and the process stays. */
class ReloadIT {
  private final ClickHouseServer clickHouse = ClickHouseServer.shared();
  private final String database = SampleData.clickHouseDatabase();

  @Test
  void sourceThatIsDownFailsOnlyItsOwnPipelinesAndRecovers() {
    try (FaultProxy proxy = FaultProxy.to(clickHouse.url())) {
      proxy.down();
      Deployment files =
          new Deployment()
              .clickHouse(proxy.url(), database, "users")
              .influx(InfluxServer.shared().url(), SampleData.influxDatabase(), "cpu")
              .pipeline("users", "SELECT name FROM users")
              .pipeline("cpu", "SELECT host FROM cpu");
      try (Tributary server = attentive(files).set("tributary.sources.required", false).start()) {
        assertOnlyUsersAreDown(server);
        assertThat(server.health().get("pipeline:users").asText()).isEqualTo("waiting for users");
        server.query("SELECT * FROM users").error(503, "data_source_error");

        files.pipeline("one", "SELECT 1 AS n").publish();
        Eventually.holds(() -> server.execute("one", "{}").status() == 200);

        proxy.up();
        Eventually.holds(() -> server.execute("users", "{}").status() == 200);
        assertThat(server.metric("tributary_source_up{source=\"users\"")).isOne();

        proxy.down();
        Eventually.holds(() -> server.metric("tributary_source_up{source=\"users\"") == 0);
        assertOnlyUsersAreDown(server);
        files.pipeline("ids", "SELECT id FROM users").publish();
        Eventually.holds(() -> server.execute("ids", "{}").status() == 503);

        proxy.up();
        assertThat(server.execute("ids", "{}").data()).hasSize(3);
        Eventually.holds(() -> server.health().get("source:users").asText().equals("up"));
      }
    }
  }

  @Test
  void changedFilesAreTakenWithoutDroppingARequestAndBrokenOnesAreNot() {
    String sql = "SELECT %d AS version, count(*) AS n FROM users";
    Deployment files =
        new Deployment()
            .clickHouse(clickHouse.url(), database, "users")
            .pipeline("count", sql.formatted(0));
    AtomicBoolean stop = new AtomicBoolean();
    try (FaultProxy proxy = FaultProxy.to(clickHouse.url());
        Tributary server = attentive(files).start()) {
      List<CompletableFuture<Void>> callers =
          Stream.generate(
                  () ->
                      CompletableFuture.runAsync(
                          () -> callUntil(stop, server), Thread::startVirtualThread))
              .limit(3)
              .toList();
      for (int version = 1; version <= 4; version++) {
        // Each version also replaces the source that the running queries use.
        files.clickHouse(version % 2 == 0 ? clickHouse.url() : proxy.url(), database, "users");
        files.pipeline("count", sql.formatted(version)).publish();
        int expected = version;
        Eventually.holds(() -> version(server) == expected);
      }

      files.pipeline("count", "SELECT nothing FROM users").publish();
      Eventually.holds(() -> server.metric("tributary_reload_failing") == 1);
      assertThat(version(server)).isEqualTo(4);
      assertThat(server.health().get("reload").asText()).contains("0.yaml", "count", "nothing");
      Eventually.holds(() -> server.log().contains("The changed files are refused"));

      files.pipeline("count", sql.formatted(5)).publish();
      Eventually.holds(() -> server.metric("tributary_reload_failing") == 0);
      assertThat(version(server)).isEqualTo(5);
      assertThat(server.metric("tributary_reloads_total{result=\"refused\"")).isOne();
      stop.set(true);
      callers.forEach(CompletableFuture::join);
      server.awaitIdle();
    } finally {
      stop.set(true);
    }
  }

  @Test
  void replacedPemFilesAreUsedAndBrokenOnesAreNot() throws IOException {
    Certificates accepted = Certificates.shared();
    InfluxServer influx = InfluxServer.shared();
    try (FaultProxy toUsers = FaultProxy.mutualTls(clickHouse.url(), accepted);
        FaultProxy toCpu = FaultProxy.mutualTls(influx.url(), accepted)) {
      Deployment files =
          new Deployment()
              .clickHouse(toUsers.url(), database, "users")
              .influx(toCpu.url(), SampleData.influxDatabase(), "cpu")
              .pipeline("both", "SELECT name, host FROM users, cpu");
      installPemFiles(files, Certificates.create("dns:localhost"));
      try (Tributary server = attentive(files).set("tributary.sources.required", false).start()) {
        server.execute("both", "{}").error(503, "data_source_error");

        installPemFiles(files, accepted);
        Eventually.holds(() -> server.execute("both", "{}").status() == 200);

        files.file("key_file", "hunter2");
        Eventually.holds(() -> server.metric("tributary_reload_failing") == 1);
        assertThat(server.health().get("reload").asText()).contains("key_file");
        assertThat(server.health() + server.log()).doesNotContain("hunter2");
        assertThat(server.execute("both", "{}").data()).hasSize(15);

        installPemFiles(files, accepted);
        Eventually.holds(() -> server.metric("tributary_reload_failing") == 0);
      }
    }
  }

  private static void installPemFiles(Deployment files, Certificates from) throws IOException {
    files.optionFile("ca_file", Files.readString(from.ca()));
    files.optionFile("cert_file", Files.readString(from.clientCertificate()));
    files.optionFile("key_file", Files.readString(from.clientKey()));
  }

  private static Tributary.Launch attentive(Deployment files) {
    return files
        .launch()
        .set("tributary.reload.interval", "100ms")
        .set("tributary.sources.probe-interval", "200ms");
  }

  private static void assertOnlyUsersAreDown(Tributary server) {
    Reply reply = server.execute("users", "{}");
    reply.error(503, "data_source_error");
    assertThat(reply.header("Retry-After")).isNotNull();
    assertThat(server.execute("cpu", "{}").data()).hasSize(5);
    assertThat(server.get("/q/health/ready").status()).isEqualTo(200);
    assertThat(server.health().get("source:users").asText()).startsWith("down");
    JsonNode health = server.get("/health/users").json();
    assertThat(health.get("status").asText()).isEqualTo("degraded");
    assertThat(health.at("/data_sources/checks/0/accessible").asBoolean()).isFalse();
    assertThat(server.get("/health/cpu").json().get("status").asText()).isEqualTo("healthy");
  }

  private static void callUntil(AtomicBoolean stop, Tributary server) {
    for (int last = 0; !stop.get(); ) {
      int version = version(server);
      assertThat(version).isGreaterThanOrEqualTo(last);
      last = version;
    }
  }

  private static int version(Tributary server) {
    JsonNode row = server.execute("count", "{}").data().get(0);
    assertThat(row.get("n").asInt()).isEqualTo(3);
    return row.get("version").asInt();
  }
}
