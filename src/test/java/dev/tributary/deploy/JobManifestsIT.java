package dev.tributary.deploy;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.tributary.algebra.Plans;
import dev.tributary.testing.ClickHouseServer;
import dev.tributary.testing.Command;
import dev.tributary.testing.Eventually;
import dev.tributary.testing.Influx1Server;
import dev.tributary.testing.InfluxServer;
import dev.tributary.testing.KubernetesServer;
import dev.tributary.testing.MinioServer;
import dev.tributary.testing.Reply;
import dev.tributary.testing.SampleData;
import dev.tributary.testing.Tributary;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/**
 * The jobs overlay and the CronJob: a real API server takes them, and their pods export to MinIO.
 */
class JobManifestsIT {
  private static final String JOBS_KEY = "the-key-of-the-scheduler";

  private final Manifests server = Manifests.of("k8s/jobs");
  private final Manifests cron = Manifests.of("k8s/cronjob");

  @TempDir Path directory;

  private JsonNode serverPod() {
    return server.get("Deployment", "tributary-jobs").at("/spec/template");
  }

  private JsonNode cronPod() {
    return cron.get("CronJob", "tributary-archive-cpu").at("/spec/jobTemplate/spec/template");
  }

  @Test
  void bothGoBesideTheBaseInARestrictedNamespace() throws IOException {
    try (KubernetesServer api = new KubernetesServer()) {
      api.kubectl().with("apply", "--filename=src/test/resources/deploy/cluster.yaml").output();
      Command kubectl = api.kubectl().with("--namespace=restricted", "--warnings-as-errors");
      for (String overlay : List.of("base", "jobs", "cronjob")) {
        assertThat(
                kubectl
                    .with("apply", "--validate=strict", "--kustomize=k8s/" + overlay)
                    .output()
                    .lines())
            .isNotEmpty()
            .allMatch(line -> line.endsWith(" created"));
      }
    }
  }

  @Test
  void onlyItsOwnServiceLeadsToTheOnePodOfTheLedger() {
    JsonNode deployment = server.get("Deployment", "tributary-jobs").get("spec");
    assertThat(deployment.get("replicas").asInt()).isOne();
    assertThat(deployment.get("strategy")).hasToString("{\"type\":\"Recreate\"}");
    assertThat(server.objects()).noneMatch(it -> it.get("kind").asText().contains("Autoscaler"));
    assertThat(serverPod().findValue("claimName"))
        .isEqualTo(
            server.get("PersistentVolumeClaim", "tributary-ledger-jobs").at("/metadata/name"));

    JsonNode service = server.get("Service", "tributary-jobs");
    JsonNode base = Manifests.of("k8s/base").get("Service", "tributary");
    assertThat(serverPod().at("/metadata/labels"))
        .isEqualTo(service.at("/spec/selector"))
        .isNotEqualTo(base.at("/spec/selector"));
    assertThat(service.at("/metadata/labels")).isEqualTo(base.at("/metadata/labels"));
  }

  @Test
  void cronJobCarriesOnFromAnEmptyDisk() throws IOException {
    Influx1Server influx = Influx1Server.shared();
    String database = influx.createDatabase();
    Map<String, String> edits =
        Map.of(
            "http://influxdb:8086",
            influx.url(),
            "my_metrics",
            database,
            "my-bucket",
            MinioServer.shared().createBucket());
    influx.write(database, "cpu usage=1 1\ncpu usage=2 2\ncpu usage=3 900000000000000");
    List<Integer> rows = new ArrayList<>();
    for (String name : List.of("first", "second")) {
      try (Pod pod = new Pod(root(name), alone(cron, cronPod()), Map.of(), edits)) {
        Tributary.Exit exit = withS3(pod.launch()).environment(Influx1Server.ENVIRONMENT).run();
        assertThat(exit.code()).as(exit.toString()).isZero();
        rows.add(Reply.parse(exit.out()).get("rows_written").asInt());
      }
    }
    assertThat(rows).containsExactly(3, 1);
  }

  @Test
  void serverRunsItsJobForTheScheduler() throws IOException {
    Map<String, String> secret =
        Map.of(
            "clickhouse-user", ClickHouseServer.shared().user().name(),
            "clickhouse-password", ClickHouseServer.shared().user().password(),
            "influxdb-token", InfluxServer.shared().token(),
            "jobs-key", JOBS_KEY,
            "prometheus-key", "the-key-of-prometheus");
    Map<String, String> edits =
        Map.of(
            "http://clickhouse:8123", ClickHouseServer.shared().url(),
            "database: mydb", "database: " + SampleData.clickHouseDatabase(),
            "http://influxdb:8181", InfluxServer.shared().url(),
            "database: metrics", "database: " + SampleData.influxDatabase(),
            "my-bucket", MinioServer.shared().createBucket());
    Manifests manifests = alone(server, serverPod());
    Path root = root("pod");
    Path ledger = Path.of(root + manifests.environment().get("TRIBUTARY_JOBS_DB"));
    try (Pod pod = new Pod(root, manifests, secret, edits)) {
      Command.of("chmod", "a+w", ledger.getParent()).output();
      try (Tributary process =
          withS3(pod.launch())
              .set("tributary.jobs.db", ledger)
              .set("tributary.sources.connect-timeout", "1m")
              .start()) {
        Tributary scheduler = process.as(JOBS_KEY);
        Reply reply = scheduler.post("/jobs/archive_cpu/run", "{}");
        assertThat(reply.status()).as(reply.text()).isEqualTo(200);
        String run = "/jobs/runs/" + reply.json().get("run_id").asText();
        Eventually.holds(() -> scheduler.get(run).json().hasNonNull("finished_at"));
        assertThat(scheduler.get(run).text()).contains("\"succeeded\"", "\"rows_written\":5");
      }
    }
  }

  private Path root(String name) throws IOException {
    Command.of("chmod", "a+rx", directory).output();
    return Files.createDirectory(directory.resolve(name));
  }

  private static Tributary.Launch withS3(Tributary.Launch launch) {
    return launch.environment(MinioServer.environment(MinioServer.shared().url()));
  }

  /** The manifests with this pod as the one that {@link Pod} lays out. */
  private static Manifests alone(Manifests manifests, JsonNode template) {
    String deployment =
        "{\"kind\": \"Deployment\", \"metadata\": {\"name\": \"tributary\"}, \"spec\": {\"template\": %s}}"
            .formatted(template);
    return new Manifests(Plans.concat(manifests.objects(), List.of(Reply.parse(deployment))));
  }
}
