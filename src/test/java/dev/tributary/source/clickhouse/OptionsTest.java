package dev.tributary.source.clickhouse;

import static dev.tributary.source.clickhouse.Sources.definition;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;

import dev.tributary.config.ConfigException;
import dev.tributary.config.SourceDefinition;
import dev.tributary.source.SourceServices;
import java.time.Duration;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class OptionsTest {
  private static final String URL = "http://127.0.0.1:8123";

  @ParameterizedTest
  @CsvSource({
    "tcp://127.0.0.1:9000, must start with http",
    "clickhouse://me:hunter2@127.0.0.1, must start with http",
    "http://me:hunter2@127.0.0.1:8123, must not hold credentials",
    "http://127.0.0.1:8123/?user=me&password=hunter2, must not have a query string",
    "http://me:hunter2, is not a URL",
    ", is required"
  })
  void aConnectionStringIsRefusedWithoutBeingShown(String url, String reason) {
    assertRefused(definition("ch", url, false, "table", "t"), "connection_string: " + reason);
  }

  @ParameterizedTest
  @CsvSource({
    "false, password_env, hunter2, is not known",
    "false, schema, s, is not known",
    "false, allowed_schemas, a, needs hierarchy_level: catalog",
    "false, table, ' ', is blank",
    "false, database, '', is blank",
    "false, final, maybe, must be true or false",
    "false, user_env, UNSET, the environment variable UNSET is not set",
    "false, pass_env, hunter2, the environment variable that it names is not set",
    "false, pass_file, no-such-file, the file that it names cannot be read",
    "false, ca_file, ca.pem, needs an https",
    "true, table, t, cannot be used with hierarchy_level: catalog",
    "true, database, d, cannot be used with hierarchy_level: catalog",
    "true, schema, s, cannot be used with hierarchy_level: catalog",
    "true, allowed_schemas, ' , ,', must name at least one database",
  })
  void aBadOptionIsRefusedByName(boolean catalog, String key, String value, String reason) {
    SourceDefinition definition =
        catalog
            ? definition("ch", URL, true, key, value)
            : definition("ch", URL, false, "table", "t", key, value);
    assertRefused(definition, "options." + key + ": " + reason);
  }

  @Test
  void tableModeNeedsATable() {
    assertRefused(definition("ch", URL, false), "options.table: is required");
  }

  @Test
  void aSecretComesFromOnePlace() {
    assertRefused(
        definition("ch", URL, true, "user_env", "A", "user_file", "b"),
        "options.user_file: cannot be used together with user_env");
  }

  @Test
  void anEmptyPasswordIsNone() {
    SourceServices services =
        new SourceServices(Sources.VERTX, Map.of("USER", "me", "EMPTY", ""), Duration.ZERO, 1);
    SourceDefinition definition =
        definition("ch", URL, true, "user_env", "USER", "pass_env", "EMPTY");
    assertThat(
            Account.of(definition, services).headers().await().indefinitely().get("Authorization"))
        .isEqualTo("Basic bWU6");
  }

  @Test
  void writingIsRefused() {
    assertRefused(
        new SourceDefinition(
            "ch", "clickhouse", null, URL, Map.of(), true, true, false, null, "ctx.yaml", Map.of()),
        "access_mode: must be read_only");
  }

  private static void assertRefused(SourceDefinition definition, String message) {
    assertThatExceptionOfType(ConfigException.class)
        .isThrownBy(() -> Sources.type(Map.of()).create(definition))
        .withMessageStartingWith("ctx.yaml:1: source 'ch': " + message)
        .withMessageNotContaining("hunter2");
  }
}
