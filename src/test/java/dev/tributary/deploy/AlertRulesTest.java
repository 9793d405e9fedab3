package dev.tributary.deploy;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tributary.testing.Command;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;

class AlertRulesTest {
  static final Path RULES = Path.of("k8s/monitoring/alerts.yaml");
  private static final Path CASES = Path.of("src/test/resources/deploy/alerts-test.yaml");

  @Test
  void promtoolAcceptsTheRules() {
    assertThat(Command.tool("promtool").with("check", "rules", RULES).output()).contains("SUCCESS");
  }

  @Test
  void everyAlertFiresWhenItShouldAndNotBefore() throws IOException {
    assertThat(Command.tool("promtool").with("test", "rules", CASES).output()).contains("SUCCESS");
    assertThat(values(CASES, "alertname")).hasSameElementsAs(values(RULES, "alert"));
  }

  static List<String> values(Path yaml, String key) throws IOException {
    return Manifests.documents(Files.readString(yaml)).getFirst().findValuesAsText(key);
  }
}
