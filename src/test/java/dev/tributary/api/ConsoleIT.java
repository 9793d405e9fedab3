package dev.tributary.api;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.sun.net.httpserver.HttpServer;
import dev.tributary.testing.Browser;
import dev.tributary.testing.ClickHouseServer;
import dev.tributary.testing.Command;
import dev.tributary.testing.Deployment;
import dev.tributary.testing.Eventually;
import dev.tributary.testing.InfluxServer;
import dev.tributary.testing.Keys;
import dev.tributary.testing.Reply;
import dev.tributary.testing.Tributary;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Random;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.openqa.selenium.interactions.Actions;

/** The console in Chromium. It leaves pictures in {@code target/screenshots}. */
class ConsoleIT {
  private static final String MARKUP = "<img src=x onerror=alert(1)> it's $(id) `id` \\ \" 日本";

  private static Tributary server;
  private static Browser browser;

  @BeforeAll
  static void start(@TempDir Path archive) throws IOException {
    Deployment files = files();
    String job =
        """
        kind: job
        metadata: {name: archive, version: "1.0", description: Copies the rows above a number.}
        spec:
          query: SELECT n FROM drip WHERE n > {above} AND {really}
          destination: {path: "%s", mode: overwrite}
        """
            .formatted(archive.resolve("rows"));
    Keys keys = new Keys().add("ada", "*").add("guest", "pipeline:cpu_*");
    server =
        files
            .launch()
            .arguments("--jobs", files.file("job.yaml", job).toString())
            .arguments("--jobs-db", archive.resolve("ledger").toString())
            .set("tributary.access.keys-file", keys.writeTo(files))
            .set("tributary.query.timeout", "5m")
            .start();
    browser = new Browser();
  }

  private static Deployment files() {
    ClickHouseServer clickHouse = ClickHouseServer.shared();
    String database = clickHouse.createDatabase();
    clickHouse.execute(
        """
        CREATE TABLE %s.hosts ENGINE = Memory AS SELECT * FROM values('host String, team String',
          ('web-01', 'shop'), ('web-02', 'shop'), ('db-01', 'shop'), ('etl-01', 'data'))"""
            .formatted(database));
    clickHouse.execute("CREATE VIEW " + database + ".counter AS SELECT number FROM system.numbers");
    InfluxServer influx = InfluxServer.shared();
    String metrics = influx.createDatabase();
    influx.write(metrics, twoDaysOfCpu());
    return SlowTables.endless(new Deployment(), database)
        .clickHouse(clickHouse.url(), database, "hosts")
        .clickHouse(clickHouse.url(), database, "counter")
        .influx(influx.url(), metrics, "cpu")
        .pipeline("counter", "SELECT number FROM counter")
        .pipeline(
            "cpu_by_team",
            """
            SELECT date_bin(INTERVAL '30 minutes', time) AS time, c.host, avg(usage) AS mean_usage
            FROM cpu c JOIN hosts h ON c.host = h.host
            WHERE h.team = {team} AND time >= {since} GROUP BY 1, 2""",
            Map.of(
                "parameters",
                Map.of(
                    "team",
                    Map.of("allowed", List.of("shop", "data"), "description", "From ClickHouse"),
                    "since",
                    "The points come from InfluxDB")))
        .pipeline(
            "echo #1/ü?",
            """
            SELECT {text} || '' AS "<b>text</b>", CAST({big} AS BIGINT) AS "2024",
              'db-01' IN ({hosts}) AS listed, CAST({n} AS BIGINT) AS n, NULL AS nothing""",
            Map.of("parameters", Map.of("n", Map.of("default", 7, "max", 9), "text", MARKUP)));
  }

  private static String twoDaysOfCpu() {
    Random random = new Random(1);
    List<String> hosts = List.of("web-01", "web-02", "db-01", "etl-01");
    StringBuilder lines = new StringBuilder();
    for (int step = 0; step < 288; step++) {
      for (int host = 0; host < hosts.size(); host++) {
        double wave = Math.sin((step - 50 - 7 * host) * Math.PI / 72);
        double usage = 55 - 14 * host + (24 - 7 * host) * wave + 4 * random.nextGaussian();
        long nanos = (1_798_761_600L + 600L * step) * 1_000_000_000;
        lines.append("cpu,host=" + hosts.get(host) + " usage=" + usage + " " + nanos + "\n");
      }
    }
    return lines.toString();
  }

