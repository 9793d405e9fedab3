package dev.tributary.api;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tributary.config.ConfigException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ApiKeysTest {
  private static final String KEY = "private-0123456789";
  private static final String OTHER = "private-abcdefghij";
  private static final Map<String, String> ENVIRONMENT = Map.of("KEY", KEY, "SHORT", "private");

  @TempDir Path directory;

  @Test
  void theFileInTheManualIsAccepted() throws IOException {
    String manual = Files.readString(Path.of("docs/security.md"));
    int start = manual.indexOf("kind: keys");
    String yaml = manual.substring(start, manual.indexOf("```", start));
    Path secret = Files.writeString(directory.resolve("secret"), OTHER + "\r\n");
    Path file = directory.resolve("keys.yaml");
    Files.writeString(file, yaml.replace("/run/secrets/acme-key", secret.toString()));
    ApiKeys keys = new ApiKeys(file, Map.of("ADMIN_KEY", KEY), Rights.NONE);
    assertThat(keys.find(KEY).rights()).isEqualTo(Rights.ALL);
    assertThat(keys.find(OTHER).claims())
        .isEqualTo(Map.of("tenant", "acme", "regions", List.of("eu", "us")));
    assertThat(keys.find(KEY + "x")).isNull();
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          {name: a, key_env: KEY}                                   | rights: is required
          {name: a, key_env: KEY, rights: [pipelines]}              | pipelines' is not a right
          {name: a, rights: sql}                                    | exactly one of key_env
          {name: a, key_env: KEY, key_file: x, rights: sql}         | exactly one of key_env
          {name: a, key: private-0123456789, rights: sql}           | key: is not a known key
          {name: a, key_env: private-0123456789, rights: sql}       | is not set
          {name: a, key_file: private-0123456789, rights: sql}      | cannot be read
          {name: a, key_sha256: private-0123456789, rights: sql}    | 64 hexadecimal digits
          {name: a, key_env: SHORT, rights: sql}                    | 16 to 1024
          {name: a, key_env: KEY, rights: sql, claim: {t: x}}       | claim: is not a known key
          {name: a, key_env: KEY, rights: sql, claims: {t: }}       | claims.t: is required
          {name: a, key_env: KEY, rights: sql}, {name: b, key_env: KEY, rights: sql} | same key as 'a'
          """)
  void mistakeIsRefusedWithItsLineAndWithoutTheKey(String entries, String reason) {
    assertThatThrownBy(() -> load(entries))
        .isInstanceOf(ConfigException.class)
        .hasMessageContainingAll("keys.yaml:3: key '", reason)
        .hasMessageNotContaining("private");
  }

  @Test
  void hashOfAnUnsetVariableOpensNothing() throws IOException {
    String ofNothing = "e3b0c44298fc1c149afbf4c8996fb92427ae41e4649b934ca495991b7852b855";
    assertThat(load("{name: a, key_sha256: " + ofNothing + ", rights: sql}").find("")).isNull();
  }

  @Test
  void changeCountsOnceTwoPollsAgree() throws IOException {
    String entry = "{name: a, key_env: KEY, rights: sql, claims: {tenant: %s}}";
    ApiKeys keys = load(entry.formatted("007"));
    for (String tenant : List.of("ac", "acme")) {
      write(entry.formatted(tenant));
      keys.poll();
      assertThat(keys.find(KEY).claim("tenant")).isEqualTo("007");
    }
    keys.poll();
    assertThat(keys.find(KEY).claim("tenant")).isEqualTo("acme");
  }

  @Test
  void refusedFileLeavesTheKeysButADeletedKeyIsRevoked() throws IOException {
    Path secret = Files.writeString(directory.resolve("secret"), OTHER);
    String entries =
        "{name: a, key_env: KEY, rights: sql}, {name: b, key_file: '%s', rights: sql}"
            .formatted(secret);
    ApiKeys keys = load(entries);

    write("{name: ");
    settle(keys);
    assertThat(keys.isFailing()).isTrue();
    assertThat(keys.find(OTHER)).isNotNull();

    write(entries);
    settle(keys);
    assertThat(keys.isFailing()).isFalse();

    Files.delete(secret);
    settle(keys);
    assertThat(keys.find(OTHER)).isNull();
    assertThat(keys.find(KEY)).isNotNull();
  }

  private static void settle(ApiKeys keys) {
    keys.poll();
    keys.poll();
  }

  private ApiKeys load(String entries) throws IOException {
    return new ApiKeys(write(entries), ENVIRONMENT, Rights.NONE);
  }

  private Path write(String entries) throws IOException {
    return Files.writeString(
        directory.resolve("keys.yaml"), "kind: keys\nspec:\n  keys: [" + entries + "]\n");
  }
}
