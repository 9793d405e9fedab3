package dev.tributary.api;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.tributary.testing.ClickHouseServer;
import dev.tributary.testing.Eventually;
import dev.tributary.testing.Reply;
import dev.tributary.testing.SampleData;
import dev.tributary.testing.Tributary;
import java.util.List;
import org.junit.jupiter.api.Test;

/** What the routes other than execute answer when all is well. */
class RoutesIT {
  private final Tributary server = Tributary.examples();

  @Test
  void healthProbesThePipelinesSources() {
    assertThat(server.get("/health").json().get("status").asText()).isEqualTo("healthy");
    JsonNode health = server.get("/health/federated_stock_value").json();
    assertThat(health.get("status").asText()).isEqualTo("healthy");
    assertThat(health.at("/pipeline/parameters")).hasToString("[\"warehouse\"]");
    assertThat(health.at("/data_sources/healthy").asInt()).isEqualTo(2);
    assertThat(health.at("/data_sources/checks").findValuesAsText("name"))
        .containsExactly("products", "product_inventory");
  }

  @Test
  void descriptionsAreJsonWhateverIsAccepted() {
    for (String accepted : List.of("text/html", "json")) {
      Reply reply = server.send(server.request("/data_source").header("Accept", accepted));
      assertThat(reply.status()).isEqualTo(200);
      assertThat(reply.header("Content-Type")).startsWith("application/json");
    }
  }

  @Test
  void kubernetesProbesAreUp() {
    for (String probe : List.of("live", "ready", "started")) {
      assertThat(server.get("/q/health/" + probe).json().get("status").asText()).isEqualTo("UP");
    }
    assertThat(server.health().get("source:cpu").asText()).isEqualTo("up");
  }

  @Test
  void pipelinesAreListedWithTheirParameters() {
    JsonNode list = server.get("/pipelines").json();
    assertThat(list.get("count").asInt()).isEqualTo(list.get("pipelines").size());
    assertThat(list.get("pipelines").findValuesAsText("endpoint")).contains("/high_cpu/execute");
    JsonNode pipeline = server.get("/pipeline/high_cpu").json().get("pipeline");
    assertThat(pipeline.get("version").asText()).isEqualTo("1.0");
    assertThat(pipeline.get("created_at").isNull()).isTrue();
    assertThat(pipeline.at("/parameters/0/name").asText()).isEqualTo("threshold");
    assertThat(pipeline.at("/parameters/0/type").asText()).isEqualTo("Float64");
    assertThat(pipeline.at("/parameters/0/json_schema/type")).hasToString("[\"number\",\"null\"]");
  }

  @Test
  void sourcesAreListedWithTheirTablesAndNoSecret() {
    Reply reply = server.get("/data_source");
    JsonNode users = reply.json().at("/data/0");
    assertThat(users.get("url").asText()).isEqualTo(ClickHouseServer.shared().url());
    assertThat(users.get("path").isNull()).isTrue();
    assertThat(users.at("/tables/0/schema/0"))
        .hasToString("{\"name\":\"id\",\"type\":\"UInt32\",\"nullable\":false}");
    assertThat(reply.text())
        .contains("ch_catalog." + SampleData.clickHouseDatabase() + ".orders")
        .doesNotContain(SampleData.environment().get("INFLUXDB_TOKEN"));
  }

  @Test
  void adHocSqlIsCutAtMaxRowsAndSaysSo() {
    String body = "{\"sql\": \"SELECT id FROM users ORDER BY id\", \"max_rows\": %d}";
    Reply cut = server.post("/query", body.formatted(2));
    assertThat(cut.data()).hasToString("[{\"id\":1},{\"id\":2}]");
    assertThat(cut.json().get("truncated").asBoolean()).isTrue();
    Reply whole = server.post("/query", body.formatted(3));
    assertThat(whole.data()).hasSize(3);
    assertThat(whole.json().get("truncated").asBoolean()).isFalse();
  }

  @Test
  void explainShowsWhatTheSourceIsSent() {
    assertThat(plan(server.post("/cpu_by_host/explain", "{\"host\": \"host7\"}")))
        .contains("Fetch from cpu", "host7")
        .doesNotContain("rows=");
    assertThat(plan(server.query("EXPLAIN SELECT count(*) FROM users")))
        .contains("Fetch from users")
        .doesNotContain("rows=");
  }

  @Test
  void explainAnalyzeRunsTheQueryAndCountsItsRows() {
    assertThat(plan(server.post("/cpu_by_host/explain?analyze=true", "{\"host\": \"host1\"}")))
        .contains("rows=2 bytes=");
    assertThat(plan(server.query("EXPLAIN ANALYZE SELECT name FROM users"))).contains("rows=3");
  }

  @Test
  void metricsCountRequestsAndWhatSourcesSent() {
    String successes = "tributary_requests_total{pipeline=\"high_cpu\",status=\"success\"";
    String rows = "tributary_source_rows_total{source=\"cpu\"";
    Eventually.holds(() -> server.metric("tributary_queries_running") == 0);
    double successesBefore = server.metric(successes);
    double rowsBefore = server.metric(rows);
    server.execute("high_cpu", "{\"threshold\": 50}").data();
    server.execute("high_cpu", "{}").error(400, "parameter_validation_error");
    Eventually.holds(() -> server.metric(successes) == successesBefore + 1);
    assertThat(server.metric(rows)).isEqualTo(rowsBefore + 2);
    for (String series :
        List.of(
            "tributary_errors_total{error_type=\"parameter_validation_error\",pipeline=\"high_cpu\"",
            "tributary_request_duration_seconds_bucket{pipeline=\"high_cpu\",le=\"30.0\"",
            "tributary_source_bytes_total{source=\"cpu\"",
            "tributary_source_query_duration_seconds_sum{source=\"cpu\"",
            "tributary_source_up{source=\"cpu\"",
            "tributary_memory_arrow_limit_bytes")) {
      assertThat(server.metric(series)).as(series).isPositive();
    }
  }

  @Test
  void namesThatCallersMakeUpNeverBecomeLabels() {
    server.execute("made_up_1", "{}").error(404, "pipeline_not_found");
    server.get("/made_up_2/x/y").error(404, "not_found");
    server.send(server.request("/made_up_3/execute").DELETE()).error(405, "invalid_request");
    server.get("/health/made_up_4").error(404, "pipeline_not_found");
    assertThat(server.get("/q/metrics").text()).contains("(unknown)").doesNotContain("made_up");
  }

  private static String plan(Reply reply) {
    return String.join("\n", reply.data().findValuesAsText("plan"));
  }
}
