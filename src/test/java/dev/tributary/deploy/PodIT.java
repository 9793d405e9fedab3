package dev.tributary.deploy;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.tributary.testing.ClickHouseServer;
import dev.tributary.testing.Eventually;
import dev.tributary.testing.FaultProxy;
import dev.tributary.testing.InfluxServer;
import dev.tributary.testing.PrometheusServer;
import dev.tributary.testing.Reply;
import dev.tributary.testing.SampleData;
import dev.tributary.testing.Tributary;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class PodIT {
  private static final String APP_KEY = "the-key-of-the-app";
  private static final String USER = "{\"id\": 1}";

  @Test
  void startsDuringAnOutageThenRecoversAndStopsGracefully(@TempDir Path root) throws IOException {
    Manifests manifests = Manifests.of("k8s/base");
    JsonNode container = manifests.container();
    try (FaultProxy clickHouse = FaultProxy.to(ClickHouseServer.shared().url());
        Pod pod = new Pod(root, manifests, credentials(), sources(clickHouse))) {
      JsonNode security = manifests.podTemplate().at("/spec/securityContext");
      assertThat(pod.user())
          .isEqualTo(security.get("runAsUser") + ":" + security.get("runAsGroup"));
      clickHouse.down();
      Tributary kubelet = pod.launch().start();
      Tributary server = kubelet.as(APP_KEY);

      for (String probe : List.of("startupProbe", "livenessProbe", "readinessProbe")) {
        assertThat(probe(kubelet, container.get(probe))).as(probe).isEqualTo(200);
      }
      kubelet.execute("user_by_id", USER).error(401, "unauthorized");
      server.query("SELECT 1").error(403, "forbidden");
      assertTheMonitorCanScrape(kubelet);
      assertThat(server.execute("cpu_by_host", "{\"host\": \"host1\"}").data()).hasSize(2);
      server.execute("user_by_id", USER).error(503, "data_source_error");

      clickHouse.up();
      Eventually.holds(() -> server.execute("user_by_id", USER).status() == 200);

      server.terminate();
      Eventually.holds(() -> probe(kubelet, container.get("readinessProbe")) == 503);
      assertThat(server.execute("user_by_id", USER).data().at("/0/name").asText())
          .isEqualTo("Alice Smith");
      Tributary.Exit exit = server.awaitExit();
      assertThat(exit.err()).isEmpty();
      assertThat(exit.out().lines().map(Reply::parse))
          .anyMatch(line -> line.get("message").asText().contains("stopped"))
          .noneMatch(line -> line.get("level").asText().equals("ERROR"));
    }
  }

  private static void assertTheMonitorCanScrape(Tributary server) throws IOException {
    JsonNode endpoint =
        Manifests.of("k8s/monitoring").get("ServiceMonitor", "tributary").at("/spec/endpoints/0");
    server.get(endpoint.get("path").asText()).error(401, "unauthorized");
    String key = credentials().get(endpoint.at("/authorization/credentials/key").asText());
    try (PrometheusServer prometheus = new PrometheusServer(server, key)) {
      Eventually.holds(() -> !prometheus.query("tributary_keys_failing == 0").isEmpty());
    }
  }

  private static int probe(Tributary server, JsonNode probe) {
    return server.get(probe.at("/httpGet/path").asText()).status();
  }

  private static Map<String, String> credentials() {
    ClickHouseServer.User user = ClickHouseServer.shared().user();
    return Map.of(
        "clickhouse-user", user.name(),
        "clickhouse-password", user.password(),
        "influxdb-token", InfluxServer.shared().token(),
        "app-key", APP_KEY + "\n",
        "prometheus-key", "the-key-of-prometheus");
  }

  private static Map<String, String> sources(FaultProxy clickHouse) {
    return Map.of(
        "http://clickhouse:8123",
        clickHouse.url(),
        "http://influxdb:8181",
        InfluxServer.shared().url(),
        "database: mydb",
        "database: " + SampleData.clickHouseDatabase(),
        "database: metrics",
        "database: " + SampleData.influxDatabase());
  }
}
