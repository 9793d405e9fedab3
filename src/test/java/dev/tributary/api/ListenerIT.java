package dev.tributary.api;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.sun.net.httpserver.HttpServer;
import dev.tributary.testing.Certificates;
import dev.tributary.testing.ClickHouseServer;
import dev.tributary.testing.Deployment;
import dev.tributary.testing.Eventually;
import dev.tributary.testing.FaultProxy;
import dev.tributary.testing.Reply;
import dev.tributary.testing.SampleData;
import dev.tributary.testing.Tributary;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.http.HttpClient;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.MethodOrderer;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestMethodOrder;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.FieldSource;

/** A process with HTTPS, JSON logs and traces, and room for one running and one waiting query. */
@TestMethodOrder(MethodOrderer.OrderAnnotation.class)
class ListenerIT {
  static final List<String> NAMES =
      List.of("query", "health", "q", "pipeline", "queries", "execute", "a/b c+d;e?f%20#", "日本");

  private static final List<String> EXPORTS = new CopyOnWriteArrayList<>();
  private static HttpServer collector;
  private static FaultProxy proxy;
  private static Tributary server;

  @BeforeAll
  static void start() throws IOException {
    collector = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
    collector.createContext(
        "/v1/traces",
        exchange -> {
          try (exchange) {
            EXPORTS.add(new String(exchange.getRequestBody().readAllBytes(), UTF_8));
            exchange.sendResponseHeaders(200, -1);
          }
        });
    collector.start();
    proxy = FaultProxy.to(ClickHouseServer.shared().url());
    Deployment files =
        new Deployment()
            .clickHouse(proxy.url(), SampleData.clickHouseDatabase(), "users")
            .csv("pets", "owner,pet\n1,cat\n")
            .pipeline("pets", "SELECT pet FROM users JOIN pets ON id = owner WHERE name <> {name}");
    NAMES.forEach(name -> files.pipeline(name, "SELECT '" + name + "' AS name"));
    server =
        files
            .launch()
            .set("tributary.http.tls-certificate", Certificates.shared().serverCertificate())
            .set("tributary.http.tls-key", Certificates.shared().serverKey())
            .set("tributary.log.json", true)
            .set("tributary.log.slow-query", "PT0.000001S")
            .set(
                "tributary.tracing.endpoint",
                "http://127.0.0.1:" + collector.getAddress().getPort())
            .set("tributary.tracing.protocol", "http/protobuf")
            .set("quarkus.otel.bsp.schedule.delay", "100ms")
            .set("tributary.shutdown.delay", "2s")
            .set("tributary.query.max-running", 1)
            .set("tributary.query.max-queued", 1)
            .start();
  }

  @AfterAll
  static void stop() {
    server.close();
    proxy.close();
    collector.stop(0);
  }

  @Test
  void onePortSpeaksHttpsInBothVersions() {
    assertThat(server.log()).containsPattern("Listening on: https://127.0.0.1:\\d+\"");
    for (var version : List.of(HttpClient.Version.HTTP_1_1, HttpClient.Version.HTTP_2)) {
      Reply reply =
          server.send(server.request("/pets/execute", "{\"name\":\"\"}").version(version));
      assertThat(reply.data()).hasToString("[{\"pet\":\"cat\"}]");
    }
    server.awaitIdle();
    assertThat(server.metric("tributary_requests_total{pipeline=\"pets\",status=\"error\""))
        .isZero();
  }

  @ParameterizedTest
  @FieldSource("NAMES")
  void anyNameWorksAtTheEndpointThatIsListedForIt(String name) {
    String endpoint =
        server
            .get("/pipelines")
            .json()
            .get("pipelines")
            .valueStream()
            .filter(pipeline -> pipeline.get("name").asText().equals(name))
            .findFirst()
            .orElseThrow()
            .get("endpoint")
            .asText();
    assertThat(server.post(endpoint, "{}").data().at("/0/name").asText()).isEqualTo(name);
    String segment = endpoint.substring(0, endpoint.length() - "/execute".length());
    assertThat(server.post(segment + "/explain", "{}").data()).isNotEmpty();
    for (String route : List.of("/pipeline", "/health")) {
      assertThat(server.get(route + segment).json().at("/pipeline/name").asText()).isEqualTo(name);
    }
  }

  @Test
  void traceHasASpanForEachSourceQueryAndLogLinesAreJsonWithItsId() {
    // In OTLP an id is raw bytes, and these are the letters a to p.
    String traceId = "6162636465666768696a6b6c6d6e6f70";
    server
        .send(
            server
                .request("/pets/execute", "{\"name\": \"private value\"}")
                .header("traceparent", "00-" + traceId + "-0102030405060708-01")
                .header("X-Request-Id", "traced"))
        .data();
    Eventually.holds(() -> String.join("", EXPORTS).contains("traced"));
    Eventually.holds(() -> String.join("", EXPORTS).split("abcdefghijklmnop", -1).length == 4);
    assertThat(String.join("", EXPORTS))
        .contains("POST pets", "query users", "query pets")
        .doesNotContain("private");

    List<JsonNode> lines = server.log().lines().map(Reply::parse).toList();
    assertThat(lines)
        .filteredOn(line -> line.get("message").asText().contains("request traced"))
        .singleElement()
        .satisfies(
            line -> {
              assertThat(line.at("/mdc/request_id").asText()).isEqualTo("traced");
              assertThat(line.at("/mdc/trace_id").asText()).isEqualTo(traceId);
            });
  }

  @Test
  void queriesRunWaitOrAreRefused() {
    String body = "{\"name\": \"\"}";
    List<CompletableFuture<Reply>> admitted;
    proxy.stall();
    try {
      admitted =
          Stream.generate(() -> server.sendAsync(server.request("/pets/execute", body)))
              .limit(2)
              .toList();
      Eventually.holds(() -> server.metric("tributary_queries_queued") == 1);
      Reply refused = server.execute("q", body);
      refused.error(429, "too_many_queries");
      assertThat(refused.header("Retry-After")).isEqualTo("1");
      assertThat(server.get("/queries").json().findValuesAsText("state"))
          .containsExactly("running", "queued");
    } finally {
      proxy.heal();
    }
    admitted.forEach(reply -> assertThat(reply.join().data()).hasSize(1));
  }

  @Test
  @Order(Integer.MAX_VALUE)
  void sigtermLetsRunningRequestsFinish() {
    proxy.stall();
    CompletableFuture<Reply> reply =
        server.sendAsync(server.request("/pets/execute", "{\"name\": \"\"}"));
    Eventually.holds(() -> server.metric("tributary_queries_running") == 1);
    server.terminate();
    Eventually.holds(() -> server.get("/q/health/ready").status() == 503);
    Eventually.holds(() -> server.log().contains("Waiting for HTTP requests to complete"));
    proxy.heal();
    assertThat(reply.join().data()).hasSize(1);
    Tributary.Exit exit = server.awaitExit();
    assertThat(exit.out()).contains("All HTTP requests complete", "stopped in");
    assertThat(exit.out()).doesNotContain("\"ERROR\"");
    assertThat(exit.err()).isEmpty();
  }
}
