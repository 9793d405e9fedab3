package dev.tributary.api;

import static dev.tributary.api.Guarded.SERVER;
import static dev.tributary.api.Guarded.as;
import static org.assertj.core.api.Assertions.assertThat;

import dev.tributary.testing.Eventually;
import dev.tributary.testing.Keys;
import dev.tributary.testing.Reply;
import dev.tributary.testing.Tributary;
import java.net.http.HttpRequest;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/** API keys and their rights, on every route. */
class AccessIT {
  private static final String USER = "{\"id\": 1}";

  static List<Route> guardedRoutes() {
    return Route.all().stream().filter(route -> !route.isOpen()).toList();
  }

  @ParameterizedTest
  @MethodSource("guardedRoutes")
  void routeRefusesStrangersAndEachKeyThatLacksOneOfItsRights(Route route) {
    for (Tributary stranger : List.of(SERVER, as("nobody"))) {
      Reply refused = call(stranger, route);
      refused.error(401, "unauthorized");
      assertThat(refused.header("WWW-Authenticate")).isEqualTo("Bearer");
    }
    for (Right right : route.needs().value()) {
      assertThat(call(as("but-" + right.word()), route).error(403, "forbidden"))
          .contains("the right '" + right.word());
    }
    assertThat(call(as("admin"), route).status()).isNotIn(401, 403, 500);
  }

  private static Reply call(Tributary caller, Route route) {
    HttpRequest.Builder request = caller.request(route.path().replaceAll("\\{.*?}", "user"), USER);
    return caller.send(
        route.verb().equals("POST")
            ? request
            : request.method(route.verb(), HttpRequest.BodyPublishers.noBody()));
  }

  @Test
  void keyRunsAndListsOnlyItsOwnPipelines() {
    Tributary acme = as("acme");
    assertThat(acme.execute("user", USER).data()).hasSize(1);
    assertThat(acme.get("/caller").text())
        .contains("\"name\":\"acme\",\"rights\":[\"pipeline:sales\",\"pipeline:user\"]");
    for (String other : List.of("q", "sales_by_account", "absent")) {
      acme.execute(other, "{}").error(403, "forbidden");
      acme.get("/pipeline/" + other).error(403, "forbidden");
    }
    assertThat(acme.get("/pipelines").json().get("pipelines").valueStream())
        .map(pipeline -> pipeline.get("name").asText())
        .containsExactlyInAnyOrder("sales", "user");
  }

  @Test
  void rightIsCheckedAgainstTheNameThatRuns() {
    String segment = OpenApiDocument.segment(Guarded.ODD_NAME);
    assertThat(as("odd").execute(segment, "{}").data()).hasSize(1);
    assertThat(as("odd").execute("q", "{}").data()).hasSize(1);
    for (String spelling : List.of("%75ser", "q/../user", "user;q", "q;/../user")) {
      assertThat(as("odd").execute(spelling, USER).status()).as(spelling).isIn(403, 404);
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"EXPLAIN SELECT 1", "/* x */ explain analyze SELECT 1"})
  void explainingAdHocSqlNeedsBothRights(String sql) {
    assertThat(as("but-explain").query(sql).error(403, "forbidden")).contains("'explain'");
    assertThat(as("but-pipeline").query(sql).data()).isNotEmpty();
  }

  @Test
  void claimOfAKeyChoosesTheRowsWhateverTheCallerSends() {
    for (String body : List.of("{}", "{\"tenant\": \"globex\"}", "{\"tenant\": null}")) {
      assertThat(as("acme").execute("sales", body).data()).hasToString("[{\"amount\":1}]");
    }
    assertThat(as("acme").get("/sales/execute?tenant=globex").data())
        .hasToString("[{\"amount\":1}]");
    assertThat(as("admin").execute("sales", "{\"tenant\": \"acme\"}").error(403, "forbidden"))
        .contains("claim 'tenant'");
  }

  @Test
  void failureQuotesARowOnlyToACallerWhoMayReadThemAll() {
    assertThat(as("admin").execute("sales_cast", "{}").error(400, "query_execution_error"))
        .contains("Cannot cast 'acme'");
    String call =
        """
        {"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":"sales_cast"}}""";
    Tributary caller = as("but-sql");
    for (Reply reply : List.of(caller.execute("sales_cast", "{}"), caller.post("/mcp", call))) {
      assertThat(reply.text()).contains("a failed cast", "right 'sql'").doesNotContain("acme");
    }
    assertThat(SERVER.log()).doesNotContain("Cannot cast");
  }

