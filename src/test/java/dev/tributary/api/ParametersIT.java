package dev.tributary.api;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.tributary.config.ParameterDefinition;
import dev.tributary.testing.Reply;
import dev.tributary.testing.Tributary;
import java.net.URLEncoder;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class ParametersIT {
  private static final String BAD_PARAMETER = "parameter_validation_error";

  private final Tributary server = Served.server();

  private JsonNode post(String pipeline, String body) {
    return server.execute(pipeline, body.replace('\'', '"')).data();
  }

  private List<String> plan(String pipeline, String body) {
    return server
        .post("/" + pipeline + "/explain", body.replace('\'', '"'))
        .data()
        .findValuesAsText("plan");
  }

  private List<String> names(String query) {
    return server.get("/users/execute?" + query).data().findValuesAsText("name");
  }

  @Test
  void aDefaultFillsInAndBoundsHold() {
    assertThat(post("users", "{'names': null}")).hasSize(2);
    assertThat(post("users", "{'names': null, 'n': 3}")).hasSize(3);
    for (String value : List.of("4", "0", "1.5", "null")) {
      String body = "{\"names\": null, \"n\": " + value + "}";
      assertThat(server.execute("users", body).error(400, BAD_PARAMETER)).contains("'n'");
    }
  }

  @Test
  void aListReachesEachSourceAsAnInList() {
    String users = "{'names': ['Bob Johnson', 'x\\u0027) OR 1=1 --']}";
    assertThat(post("users", users).findValuesAsText("name")).containsExactly("Bob Johnson");
    assertThat(plan("users", users)).anyMatch(line -> line.matches(".*SELECT.* IN .*Bob.*"));
    String hosts = "{'hosts': ['host3', 'host2'], 'since': '2023-01-01'}";
    assertThat(post("cpu", hosts).findValuesAsText("host"))
        .containsExactly("host2", "host2", "host3");
    assertThat(plan("cpu", hosts)).anyMatch(line -> line.matches(".*SELECT.*host3.*host2.*"));
  }

  @Test
  void theEmptyListAsksNoSource() {
    assertThat(post("users", "{'names': []}")).isEmpty();
    assertThat(plan("users", "{'names': []}")).noneMatch(line -> line.contains("SELECT"));
  }

  @Test
  void rowsJoinEachSource() {
    assertThat(post("joined", "{'rows': [[1, 2], {'n': 5, 'w': 0.5}, [-1, 9]]}"))
        .hasToString("[{\"found\":2,\"w\":2.5}]");
    assertThat(post("joined", "{'rows': []}")).hasToString("[{\"found\":0,\"w\":null}]");
    assertThat(post("racks", "{'racks': [['host1', 7], ['host3', 7], ['host9', 8]]}"))
        .hasToString("[{\"rack\":7,\"n\":3}]");
  }

  @Test
  void theLongestListAndTheMostRowsAreServedAndOneMoreIsRefused() {
    int most = ParameterDefinition.MAX_ITEMS;
    List<Integer> list = IntStream.range(0, most).map(i -> 3 * i).boxed().toList();
    int found = Math.ceilDiv(Served.MANY, 3);
    assertThat(post("some", "{'ns': " + list + "}").at("/0/found").asInt()).isEqualTo(found);
    List<List<Integer>> rows = list.stream().map(n -> List.of(n, 1)).toList();
    assertThat(post("joined", "{'rows': " + rows + "}").at("/0/w").asInt()).isEqualTo(found);
    assertThat(server.execute("some", "{\"ns\": [" + "1,".repeat(most) + "1]}").json().toString())
        .contains("more than 100000 items");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {"2023-11-14T22:14:00", "2023-11-14 22:14Z", "2023-11-15T08:44:00.000+10:30"})
  void aTimestampMeansTheSameWithOrWithoutAnOffset(String since) {
    JsonNode rows = server.get("/cpu/execute?since=" + URLEncoder.encode(since, UTF_8)).data();
    assertThat(rows.findValuesAsText("host")).containsExactly("host1", "host2");
  }

  @Test
  void aQueryStringSpellsEveryKindOfValue() {
    assertThat(names("names=Bob+Johnson")).containsExactly("Bob Johnson");
    assertThat(names("names=Bob%20Johnson&names=Alice+Smith&n=1")).containsExactly("Alice Smith");
    assertThat(names("names:json=null&n=3&N=9")).hasSize(3);
    assertThat(names("names:json=%5B%5D")).isEmpty();
    String text = "a;b=c&日+'\"%";
    assertThat(
            server
                .get("/echo/execute?format=" + URLEncoder.encode(text, UTF_8).replace("%3B", ";"))
                .data()
                .findValuesAsText("=text"))
        .containsExactly(text);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          n=1                         | Missing required parameters: names
          names=a&n=1&n=2             | n is an array
          names=a&n=                  | expected a number
          names:json=%5B              | must be one JSON value
          names:json=null&names=a     | must be the only value
          names=%FF                   | not percent-encoded UTF-8
          names=a&format=xml          | one of json, ndjson, csv, arrow, parquet
          """)
  void aBadQueryStringIsNamed(String query, String reason) {
    String type = query.contains("%FF") ? "invalid_request" : BAD_PARAMETER;
    assertThat(server.get("/users/execute?" + query).error(400, type)).contains(reason);
  }

  @Test
  void aPostDoesNotIgnoreAValueInItsUrl() {
    assertThat(server.post("/users/execute?n=3", "{\"names\": null}").error(400, BAD_PARAMETER))
        .contains("'n' belongs in the body");
  }

  @Test
  void analyzeIsTrueOrFalse() {
    Reply reply = server.post("/users/explain?analyze=1", "{\"names\": null}");
    assertThat(reply.error(400, BAD_PARAMETER)).contains("'analyze'", "true, false");
  }

  @Test
  void aPipelineHasItsOwnDeadline() {
    assertThat(server.execute("impatient", "{}").error(504, "query_timeout")).contains("300 ms");
    server.awaitIdle();
  }
}
