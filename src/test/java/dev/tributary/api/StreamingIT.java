package dev.tributary.api;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.databind.JsonNode;
import dev.tributary.testing.ClickHouseServer;
import dev.tributary.testing.Deployment;
import dev.tributary.testing.Eventually;
import dev.tributary.testing.FaultProxy;
import dev.tributary.testing.InfluxServer;
import dev.tributary.testing.RawCall;
import dev.tributary.testing.Reply;
import dev.tributary.testing.SampleData;
import dev.tributary.testing.Tributary;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Large, slow and broken results, in 256 MiB of heap and 256 MiB off it. */
class StreamingIT {
  private static final int STALLED = 200;
  private static FaultProxy clickHouseProxy;
  private static FaultProxy influxProxy;
  private static Tributary server;

  private final String requestId = UUID.randomUUID().toString();

  @BeforeAll
  static void start() {
    ClickHouseServer clickHouse = ClickHouseServer.shared();
    String database = clickHouse.createDatabase();
    clickHouse.execute(
        """
        CREATE VIEW %s.many AS SELECT number AS n, concat('user-', toString(number)) AS name,
          number / 8 AS eighth FROM numbers(10000000)"""
            .formatted(database));
    clickHouse.execute(
        """
        CREATE VIEW %s.flawed AS SELECT number AS n, throwIf(number = 3000000) AS flaw
        FROM numbers(4000000)"""
            .formatted(database));
    clickHouseProxy = FaultProxy.to(clickHouse.url());
    influxProxy = FaultProxy.to(InfluxServer.shared().url());
    server =
        SlowTables.endless(new Deployment(), database)
            .clickHouse(clickHouse.url(), database, "many")
            .clickHouse(clickHouse.url(), database, "flawed")
            .clickHouse(clickHouseProxy.url(), SampleData.clickHouseDatabase(), "users")
            .influx(influxProxy.url(), SampleData.influxDatabase(), "cpu")
            .pipeline("many", "SELECT n, name, eighth FROM many")
            .pipeline("flawed", "SELECT n, flaw FROM flawed")
            .pipeline("users", "SELECT name FROM users")
            .pipeline("cpu", "SELECT host FROM cpu")
            .launch()
            .runtimeOptions("-Xmx256m", "-XX:MaxDirectMemorySize=128m")
            .set("tributary.memory.arrow", "128M")
            .set("tributary.query.max-running", 256)
            .set("tributary.query.timeout", "5m")
            .start();
  }

  @AfterAll
  static void stop() {
    server.terminate();
    clickHouseProxy.close();
    influxProxy.close();
    // A response that was broken off must not count as running when the process drains.
    assertThat(server.awaitExit().out()).doesNotContain("Timed out", "ERROR");
  }

  @AfterEach
  void nothingIsLeftBehind() {
    server.awaitIdle();
    assertThat(server.log()).doesNotContain("ERROR");
  }

  @Test
  void tenMillionRowsStream() throws IOException {
    HttpResponse<InputStream> response = server.stream(request("many", "{}"));
    assertThat(response.headers().firstValue("Transfer-Encoding")).hasValue("chunked");
    long sum = 0;
    long rows = -1;
    try (JsonParser json = new JsonFactory().createParser(response.body())) {
      for (JsonToken token; (token = json.nextToken()) != null; ) {
        if (token == JsonToken.VALUE_NUMBER_INT && json.currentName().equals("n")) {
          sum += json.getLongValue();
        } else if (token == JsonToken.VALUE_NUMBER_INT && json.currentName().equals("rows")) {
          rows = json.getLongValue();
        }
      }
    }
    assertThat(rows).isEqualTo(10_000_000);
    assertThat(sum).isEqualTo(rows * (rows - 1) / 2);
  }

  @Test
  void failureWithinTheFirstMegabyteHasAStatus() {
    String sql = "SELECT n, flaw FROM flawed WHERE n % 1000 = 0";
    Reply reply = server.post("/query", "{\"max_rows\": 9999, \"sql\": \"" + sql + "\"}");
    assertThat(reply.error(400, "query_execution_error")).contains("throwIf");
  }

