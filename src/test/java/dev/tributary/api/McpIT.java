package dev.tributary.api;

import static dev.tributary.api.Guarded.SERVER;
import static dev.tributary.api.Guarded.as;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.json.JsonMapper;
import dev.tributary.testing.Eventually;
import dev.tributary.testing.Keys;
import dev.tributary.testing.Reply;
import io.modelcontextprotocol.client.McpClient;
import io.modelcontextprotocol.client.transport.HttpClientStreamableHttpTransport;
import io.modelcontextprotocol.json.McpJsonDefaults;
import io.modelcontextprotocol.modern.client.transport.HttpClientMcpTransport;
import io.modelcontextprotocol.modern.client.transport.McpHttpRequestCustomizer;
import io.modelcontextprotocol.spec.McpSchema.CallToolRequest;
import java.io.IOException;
import java.math.BigDecimal;
import java.net.InetAddress;
import java.net.Socket;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.function.BiFunction;
import java.util.function.Supplier;
import org.junit.jupiter.api.Nested;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class McpIT {
  private static final JsonMapper JSON = new JsonMapper();
  private static final Duration PATIENCE = Duration.ofMinutes(1);

  /** Either of the official SDK's clients, with its results as JSON. */
  record Client(Supplier<?> lister, BiFunction<String, Map<String, Object>, ?> caller) {
    static Client of(String revision, String credential) {
      String bearer = "Bearer " + credential;
      if (revision.startsWith("2025")) {
        var transport =
            HttpClientStreamableHttpTransport.builder(SERVER.uri("").toString())
                .httpRequestCustomizer((it, _, _, _, _) -> it.header("Authorization", bearer))
                .build();
        var client =
            McpClient.sync(transport)
                .requestTimeout(PATIENCE)
                .initializationTimeout(PATIENCE)
                .build();
        assertThat(client.initialize().protocolVersion()).isEqualTo(revision);
        return new Client(
            client::listTools,
            (name, values) ->
                client.callTool(CallToolRequest.builder(name).arguments(values).build()));
      }
      var transport =
          HttpClientMcpTransport.builder(SERVER.uri("/mcp"))
              .requestCustomizer(
                  McpHttpRequestCustomizer.fromSync((_, it, _) -> it.set("Authorization", bearer)))
              .build();
      var client =
          io.modelcontextprotocol.modern.client.McpClient.sync(transport)
              .roundTimeout(PATIENCE)
              .build();
      assertThat(client.discover().supportedVersions()).contains(revision);
      return new Client(
          () -> client.listTools().list(),
          (name, values) -> client.tool(name).arguments(values).call());
    }

    List<JsonNode> tools() {
      return JSON.valueToTree(lister.get()).get("tools").valueStream().toList();
    }

    List<String> names() {
      return tools().stream().map(tool -> tool.get("name").asText()).toList();
    }

    JsonNode tool(String name) {
      return tools().get(names().indexOf(name));
    }

    String text(String name, Map<String, Object> values, boolean error) {
      JsonNode result = JSON.valueToTree(caller.apply(name, values));
      assertThat(result.get("isError").asBoolean()).as("%s", result).isEqualTo(error);
      String text = result.at("/content/0/text").asText();
      if (!error) {
        assertThat(Reply.parse(result.get("structuredContent").toString()))
            .isEqualTo(Reply.parse(text));
      }
      return text;
    }

    @SuppressWarnings("unchecked")
    boolean fits(String name, String result) {
      Map<String, Object> schema = JSON.convertValue(tool(name).get("outputSchema"), Map.class);
      return McpJsonDefaults.getSchemaValidator().validate(schema, result).valid();
    }

    JsonNode call(String name, Map<String, Object> values) {
      return Reply.parse(text(name, values, false));
    }
  }

  @Nested
  @ParameterizedClass
  @ValueSource(strings = {"2025-11-25", "2026-07-28"})
  class OfficialClient {
    private final String revision;

    OfficialClient(String revision) {
      this.revision = revision;
    }

    private Client client(String key) {
      return Client.of(revision, Keys.of(key));
    }

    @Test
    void toolsAreThoseOfTheCallersRights() {
      assertThat(client("acme").names()).containsExactlyInAnyOrder("sales", "user");
      assertThat(client("only-sql").names()).containsExactly("query");
      assertThat(client("only-metadata").names()).containsExactly("list_data_sources");
      assertThat(client("admin").names()).contains("query_pipeline", "a_b_c_d_e_f_20___");
      for (String other : List.of("q", "query", "list_data_sources", "absent")) {
        assertThatThrownBy(() -> client("acme").call(other, Map.of()))
            .hasMessageFindingMatch("Unknown tool|isn't listed");
      }
    }

    @Test
    void toolHasThePipelinesTypesAndItsResultFitsThem() {
      Client client = client("admin");
      JsonNode input = client.tool("user").get("inputSchema");
      assertThat(input.at("/properties/id").toString())
          .contains("integer", "\"minimum\":1", "Whose name");
      assertThat(input.get("required")).hasToString("[\"id\"]");
      JsonNode result = client.call("user", Map.of("id", 1));
      assertThat(result.get("data")).hasToString("[{\"name\":\"Alice Smith\"}]");
      assertThat(client.fits("user", result.toString())).isTrue();
      assertThat(client.fits("user", result.toString().replace("name", "x"))).isFalse();
    }

    @Test
    void numbersKeepTheirDigitsInBothDirectionsAndMayBeNull() {
      String number = "12345678901234567890.0123456789";
      Client client = client("admin");
      String result = client.text("echo", Map.of("n", new BigDecimal(number)), false);
      assertThat(Reply.parse(result).at("/data/0/n").textValue()).isEqualTo(number);
      assertThat(client.fits("echo", result)).isTrue();
      assertThat(client.text("echo", Collections.singletonMap("n", null), false))
          .contains("[{\"n\":null}]");
    }

    @Test
    void claimChoosesTheRowsAndIsNoArgument() {
      Client client = Client.of(revision, Guarded.ISSUER.token(Map.of("tenant", "globex")));
      assertThat(client.tool("sales").at("/inputSchema/properties")).isEmpty();
      assertThat(client.call("sales", Map.of()).get("data")).hasToString("[{\"amount\":2}]");
      assertThat(client.text("sales", Map.of("tenant", "acme"), true))
          .contains("Unknown parameters: tenant");
      assertThat(client("admin").text("sales", Map.of(), true)).contains("forbidden");
    }

    @Test
    void failureIsAResultWithTheErrorEnvelope() {
      Client client = client("but-explain");
      assertThat(client.text("user", Map.of(), true)).contains("Missing required parameters: id");
      assertThat(client.text("user", Map.of("id", 0), true)).contains("parameter_validation_error");
      assertThat(client.text("query", Map.of("sql", "SELECT private_word"), true))
          .contains("sql_validation_error");
      assertThat(client.text("query", Map.of("sql", "EXPLAIN SELECT 1"), true))
          .contains("the right 'explain'");
      assertThat(SERVER.log()).doesNotContain("private_word");
    }

    @Test
    void builtInsQueryAndDescribeTheSources() {
      Client client = client("admin");
      JsonNode result =
          client.call(
              "query", Map.of("sql", "SELECT time FROM cpu", "max_rows", 1, "purpose", "a test"));
      assertThat(result.at("/data/0/time").asText()).endsWith("Z");
      assertThat(result.get("truncated").asBoolean()).isTrue();
      assertThat(client.text("list_data_sources", Map.of(), false)).contains("usage_user");
      assertThat(client.text("query_pipeline", Map.of(), false)).contains("the pipeline");
    }

    @Test
    void resultIsCutAtItsRowsAndRefusedPastItsBytes() {
      Client client = client("admin");
      String many = "SELECT number FROM counter";
      JsonNode result = client.call("query", Map.of("sql", many, "max_rows", 20_000));
      assertThat(result.get("rows").asInt()).isEqualTo(10_000);
      assertThat(result.get("truncated").asBoolean()).isTrue();
      String wide = "SELECT repeat(name, 200000) FROM users";
      assertThat(client.text("query", Map.of("sql", wide), true)).contains("result_too_large");
    }
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          400 | -32700 | {"jsonrpc":
          400 | -32600 | [{"jsonrpc":"2.0","id":1,"method":"ping"}]
          400 | -32700 | {"jsonrpc":"2.0","id":1,"method":"ping","params":{"n":1e9999999999}}
          400 | -32600 | null
          400 | -32600 | {"jsonrpc":"2.0","id":{},"method":"ping"}
          200 | -32601 | {"jsonrpc":"2.0","id":1,"method":"resources/list"}
          200 | -32602 | {"jsonrpc":"2.0","id":1,"method":"tools/call"}
          200 | -32602 | {"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":"q","arguments":3}}
          200 | -32602 | {"jsonrpc":"2.0","id":1,"method":"initialize"}
          400 | -32020 | {"jsonrpc":"2.0","id":1,"method":"tools/list","params":{"_meta":{"io.modelcontextprotocol/protocolVersion":"2026-07-28"}}}
          """)
  void badMessageGetsAJsonRpcError(int status, int code, String body) {
    Reply reply = as("admin").post("/mcp", body);
    assertThat(reply.json().at("/error/code").asInt()).as(reply.text()).isEqualTo(code);
    assertThat(reply.status()).isEqualTo(status);
  }

  @ParameterizedTest
  @CsvSource({"user, user, 200, Alice", "user, sales, 400, -32020", "q, q, 400, -32602"})
  void callMustAgreeWithItsHeadersAndBeOfAToolThatTheCallerHas(
      String tool, String header, int status, String content) {
    String body =
        """
        {"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":"%s","arguments":{"id":1},
         "_meta":{"io.modelcontextprotocol/protocolVersion":"2026-07-28",
                  "io.modelcontextprotocol/clientCapabilities":{}}}}"""
            .formatted(tool);
    Reply reply =
        SERVER.send(
            as("acme")
                .request("/mcp", body)
                .headers("MCP-Protocol-Version", "2026-07-28", "Mcp-Method", "tools/call")
                .header("Mcp-Name", header));
    assertThat(reply.text()).contains(content);
    assertThat(reply.status()).isEqualTo(status);
  }

  @Test
  void thereIsNoStreamToListenTo() {
    assertThat(as("admin").get("/mcp").status()).isEqualTo(405);
  }

  @Test
  void leavingStopsTheQueryAtItsSource() throws IOException {
    String id = UUID.randomUUID().toString();
    String body =
        """
        {"jsonrpc":"2.0","id":1,"method":"tools/call",
         "params":{"name":"query","arguments":{"sql":"SELECT max(n) FROM drip"}}}""";
    String request =
        """
        POST /mcp HTTP/1.1\r
        Host: localhost\r
        X-API-Key: %s\r
        X-Request-Id: %s\r
        Content-Type: application/json\r
        Content-Length: %d\r
        \r
        %s"""
            .formatted(Keys.of("admin"), id, body.length(), body);
    try (Socket socket = new Socket(InetAddress.getLoopbackAddress(), SERVER.port())) {
      socket.getOutputStream().write(request.getBytes(UTF_8));
      Eventually.holds(() -> SlowTables.isRunning(id));
    }
    Eventually.holds(() -> !SlowTables.isRunning(id));
    assertThat(as("admin").metric("tributary_errors_total{error_type=\"caller_left\""))
        .isPositive();
  }
}
