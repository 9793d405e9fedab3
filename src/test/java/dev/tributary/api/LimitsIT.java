package dev.tributary.api;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tributary.testing.ClickHouseServer;
import dev.tributary.testing.Deployment;
import dev.tributary.testing.Eventually;
import dev.tributary.testing.RawCall;
import dev.tributary.testing.Reply;
import dev.tributary.testing.Tributary;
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
            .pipeline("quotes", "SELECT repeat('\"', 2000000) AS text")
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
    server.awaitIdle();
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
  void deadlineEndsCallersWhoStopReadingOrSending() {
    try (RawCall reader = RawCall.post(server, "/all/execute", "{}");
        RawCall sender =
            new RawCall(
                server,
                "POST /all/execute HTTP/1.1\r\nHost: localhost\r\nContent-Type: application/json\r\n"
                    + "Content-Length: 2\r\n\r\n{")) {
      assertThat(sender.status()).isEqualTo(408);
      Eventually.holds(() -> server.log().contains("for all failed: 504 query_timeout"));
      server.awaitIdle();
      assertThat(reader.status()).isIn(200, 504);
    }
  }

  @Test
  void deadlineEndsACallerWhoDoesNotReadAToolsAnswer() {
    String call =
        """
        {"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": {"name": "quotes"}}""";
    try (RawCall reader = RawCall.post(server, "/mcp", call, "Connection: close")) {
      assertThat(reader.status()).isEqualTo(200);
      server.awaitIdle();
      assertThat(reader.read(Integer.MAX_VALUE).length()).isLessThan(8_000_000);
    }
  }
}