  @ParameterizedTest
  @EnumSource(names = {"HTTP_1_1", "HTTP_2"})
  void laterFailureBreaksOffTheResponse(HttpClient.Version version) throws IOException {
    HttpResponse<InputStream> response = server.stream(request("flawed", "{}").version(version));
    ByteArrayOutputStream received = new ByteArrayOutputStream();
    try (InputStream body = response.body()) {
      assertThat(response.statusCode()).isEqualTo(200);
      assertThat(response.version()).isEqualTo(version);
      assertThatThrownBy(() -> body.transferTo(received)).isInstanceOf(IOException.class);
    }
    assertThat(received.toString(UTF_8).contains("]")).as("the rows are closed").isFalse();
  }

  @ParameterizedTest
  @EnumSource(names = {"HTTP_1_1", "HTTP_2"})
  void callerWhoLeavesInMidStreamStopsTheQuery(HttpClient.Version version) throws IOException {
    try (InputStream body = server.stream(request("many", "{}").version(version)).body()) {
      assertThat(body.readNBytes(2 << 20)).hasSize(2 << 20);
      assertThat(SlowTables.isRunning(requestId)).as("held up by back-pressure").isTrue();
    }
    Eventually.holds(() -> !SlowTables.isRunning(requestId));
  }

  @Test
  void callerWhoLeavesBeforeTheFirstRowStopsTheQuery() {
    try (RawCall _ =
        RawCall.post(server, "/endless/execute", "{\"above\":0}", "X-Request-Id: " + requestId)) {
      Eventually.holds(() -> SlowTables.isRunning(requestId));
    }
    Eventually.holds(() -> !SlowTables.isRunning(requestId));
    assertThat(server.metric("tributary_errors_total{error_type=\"caller_left\"")).isPositive();
  }

  @Test
  void runningQueryIsListedWithoutItsValuesAndCanBeCancelled() {
    CompletableFuture<Reply> reply = server.sendAsync(request("endless", "{\"above\": 7654321}"));
    Eventually.holds(() -> SlowTables.isRunning(requestId));
    Reply list = server.get("/queries");
    JsonNode query = list.json().at("/queries/0");
    assertThat(query.get("request_id").asText()).isEqualTo(requestId);
    assertThat(query.get("pipeline").asText()).isEqualTo("endless");
    assertThat(list.text()).doesNotContain("7654321");
    HttpRequest.Builder cancel = server.request("/queries/" + query.get("id")).DELETE();
    assertThat(server.send(cancel).status()).isEqualTo(200);
    reply.join().error(409, "query_cancelled");
    Eventually.holds(() -> !SlowTables.isRunning(requestId));
    server.send(cancel).error(404, "query_not_found");
  }

  @Test
  void truncatedAdHocQueryStopsItsSource() {
    Reply reply = server.send(identified("/query", "{\"sql\": \"SELECT name FROM many\"}"));
    assertThat(reply.data()).hasSize(1000);
    Eventually.holds(() -> !SlowTables.isRunning(requestId));
  }

  @Test
  @EnabledOnOs(OS.LINUX)
  void stalledSourceStreamsAddNoThreads() throws IOException {
    server.execute("users", "{}").data();
    server.execute("cpu", "{}").data();
    long before = threads();
    clickHouseProxy.stall();
    influxProxy.stall();
    List<CompletableFuture<Reply>> replies;
    try {
      replies =
          IntStream.range(0, STALLED)
              .mapToObj(i -> server.request(i % 2 == 0 ? "/users/execute" : "/cpu/execute", "{}"))
              .map(server::sendAsync)
              .toList();
      Eventually.holds(() -> server.metric("tributary_queries_running") == STALLED);
      Eventually.holds(() -> clickHouseProxy.openConnections() >= STALLED / 2);
      // The runtime's compiler and collector, and pools of fixed size, start threads on demand.
      assertThat(threads())
          .isLessThan(before + 10 + 2L * Runtime.getRuntime().availableProcessors());
    } finally {
      clickHouseProxy.heal();
      influxProxy.heal();
    }
    replies.forEach(reply -> assertThat(reply.join().data()).isNotEmpty());
  }

  private static long threads() throws IOException {
    try (Stream<Path> tasks = Files.list(Path.of("/proc/" + server.pid() + "/task"))) {
      return tasks.count();
    }
  }

  private HttpRequest.Builder request(String pipeline, String body) {
    return identified("/" + pipeline + "/execute", body);
  }

  private HttpRequest.Builder identified(String path, String body) {
    return server.request(path, body).header("X-Request-Id", requestId);
  }
}
