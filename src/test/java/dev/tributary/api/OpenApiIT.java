package dev.tributary.api;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.tributary.testing.Browser;
import dev.tributary.testing.Deployment;
import dev.tributary.testing.Eventually;
import dev.tributary.testing.Keys;
import dev.tributary.testing.Reply;
import dev.tributary.testing.Tributary;
import java.io.IOException;
import java.util.Map;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;

class OpenApiIT {
  private static Deployment files;
  private static Tributary process;
  private static Tributary server;

  @BeforeAll
  static void start() {
    Map<String, ?> parameters =
        Map.of("team", Map.of("claim", "team"), "least", Map.of("min", 0, "default", 1));
    files =
        new Deployment()
            .csv("scores", "team,score\nred,3\nblue,4\n")
            .pipeline(
                "my scores",
                "SELECT score, now() AS at FROM scores WHERE team = {team} AND score >= {least}",
                Map.of("parameters", parameters, "max_rows", 5))
            .pipeline("my-scores", "SELECT 1 AS one")
            .pipeline("changing", "SELECT 1 AS before");
    Keys keys = new Keys().add("all", "*").add("red", Map.of("team", "red"), "pipeline:my scores");
    process =
        files
            .launch()
            .set("tributary.access.keys-file", keys.writeTo(files))
            .set("tributary.reload.interval", "100ms")
            .start();
    server = process.as(Keys.of("all"));
  }

  @AfterAll
  static void stop() {
    process.close();
  }

  private static JsonNode document(Tributary caller) {
    Reply reply = caller.get("/q/openapi");
    assertThat(reply.status()).as(reply.text()).isEqualTo(200);
    return reply.json();
  }

  @Test
  void aPipelineHasItsSchemasFormatsAndErrors() {
    JsonNode document = document(server);
    JsonNode operation = document.at("/paths/~1v1~1my%20scores~1execute/post");
    assertThat(operation.at("/responses/200/content").fieldNames()).toIterable().hasSize(5);
    assertThat(operation.get("responses").fieldNames())
        .toIterable()
        .contains("400", "401", "403", "404", "429", "500", "503", "504");
    JsonNode schemas = document.at("/components/schemas");
    assertThat(schemas.at("/MyScoresParameters/properties"))
        .hasToString(
            "{\"least\":{\"type\":\"integer\",\"format\":\"int64\",\"minimum\":0,\"default\":1}}");
    assertThat(schemas.at("/MyScoresRow/properties/at/format").asText()).isEqualTo("date-time");

    Reply result = process.as(Keys.of("red")).post("/v1/my%20scores/execute", "{}");
    assertThat(result.json().fieldNames())
        .toIterable()
        .containsExactlyInAnyOrderElementsOf(schemas.at("/MyScoresResult/properties")::fieldNames);
    assertThat(server.post("/v1/none/execute", "{}").json().fieldNames())
        .toIterable()
        .containsExactlyElementsOf(schemas.at("/ErrorEnvelope/properties")::fieldNames);
  }

  @Test
  void namesThatDifferOnlyInPunctuationStayApartAndEveryReferenceResolves() {
    JsonNode document = document(server);
    assertThat(document.findValuesAsText("operationId"))
        .contains("myScores", "myScores2", "adHocQuery")
        .doesNotHaveDuplicates();
    assertThat(document.findValuesAsText("$ref"))
        .isNotEmpty()
        .allMatch(reference -> document.at(reference.substring(1)).isObject());
  }

  @Test
  void aCallerSeesOnlyWhatItMayUse() {
    Tributary red = process.as(Keys.of("red"));
    assertThat(document(red).get("paths").fieldNames())
        .toIterable()
        .containsExactly("/v1/my%20scores/execute");
    assertThat(document(red).toString()).doesNotContain("hanging", "team");
    assertThat(red.get("/pipelines").json().get("pipelines").findValuesAsText("name"))
        .containsExactly("my scores", "least");
    red.get("/pipeline/changing").error(403, "forbidden");
    process.get("/q/openapi").error(401, "unauthorized");
  }

  @Test
  void theDocumentFollowsAReload() {
    assertThat(document(server).at("/components/schemas/ChangingRow/required"))
        .hasToString("[\"before\"]");
    files.pipeline("changing", "SELECT 'x' AS after").publish();
    Eventually.holds(
        () -> document(server).at("/components/schemas/ChangingRow/properties").has("after"));
  }

  @Test
  void swaggerUiAsksForAKeyAndRunsAPipelineInABrowserThatReachesNoOtherHost() throws IOException {
    try (Browser browser = new Browser()) {
      browser.open(process.uri("/q/swagger-ui"));
      browser.await("#refusal", "key");
      assertThat(browser.errors()).singleElement().asString().contains("401");
      browser.type("credential", Keys.of("red") + "\n");
      browser.find(".opblock-summary-control").click();
      browser.find(".try-out__btn").click();
      browser.find("button.execute").click();
      browser.await(".live-responses-table", "\"score\": 3");
      browser.screenshot("swagger-ui");
      assertThat(browser.errors()).isEmpty();
    }
    process.get("/q/swagger-ui/..%2Fapplication.yaml").error(404, "not_found");
  }
}