  @Test
  void keyGoesInEitherHeaderAndNoCacheKeepsItsResponses() {
    String key = Keys.of("acme");
    Reply reply = SERVER.send(SERVER.request("/user/execute", USER).header("X-API-Key", key));
    assertThat(reply.data()).hasSize(1);
    assertThat(List.of(reply, send("/pipelines", "X-API-Key", key)))
        .allMatch(it -> it.header("Cache-Control").contains("no-store"));
    assertThat(send("/pipelines", "Authorization", "bearer  " + key).status()).isEqualTo(200);
    assertThat(
            send("/pipelines", "X-API-Key", key, "Authorization", "Bearer " + Keys.of("admin"))
                .error(401, "unauthorized"))
        .contains("more than one");
  }

  @ParameterizedTest
  @ValueSource(strings = {"/q/health", "/q/health/ready", "/q/health/live", "/q/health/started"})
  void probesNeedNoCredentialAndTellOnlyTheStatus(String path) {
    Reply reply = SERVER.get(path);
    assertThat(reply.status()).isEqualTo(200);
    assertThat(reply.json().get("status").asText()).isEqualTo("UP");
    assertThat(reply.text() + as("but-metadata").get(path).text()).doesNotContain("users");
  }

  @ParameterizedTest
  @CsvSource({
    "/q/metrics, metrics, tributary_access_refusals_total",
    "/q/metrics/, metrics, tributary_access_refusals_total",
    "/q/health/../metrics, metrics, tributary_access_refusals_total",
    "/q/swagger-ui/%2e%2e/metrics, metrics, tributary_access_refusals_total",
    "//%71//metrics, metrics, tributary_access_refusals_total",
    "/q/health/well, metadata, checks"
  })
  void quarkusRoutesNeedTheirRightInAnySpelling(String path, String right, String content) {
    SERVER.get(path).error(401, "unauthorized");
    as("but-" + right).get(path).error(403, "forbidden");
    assertThat(as("only-" + right).get(path).text()).contains(content);
  }

  @Test
  void readinessNamesTheSourcesToThoseWhoMaySeeThem() {
    assertThat(as("only-metadata").health().get("source:users").asText()).isEqualTo("up");
  }

  @Test
  void keysAreAddedAndRevokedWhileItRunsAndNeverLogged() {
    Guarded.KEYS.add("passing", "sql").writeTo(Guarded.FILES);
    Eventually.holds(() -> as("passing").query("SELECT 1").status() == 200);
    Guarded.KEYS.remove("passing").writeTo(Guarded.FILES);
    Eventually.holds(() -> as("passing").query("SELECT 1").status() == 401);
    assertThat(as("admin").metric("tributary_access_refusals_total{status=\"401\"")).isPositive();
    assertThat(SERVER.log()).doesNotContain(Keys.of(""));
  }

  @ParameterizedTest
  @CsvSource({
    "Sec-Fetch-Site, cross-site, 403",
    "Sec-Fetch-Site, same-site, 403",
    "Sec-Fetch-Site, same-origin, 200",
    "Sec-Fetch-Site, none, 200",
    "Origin, null, 403",
    "Origin, http://127.0.0.1, 403",
    "Origin, https://app.example.com.page.test, 403"
  })
  void pageOfAnotherSiteIsRefusedEvenOnOpenRoutes(String header, String value, int status) {
    Reply reply = send("/health", header, value);
    assertThat(reply.status()).isEqualTo(status);
    assertThat(reply.header("Access-Control-Allow-Origin")).isNull();
  }

  @Test
  void allowedOriginGetsCorsForItsPreflightAndForARefusal() {
    Reply preflight =
        SERVER.send(
            SERVER
                .request("/user/execute")
                .method("OPTIONS", HttpRequest.BodyPublishers.noBody())
                .headers("Origin", Guarded.ORIGIN, "Sec-Fetch-Site", "cross-site")
                .header("Access-Control-Request-Method", "POST")
                .header("Access-Control-Request-Headers", "authorization"));
    assertThat(preflight.status()).isEqualTo(200);
    assertThat(preflight.header("Access-Control-Allow-Headers")).contains("authorization");
    assertThat(preflight.header("Access-Control-Allow-Credentials")).isNotEqualTo("true");
    Reply refusal = send("/pipelines", "Origin", Guarded.ORIGIN, "X-API-Key", "wrong");
    refusal.error(401, "unauthorized");
    assertThat(List.of(preflight, refusal))
        .allMatch(reply -> Guarded.ORIGIN.equals(reply.header("Access-Control-Allow-Origin")));
  }

  private static Reply send(String path, String... headers) {
    return SERVER.send(SERVER.request(path).headers(headers));
  }
}
