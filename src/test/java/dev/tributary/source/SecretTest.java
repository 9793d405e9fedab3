package dev.tributary.source;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tributary.config.SourceDefinition;
import dev.tributary.testing.Eventually;
import io.vertx.core.Vertx;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Map;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class SecretTest {
  private final SourceServices services =
      new SourceServices(
          Vertx.vertx(), Map.of("A", "hunter2", "B", "other"), Duration.ofSeconds(1), 1);

  @AfterEach
  void close() {
    services.vertx().close();
  }

  private static SourceDefinition naming(Object value) {
    return new SourceDefinition(
        "s",
        "t",
        null,
        null,
        Map.of("key", value.toString()),
        false,
        false,
        false,
        null,
        "ctx.yaml",
        Map.of());
  }

  @Test
  void secretsAreEqualByValueAndNeverShown() {
    assertThat(Secret.fromEnvironment(naming("A"), "key", services))
        .isEqualTo(Secret.inline(naming("hunter2"), "key"))
        .isNotEqualTo(Secret.fromEnvironment(naming("B"), "key", services))
        .hasToString("Secret");
    assertThat(Secret.fromEnvironment(naming("A"), "absent", services)).isNull();
  }

  @Test
  void aFileIsOneSecretWhateverItHolds(@TempDir Path directory) throws IOException {
    Path file = Files.writeString(directory.resolve("secret"), " first \r\n");
    Secret secret = Secret.fromFile(naming(file), "key", services);
    assertThat(secret.value().await().indefinitely()).isEqualTo(" first ");
    Files.writeString(file, "second");
    assertThat(Secret.fromFile(naming(directory.resolve("./secret")), "key", services))
        .isEqualTo(secret);
    Eventually.holds(() -> secret.value().await().indefinitely().equals("second"));
  }
}
