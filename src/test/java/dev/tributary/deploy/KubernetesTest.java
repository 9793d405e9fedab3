package dev.tributary.deploy;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.tributary.testing.Command;
import dev.tributary.testing.KubernetesServer;
import dev.tributary.testing.Reply;
import dev.tributary.testing.Tributary;
import java.io.IOException;
import java.time.Duration;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;

/** Applies the monitoring overlay, which holds the base, in a namespace that is restricted. */
class KubernetesTest {
  private static KubernetesServer server;
  private static Command kubectl;
  private static Manifests manifests;

  @BeforeAll
  static void apply() throws IOException {
    server = new KubernetesServer();
    server.kubectl().with("apply", "--filename=src/test/resources/deploy/cluster.yaml").output();
    server.kubectl().with("wait", "--for=condition=Established", "crd", "--all").output();
    kubectl = server.kubectl().with("--namespace=restricted", "--warnings-as-errors");
    kubectl.with("apply", "--validate=strict", "--kustomize=k8s/monitoring").output();
    manifests = Manifests.of("k8s/monitoring");
  }

  @AfterAll
  static void stop() {
    server.close();
  }

  @Test
  void theServerStoresEveryKind() {
    String kinds = "deployment,service,configmap,hpa,pdb,servicemonitor";
    String selector = "--selector=app.kubernetes.io/name=tributary";
    assertThat(kubectl.with("get", kinds, selector, "--output=name").output().lines())
        .containsExactlyInAnyOrder(
            "deployment.apps/tributary",
            "service/tributary",
            "configmap/tributary-context",
            "configmap/tributary-pipelines",
            "configmap/tributary-dashboard",
            "horizontalpodautoscaler.autoscaling/tributary",
            "poddisruptionbudget.policy/tributary",
            "servicemonitor.monitoring.coreos.com/tributary");
  }

  @Test
  void theRestrictedProfileAdmitsThePodAndNoLooserOne() {
    ObjectNode pod = manifests.podTemplate().deepCopy();
    pod.put("apiVersion", "v1").put("kind", "Pod").withObject("/metadata").put("name", "replica");
    Command create = kubectl.with("create", "--dry-run=server", "--filename=-");
    assertThat(create.reading(pod.toString()).output()).contains("pod/replica created");

    pod.withObject("/spec").remove("securityContext");
    Tributary.Exit refusal = create.reading(pod.toString()).run();
    assertThat(refusal.err()).contains("forbidden", "violates PodSecurity \"restricted");
  }

  @Test
  void selectorsAndPortsLeadToThePod() {
    JsonNode labels = manifests.podTemplate().at("/metadata/labels");
    JsonNode service = Reply.parse(kubectl.with("get", "service/tributary", "-o=json").output());
    JsonNode monitor = manifests.get("ServiceMonitor", "tributary").get("spec");
    assertThat(service.at("/spec/selector")).isEqualTo(labels);
    assertThat(manifests.get("PodDisruptionBudget", "tributary").at("/spec/selector/matchLabels"))
        .isEqualTo(labels);
    assertThat(monitor.at("/selector/matchLabels")).isEqualTo(service.at("/metadata/labels"));
    assertThat(monitor.at("/endpoints/0/port")).isEqualTo(service.at("/spec/ports/0/name"));
    assertThat(service.at("/spec/ports/0/targetPort"))
        .isEqualTo(manifests.container().at("/ports/0/name"));
  }

  @Test
  void theGracePeriodOutlastsTheDrain() {
    long grace = manifests.podTemplate().at("/spec/terminationGracePeriodSeconds").asLong();
    assertThat(Duration.ofSeconds(grace))
        .isGreaterThan(
            setting("TRIBUTARY_SHUTDOWN_DELAY").plus(setting("TRIBUTARY_SHUTDOWN_TIMEOUT")));
  }

  @Test
  void spillsFitTheScratchVolume() {
    String volume = manifests.podTemplate().findValue("sizeLimit").asText();
    String spills = manifests.environment().get("TRIBUTARY_SPILL_LIMIT");
    assertThat(Integer.parseInt(spills.replace("G", "")))
        .isLessThan(Integer.parseInt(volume.replace("Gi", "")));
  }

  private static Duration setting(String variable) {
    return Duration.parse("PT" + manifests.environment().get(variable));
  }
}