  @AfterAll
  static void stop() {
    if (browser != null) {
      browser.close();
    }
    server.close();
  }

  @AfterEach
  void noScriptFailedAndNothingBrokeThePolicy() {
    assertThat(browser.errors()).allMatch(error -> error.contains("Failed to load resource"));
  }

  private static void signIn(String key, String fragment) {
    browser.open(server.uri("/health"));
    browser.driver().executeScript("sessionStorage.clear()");
    browser.open(server.uri("/#/" + fragment));
    browser.type("credential", Keys.of(key) + "\n");
  }

  @Test
  void formGivesAChartATableAndThePlan() throws IOException {
    signIn("ada", "pipelines/cpu_by_team");
    browser.type("team", "shop");
    browser.type("since", "2027-01-02T00:00:00Z\n");
    browser.await("#result", "144 rows");
    browser.find("[name=since]").clear();
    browser.type("since", "2027-01-01T00:00:00Z\n");
    browser.await("#result", "288 rows");
    browser.await(".chart g", lines -> lines.size() == 3);
    assertThat(browser.find(".chart path").getDomAttribute("d").split("L", -1)).hasSize(96);
    assertThat(browser.texts(".chart text")).contains("2027-01-02", "12:00", "40");
    browser.click("Analyze");
    browser.await(".plan .pushed", "Fetch from hosts");
    assertThat(browser.texts(".plan .pushed")).hasSize(2).anyMatch(it -> it.contains("date_bin"));
    browser.find("aside input").sendKeys("cpu\t");
    browser.screenshot("console");

    new Actions(browser.driver()).moveToElement(browser.find(".chart svg")).perform();
    browser.await(".legend small", "2027-01-0");
    browser.click("Table");
    assertThat(browser.texts("#result th")).containsExactly("time", "host", "mean_usage");
    assertThat(browser.texts("#result tbody tr")).hasSize(288);
    browser.screenshot("table");
  }

  @Test
  void textStaysTextAndNumbersExactInThePageAndInTheCopiedCurlLine() throws IOException {
    signIn("ada", "pipelines");
    browser.click("echo #1/ü?");
    browser.type("text", MARKUP);
    browser.type("big", "9007199254740993");
    browser.type("hosts", "web-01, db-01");
    browser.click("Run");
    assertThat(browser.await("#result td", cells -> !cells.isEmpty()))
        .containsExactly(MARKUP, "9007199254740993", "true", "7", "null");
    assertThat(browser.texts("#result th")).startsWith("<b>text</b>", "2024");
    assertThat(browser.texts("main img, main b")).isEmpty();
    browser.screenshot("text");

    browser.click("Copy");
    browser.await("button", "Copied");
    browser.find("aside input").sendKeys(org.openqa.selenium.Keys.CONTROL, "v");
    String line = browser.find("aside input").getDomProperty("value");
    assertThat(line).startsWith("curl ").doesNotContain(Keys.of("ada"));
    String answer =
        Command.of("env", "TRIBUTARY_KEY=" + Keys.of("ada"), "sh").reading(line).output();
    assertThat(Reply.parse(answer).at("/data/0").valueStream().map(value -> value.asText()))
        .containsExactly(MARKUP, "9007199254740993", "true", "7", "null");

    browser.type("n", "10\n");
    browser.await("#result .error", "9");
  }

  @Test
  void callerSeesOnlyWhatItsRightsAllow() throws IOException {
    signIn("nobody", "sources");
    browser.await(".error", "is not known");
    browser.screenshot("sign-in");
    browser.type("credential", Keys.of("guest") + "\n");
    browser.await("h1", "cpu_by_team");
    assertThat(browser.texts("#tabs a, aside a")).containsExactly("Pipelines", "cpu_by_team");
    assertThat(browser.texts("main button")).containsExactly("Run", "Copy");
    browser.click("OpenAPI");
    assertThat(browser.await(".opblock-summary-path", paths -> !paths.isEmpty()))
        .allMatch(path -> path.contains("cpu_by_team"));
    browser.screenshot("openapi");
    browser.driver().navigate().back();
    browser.click("Sign out");
    browser.await("h1", "Sign in");
    assertThat(browser.driver().executeScript("return sessionStorage.length")).isEqualTo(0L);
  }

