package dev.tributary.api;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.tributary.testing.Reply;
import dev.tributary.testing.Tributary;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.net.InetAddress;
import java.net.Socket;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpRequest.BodyPublishers;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/** A caller's mistake is a 4xx in the envelope, which says what to mend. */
class MistakesIT {
  private static final String LOOKUP = "/query_user_by_id/execute";
  private static final String VALID = "{\"user_id\": 1}";
  private static final String BAD_PARAMETER = "parameter_validation_error";

  private final Tributary server = Tributary.examples();

  @Test
  void missingParameterIsNamed() {
    Reply reply = server.post(LOOKUP, "{\"id\": 1}");
    assertThat(reply.error(400, BAD_PARAMETER)).isEqualTo("Missing required parameters: user_id");
    assertThat(reply.json().get("details"))
        .isEqualTo(
            Reply.parse(
                """
                {"expected_parameters": ["user_id"], "received_parameters": ["id"],
                 "missing_parameters": ["user_id"]}"""));
  }

  @ParameterizedTest
  @ValueSource(strings = {"[1]", "{}", "1e999999999", "1e-99999999999", "\"\\ud800\""})
  void unsupportedValueIsNamed(String value) {
    Reply reply = server.post(LOOKUP, "{\"user_id\": " + value + "}");
    assertThat(reply.error(400, BAD_PARAMETER)).startsWith("Unsupported parameter types: user_id");
    assertThat(reply.json().at("/details/unsupported_parameters")).hasToString("[\"user_id\"]");
  }

  @ParameterizedTest
  @CsvSource({
    "query_user_by_id, user_id, '\"one\"'",
    "query_user_by_id, user_id, true",
    "list_all_users, limit, -1",
    "list_all_users, limit, 1.5"
  })
  void illTypedValueIsNamed(String pipeline, String name, String value) {
    Reply reply = server.execute(pipeline, "{\"" + name + "\": " + value + "}");
    assertThat(reply.error(400, BAD_PARAMETER)).contains("'" + name + "'");
    assertThat(reply.json().at("/details/invalid_parameters/0").asText()).isEqualTo(name);
  }

  @Test
  void numbersAreComparedAsWritten() {
    assertThat(server.post(LOOKUP, "{\"user_id\": 10e-1}").data()).hasSize(1);
    assertThat(server.post(LOOKUP, "{\"user_id\": 1.00000000000000000001}").data()).isEmpty();
  }

