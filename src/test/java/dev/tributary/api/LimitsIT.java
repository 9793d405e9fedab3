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
import java.net.http.HttpRequest;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;

/** A process with a short deadline. */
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
            .set("tributary.query.timeout", "2s")
            .set("tributary.log.slow-query", "1s")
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
  void deadlineStopsTheQueryAtItsSourceAndTheLogHasItWithoutItsValues() {
    String requestId = UUID.randomUUID().toString();
    HttpRequest.Builder request =
        server
            .request("/endless/execute", "{\"above\": 7654321}")
            .header("X-Request-Id", requestId);
    // On a busy machine, a cold process may use up the time before it reaches the source.
    AtomicBoolean seenRunning = new AtomicBoolean();
    Eventually.holds(
        () -> {
          CompletableFuture<Reply> reply = server.sendAsync(request.copy());
          Eventually.holds(
              () -> {
                seenRunning.set(SlowTables.isRunning(requestId));
                return seenRunning.get() || reply.isDone();
              });
          assertThat(reply.join().error(504, "query_timeout")).contains("2000 ms");
          return seenRunning.get();
        });
    Eventually.holds(() -> !SlowTables.isRunning(requestId));
    assertThat(server.log())
        .contains("Slow query: request " + requestId + " for endless")
        .doesNotContain("7654321");
  }

  @Test
  void deadlineEndsCallersWhoStopReadingOrSending() throws IOException {
    try (Socket reader = open("Content-Length: 2\r\n\r\n{}");
        Socket sender = open("Content-Length: 2\r\n\r\n{")) {

      assertThat(new String(sender.getInputStream().readNBytes(12), UTF_8)).endsWith(" 408");
      Eventually.holds(() -> server.log().contains("for all failed: 504 query_timeout"));
      SlowTables.awaitIdle(server);
      assertThat(new String(reader.getInputStream().readNBytes(12), UTF_8)).startsWith("HTTP/1.1");
    }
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