  @Test
  void sourcesAreBrowsedAndQueried() throws IOException {
    signIn("ada", "sources");
    browser.find("aside input").sendKeys("HOS");
    browser.await("aside a", List.of("hosts")::equals);
    browser.click("hosts");
    browser.await("td", "team");
    browser.screenshot("sources");
    browser.click("SQL");
    browser.type("sql", "SELECT count(*) AS n FROM hosts");
    browser.click("Run");
    browser.await("#result td", List.of("4")::equals);
    browser.click("Explain");
    browser.await(".plan .pushed", "count(");
  }

  @Test
  void endlessResultIsCutAndLeavingAPageStopsItsQuery() {
    Tributary admin = server.as(Keys.of("ada"));
    signIn("ada", "pipelines/counter");
    browser.click("Run");
    browser.await("#result", "The first 10,000 rows");
    admin.awaitIdle();

    browser.click("endless");
    browser.type("above", "0\n");
    Eventually.holds(() -> admin.metric("tributary_queries_running") == 1);
    browser.click("Sources");
    admin.awaitIdle();
  }

  @Test
  void jobIsStartedFollowedAndCancelled() throws IOException {
    signIn("ada", "jobs");
    browser.await("#runs", "None yet");
    browser.type("above", "0");
    browser.type("really", "false");
    browser.click("Start a run");
    browser.await("#runs .succeeded", "succeeded");

    browser.open(server.uri("/#/jobs/archive"));
    browser.type("above", "-1");
    browser.type("really", "true");
    browser.click("Start a run");
    browser.await("#runs tr:has(progress)", "running");
    browser.screenshot("jobs");
    browser.driver().executeScript("document.querySelector('#runs button').click()");
    browser.await("#runs .cancelled", "cancelled");
  }

  @Test
  void otherSitesCanLinkToAnOpenLoopbackInstanceButRunNothingOnIt() throws IOException {
    Tributary open = Tributary.examples();
    String runs = "tributary_requests_total{pipeline=\"list_all_users\"";
    String refusals = "tributary_access_refusals_total{status=\"403\"";
    double ran = open.metric(runs);
    double refused = open.metric(refusals);
    String page =
        """
        <link rel=icon href=data:,><a href="%1$s/">console</a>
        <img src="%2$s?limit=1"><iframe src="%2$s?limit=2"></iframe><script src="%2$s?limit=3"></script>
        <iframe name=target></iframe><form method=post action="%2$s" target=target></form>
        <script>
          document.forms[0].submit();
          fetch("%2$s?limit=4", {mode: "no-cors"}).catch(() => {});
          fetch("%2$s", {method: "POST", headers: {"Content-Type": "application/json"}, body: '{"limit":5}'})
            .catch(() => {});
        </script>"""
            .formatted(open.uri(""), open.uri("/list_all_users/execute"));
    HttpServer site = serving(page);
    try {
      browser.open("http://127.0.0.1:" + site.getAddress().getPort());
      Eventually.holds(() -> open.metric(refusals) >= refused + 6);
      browser.click("console");
      browser.await("aside a", "list_all_users");

      browser.open("http://rebound.test:" + open.port() + "/list_all_users/execute?limit=6");
      browser.await("body", "answers only to localhost");
      assertThat(open.metric(runs)).isEqualTo(ran);
    } finally {
      site.stop(0);
      browser.errors();
    }
  }

  private static HttpServer serving(String page) throws IOException {
    HttpServer site =
        HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
    site.createContext(
        "/",
        exchange -> {
          try (exchange) {
            exchange.getResponseHeaders().set("Content-Type", "text/html");
            exchange.sendResponseHeaders(200, 0);
            exchange.getResponseBody().write(page.getBytes(UTF_8));
          }
        });
    site.start();
    return site;
  }
}
