package dev.tributary.api;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.tributary.testing.ClickHouseServer;
import dev.tributary.testing.Deployment;
import dev.tributary.testing.Eventually;
import dev.tributary.testing.Reply;
import dev.tributary.testing.Tributary;
import java.io.IOException;
import java.net.InetAddress;
import java.net.Socket;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;

/** A process with room for one running query and one waiting, each for a few seconds. */
class LimitsIT {
  private static Tributary server;

  @BeforeAll
  static void start() {
    ClickHouseServer clickHouse = ClickHouseServer.shared();
    String database = clickHouse.createDatabase();
    clickHouse.execute("CREATE VIEW " + database + ".all AS SELECT number FROM system.numbers");
    server =
        SlowTables.endless(new Deployment(), database)
            .clickHouse(clickHouse.url(), database, "all")
            .pipeline("all", "SELECT number FROM \"all\"")
            .launch()
            .set("tributary.query.timeout", "4s")
            .set("tributary.query.max-running", 1)
            .set("tributary.query.max-queued", 1)
            .set("tributary.log.slow-query", "1s")
            .set("tributary.http.ad-hoc", "never")
            .set("tributary.http.admin", "never")
            .start();
  }

  @AfterAll
  static void stop() {
    server.close();
  }

  @AfterEach
  void nothingIsLeftBehind() {
    SlowTables.awaitIdle(server);
  }

  @Test
  void queriesRunWaitOrAreRefusedAndTheDeadlineStopsThem() {
    String requestId = UUID.randomUUID().toString();
    String body = "{\"above\": 7654321}";
    CompletableFuture<Reply> running =
        server.sendAsync(
            server.request("/endless/execute", body).header("X-Request-Id", requestId));
    Eventually.holds(() -> SlowTables.isRunning(requestId));
    CompletableFuture<Reply> waiting = server.sendAsync(server.request("/endless/execute", body));
    Eventually.holds(() -> server.metric("tributary_queries_queued") == 1);

    Reply refused = server.execute("endless", body);
    refused.error(429, "too_many_queries");
    assertThat(refused.header("Retry-After")).isEqualTo("1");

    assertThat(running.join().error(504, "query_timeout")).contains("4000 ms");
    Eventually.holds(() -> !SlowTables.isRunning(requestId));
    waiting.join().error(504, "query_timeout");
    assertThat(server.log())
        .contains("Slow query: request " + requestId + " for endless")
        .doesNotContain("7654321");
  }

  @Test
  void deadlineEndsCallersWhoStopReadingOrSending() throws IOException {
    try (Socket reader = open("Content-Length: 2\r\n\r\n{}");
        Socket sender = open("Content-Length: 2\r\n\r\n{")) {
      Eventually.holds(() -> server.metric("tributary_queries_running") == 1);
      assertThat(new String(sender.getInputStream().readNBytes(12), UTF_8)).endsWith(" 408");
      SlowTables.awaitIdle(server);
      assertThat(new String(reader.getInputStream().readNBytes(12), UTF_8)).startsWith("HTTP/1.1");
    }
  }

  @Test
  void routesThatAreSwitchedOffNameTheirSetting() {
    assertThat(server.query("SELECT 1").error(403, "forbidden")).contains("tributary.http.ad-hoc");
    assertThat(server.get("/queries").error(403, "forbidden")).contains("tributary.http.admin");
    server.send(server.request("/queries/1").DELETE()).error(403, "forbidden");
    server.post("/all/explain", "{}").error(403, "forbidden");
  }

  private static Socket open(String rest) throws IOException {
    Socket socket = new Socket(InetAddress.getLoopbackAddress(), server.port());
    String head = "POST /all/execute HTTP/1.1\r\nHost: localhost\r\n";
    socket
        .getOutputStream()
        .write((head + "Content-Type: application/json\r\n" + rest).getBytes(UTF_8));
    return socket;
  }
}