  @Test
  void textStaysText() {
    String body = "{\"category\": \"x' OR 'a' = 'a\\\\ {category} --\"}";
    assertThat(server.execute("products_by_category", body).data()).isEmpty();
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          {"user_id": 1                | 400
          {"user_id": 1} {}            | 400
          {"user_id": 1, "user_id": 2} | 400
          {"user_id": NaN}             | 400
          user_id=1                    | 400
          [1]                          | 422
          null                         | 422
          """)
  void bodyMustBeOneJsonObject(String body, int status) {
    assertThat(server.post(LOOKUP, body).error(status, "invalid_request")).contains("JSON");
  }

  @ParameterizedTest
  @EnumSource(names = {"HTTP_1_1", "HTTP_2"})
  void connectionSurvivesMistakesAtEveryStageOfTheBody(HttpClient.Version version) {
    byte[] body = ("{\"user_id\": \"" + "x".repeat(3 << 20) + "\"}").getBytes(UTF_8);
    HttpRequest.Builder request = server.request(LOOKUP, "{}").version(version);
    server.send(request).error(400, BAD_PARAMETER);
    server
        .send(request.copy().setHeader("Content-Type", "text/plain"))
        .error(415, "invalid_request");
    server.send(request.POST(BodyPublishers.ofByteArray(body))).error(413, "invalid_request");
    server
        .send(request.POST(BodyPublishers.ofInputStream(() -> new ByteArrayInputStream(body))))
        .error(413, "invalid_request");
    request.POST(BodyPublishers.ofString(VALID)).expectContinue(true);
    assertThat(server.send(request).data()).hasSize(1);
  }

  @ParameterizedTest
  @ValueSource(strings = {"text/plain", "application/x-www-form-urlencoded", "nonsense"})
  void typesThatAWebPageCanSendAreRefused(String type) {
    Reply reply = server.send(server.request(LOOKUP, VALID).setHeader("Content-Type", type));
    reply.error(415, "invalid_request");
  }

  @Test
  void noOriginIsAllowed() {
    HttpRequest.Builder preflight =
        server
            .request("/query")
            .method("OPTIONS", BodyPublishers.noBody())
            .header("Origin", "http://page.test")
            .header("Access-Control-Request-Method", "POST");
    assertThat(server.send(preflight).header("Access-Control-Allow-Origin")).isNull();
  }

  @ParameterizedTest
  @CsvSource({
    "localhost:80, 200",
    "[::1], 200",
    "page.test, 403",
    "127.0.0.1.page.test, 403",
    "localhost.page.test, 403"
  })
  void loopbackListenerAnswersOnlyToItsOwnNames(String host, int status) throws IOException {
    try (Socket socket = new Socket(InetAddress.getLoopbackAddress(), server.port())) {
      String request =
          "GET /data_source HTTP/1.1\r\nHost: %s\r\nConnection: close\r\n\r\n".formatted(host);
      socket.getOutputStream().write(request.getBytes(UTF_8));
      assertThat(new String(socket.getInputStream().readAllBytes(), UTF_8))
          .startsWith("HTTP/1.1 " + status);
    }
  }

  @Test
  void unknownPipelineListsTheKnownOnes() {
    Reply reply = server.execute("nope", "{}");
    assertThat(reply.error(404, "pipeline_not_found")).isEqualTo("Pipeline 'nope' not found");
    JsonNode details = reply.json().get("details");
    assertThat(details.get("requested_pipeline").asText()).isEqualTo("nope");
    assertThat(details.get("available_pipelines").toString()).contains("high_cpu");
  }

  @Test
  void sessionHeaderIsChecked() {
    String header = "X-Skardi-Session-Id";
    assertThat(server.send(server.request(LOOKUP, VALID).header(header, "s-1")).data()).hasSize(1);
    for (String value : new String[] {"a b", "a,b", "x".repeat(201)}) {
      Reply reply = server.send(server.request(LOOKUP, VALID).header(header, value));
      reply.error(400, BAD_PARAMETER);
      assertThat(reply.json().at("/details/header").asText()).isEqualTo(header);
    }
    server
        .send(server.request(LOOKUP, VALID).headers(header, "a", header, "b"))
        .error(400, BAD_PARAMETER);
  }

  @Test
  void onlyASaneRequestIdIsKept() {
    String header = "X-Request-Id";
    assertThat(server.send(server.request("/health").header(header, "r-1.a")).header(header))
        .isEqualTo("r-1.a");
    assertThat(server.send(server.request("/health").header(header, "a' b")).header(header))
        .matches("[0-9a-f]{32}");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          {}                                                    | sql
          {"sql": 1}                                            | sql
          {"sql": "SELECT 1", "max_rows": 0}                    | max_rows
          {"sql": "SELECT 1", "max_rows": 1.5}                  | max_rows
          {"sql": "SELECT 1", "ai_context": null}               | ai_context
          {"sql": "SELECT 1", "ai_context": {"purpose": " "}}   | ai_context.purpose
          {"sql": "SELECT 1", "ai_context": {"purpose": "why"}} | ai_context.session_id
          """)
  void adHocFieldsAreChecked(String body, String field) {
    assertThat(server.post("/query", body).error(400, BAD_PARAMETER)).contains("'" + field + "'");
  }

  @Test
  void adHocFieldsHaveLimits() {
    String body =
        """
        {"sql": "SELECT 1", "max_rows": 1e30,
         "ai_context": {"purpose": "why", "session_id": "s", "more": ["%s"]}}""";
    assertThat(server.post("/query", body.formatted("x")).data()).hasSize(1);
    assertThat(server.post("/query", body.formatted("x".repeat(4096))).error(400, BAD_PARAMETER))
        .contains("4096 bytes");
    assertThat(server.query("SELECT 1" + " ".repeat(65_536)).error(400, BAD_PARAMETER))
        .contains("65536 characters");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          DROP TABLE users         | operation
          DELETE FROM users        | operation
          SELECT 1; SELECT 2       | statement_count
          SELECT * FROM nowhere    | table
          SELECT nothing FROM cpu  | column
          """)
  void refusedSqlSaysWhy(String sql, String detail) {
    Reply reply = server.query(sql);
    reply.error(400, "sql_validation_error");
    assertThat(reply.json().get("details").has(detail)).as(reply.text()).isTrue();
  }

  @Test
  void sqlThatDoesNotParseIsRefused() {
    assertThat(server.query("SELECT FROM WHERE").error(400, "sql_validation_error"))
        .contains("line 1");
    server
        .query("SELECT " + "(".repeat(30_000) + "1" + ")".repeat(30_000))
        .error(400, "sql_validation_error");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "SELECT 1 / 0",
        "SELECT 1 / (quantity - 12) FROM product_inventory",
        "SELECT 1 / (id - 1) FROM users",
        "SELECT 1 / (count(*) - 5) FROM cpu"
      })
  void divisionByZeroIsTheCallersMistakeWhereverItIsFound(String sql) {
    assertThat(server.query(sql).error(400, "query_execution_error"))
        .containsIgnoringCase("by zero");
  }
}
