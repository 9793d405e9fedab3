package dev.tributary.api;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tributary.testing.Deployment;
import dev.tributary.testing.Keys;
import dev.tributary.testing.Tributary;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Starts that are told to serve every address. The listener is off, so no port ever opens. */
class ExposureIT {
  private final Deployment files =
      new Deployment().csv("numbers", "n\n1\n").pipeline("one", "SELECT 1");

  @ParameterizedTest
  @CsvSource({
    "tributary.log.json, false, the listener is not on loopback",
    "tributary.access.anonymous, *, ad-hoc SQL needs a key or a token",
    "tributary.access.oidc.issuer, in-house, audience is required"
  })
  void startIsRefusedUntilItIsSafe(String setting, String value, String reason) {
    try (Tributary server = everywhere().set(setting, value).startWithoutListener()) {
      assertThat(server.errors()).startsWith("tributary: ").contains(reason).hasLineCount(1);
      assertThat(server.awaitExit().code()).isEqualTo(1);
    }
  }

  @Test
  void keysLetItStart() {
    String keys = new Keys().add("app", "sql").writeTo(files);
    try (Tributary server =
        everywhere().set("tributary.access.keys-file", keys).startWithoutListener()) {
      assertThat(server.log() + server.errors()).contains("started in").doesNotContain("WARN");
    }
  }

  @Test
  void checkNeedsNoAccessSettingsWhereTheImageSetsTheAddress() {
    Tributary.Launch check = everywhere().set("quarkus.http.host-enabled", false);
    Tributary.Exit exit = check.arguments("check").run();
    assertThat(exit.out() + exit.err()).startsWith("OK");
  }

  private Tributary.Launch everywhere() {
    return files.launch().set("tributary.http.host", "0.0.0.0");
  }
}
