package dev.tributary.deploy;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tributary.testing.Command;
import dev.tributary.testing.Eventually;
import dev.tributary.testing.PrometheusServer;
import dev.tributary.testing.Reply;
import dev.tributary.testing.SampleData;
import dev.tributary.testing.Tributary;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;

/** The dashboard and the alerts, against what a real Prometheus scrapes. */
class MonitoringIT {
  private static final Pattern METRIC = Pattern.compile("tributary_\\w+");

  private static Tributary tributary;
  private static PrometheusServer prometheus;

  @BeforeAll
  static void scrape() throws IOException {
    tributary = Tributary.serving(SampleData.context(), SampleData.pipelines()).start();
    tributary.execute("federated_stock_value", "{\"warehouse\": \"us-west\"}").data();
    tributary.execute("federated_stock_value", "{}").error(400, "parameter_validation_error");
    prometheus = new PrometheusServer(tributary);
    // A rate needs two samples.
    Eventually.holds(() -> !prometheus.query("rate(tributary_errors_total[5m])").isEmpty());
  }

  @AfterAll
  static void stop() {
    prometheus.close();
    tributary.close();
  }

  @Test
  void promtoolAcceptsTheMetrics() {
    String metrics =
        tributary.send(tributary.request("/q/metrics").header("Accept", "text/plain")).text();
    assertThat(metrics).contains("tributary_request_duration_seconds_bucket");
    Command.tool("promtool").with("check", "metrics").reading(metrics).output();
  }

  @Test
  void prometheusCountsTheRequests() {
    String series = "tributary_requests_total{pipeline='federated_stock_value'}";
    assertThat(prometheus.query("sum(" + series + ")").at("/0/value/1").asText()).isEqualTo("2");
  }

  @Test
  void everyQueryOfTheDashboardHasAnAnswer() throws IOException {
    List<String> queries =
        Reply.parse(Files.readString(Path.of("k8s/monitoring/dashboard.json")))
            .findValuesAsText("expr");
    assertThat(queries)
        .isNotEmpty()
        .map(query -> query.replace("$__rate_interval", "5m").replace("$namespace", "test"))
        .map(query -> query.replace("$pipeline", "federated_stock_value"))
        .allSatisfy(query -> assertThat(prometheus.query(query)).as(query).isNotEmpty());
  }

  @Test
  void theAlertsReadMetricsThatExistAndAreSilent() throws IOException {
    List<String> conditions = AlertRulesTest.values(AlertRulesTest.RULES, "expr");
    assertThat(METRIC.matcher(String.join(" ", conditions)).results().map(MatchResult::group))
        .isNotEmpty()
        .allSatisfy(metric -> assertThat(prometheus.query(metric)).as(metric).isNotEmpty());
    assertThat(conditions)
        .allSatisfy(condition -> assertThat(prometheus.query(condition)).as(condition).isEmpty());
  }
}
