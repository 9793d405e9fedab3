package dev.tributary.pipeline;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tributary.config.ConfigException;
import dev.tributary.config.PipelineFiles;
import dev.tributary.testing.Reply;
import io.vertx.core.json.JsonObject;
import java.io.IOException;
import java.math.BigDecimal;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** From a file's text to the values that a query gets, and to their schemas. */
class ParameterSetTest {
  @TempDir Path directory;

  private Pipeline.Ready load(String sql, String spec) throws IOException {
    String head = "kind: pipeline\nmetadata: {name: x, version: 1}\nspec:\n  query: ";
    Path file = Files.writeString(directory.resolve("x.yaml"), head + sql + "\n  " + spec);
    Registry.Options options = new Registry.Options(true, Duration.ZERO, Duration.ZERO, true, 1);
    try (Registry registry = new Registry(List.of(), options, Runnable::run)) {
      registry.load(List.of(), PipelineFiles.load(file));
      return registry.current().ready("x");
    }
  }

  private ParameterSet declare(String select, String declaration) throws IOException {
    return load("SELECT " + select, "parameters: {p: {" + declaration + "}}").inputs();
  }

  private static Object resolve(ParameterSet inputs, Object value) {
    return inputs.resolve(Collections.singletonMap("p", value), claim -> claim).get("p");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          type: integer                               | 2.0                  | 2.5                       | whole number
          type: integer, min: 1, max: 10              | 10                   | 11                        | at most 10
          type: integer, max: 9007199254740992        | 9007199254740992     | 9007199254740993          | at most
          type: integer, max: 10                      | 0                    |                           | null is not allowed
          type: integer, max: 10, default: null       |                      | 1e300                     | whole number
          type: number, min: 0.1                      | 0.10                 | 0.09999999999999999999    | at least 0.1
          type: double, max: 1                        | -Infinity            | NaN                       | at most 1
          type: number, allowed: [1, 2.5]             | 1.00                 | 2                         | one of 1, 2.5
          type: string, allowed: [007, no]            | no                   | 7                         | one of 007, no
          type: string, max_length: 2                 | 😀😀                 | abc                       | 2 characters
          type: string, nullable: false               | null                 |                           | null is not allowed
          type: boolean                               | true                 | maybe                     | true or false
          type: date, min: 2024-01-01                 | 2024-01-01           | 2023-12-31                | at least
          type: timestamp, max: 2024-01-01T00:00:00Z  | 2024-01-01T01:00+01  | 2024-01-01T00:00:00-00:01 | at most
          type: interval, max: 1 day                  | 24 hours             | 1 month                   | at most 1 day
          """)
  void aDeclarationAdmitsOneValueAndRefusesTheOther(
      String declaration, String good, String bad, String reason) throws IOException {
    ParameterSet inputs = declare("{p}", declaration);
    resolve(inputs, good);
    assertThatThrownBy(() -> resolve(inputs, bad))
        .isInstanceOf(ParametersException.class)
        .hasMessageContainingAll("'p'", reason);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          {p}                 | clam: org                         | p.clam: is not a known key
          {p}                 | claim:                            | p.claim: has no value
          {p}                 | claim: org, default: all          | cannot go with 'claim'
          {p}                 | type: int                         | must be string, integer
          {p}                 | default: 5                        | type: integer
          1 + {p}             | default: five                     | default: expected a number
          1 + {p}             | default: 0, min: 1                | default: expected at least 1
          1 + {p}             | default: [1]                      | default: expected a number
          1 + {p}             | min: 2, max: 1                    | min is greater than max
          1 + {p}             | allowed: 1                        | must be a list
          1 + {p}             | max_items: 5                      | is for a list
          1 + {p}             | max_length: 5                     | is for strings
          1 + {p}             | type: boolean                     | BOOLEAN
          lower({p})          | min: a                            | are for numbers
          {p}                 | columns: {a: integer}             | is for rows
          1 IN ({p})          | default: &a [*a]                  | must be a value or a list
          * FROM (VALUES {p}) v (a) | type: integer               | need columns
          """)
  void aDeclarationThatCannotHoldStopsTheLoad(String select, String declaration, String reason) {
    assertThatThrownBy(() -> declare(select, declaration))
        .isInstanceOf(ConfigException.class)
        .hasMessageContainingAll("x.yaml:", reason);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          timeout: 30               | spec.timeout: must be a time with its unit
          timeout: 0s               | spec.timeout: must be a time
          max_rows: 0               | spec.max_rows: must be a whole number
          cache: true               | spec.cache: must hold
          cache: {stale: 1m}        | spec.cache.ttl: is required
          cache: {ttl: 1m, swr: 1m} | spec.cache.swr: is not a known key
          """)
  void limitsAndTheCacheAreCheckedAtLoad(String spec, String reason) {
    assertThatThrownBy(() -> load("SELECT 1", spec)).hasMessageContainingAll("x.yaml:5", reason);
  }

  @Test
  void boundsHoldForEachElementAndColumn() throws IOException {
    ParameterSet list = declare("1 IN ({p})", "max: 5, max_items: 2, default: []");
    assertThat(list.resolve(Map.of(), claim -> claim)).containsEntry("p", List.of());
    assertThatThrownBy(() -> resolve(list, List.of("1", "6"))).hasMessageContaining("item 2");
    assertThatThrownBy(() -> resolve(list, List.of("1", "1", "1"))).hasMessageContaining("2 items");

    ParameterSet rows = declare("b FROM (VALUES {p}) v", "columns: {a: integer, b: string}");
    assertThat(resolve(rows, List.of(Map.of("b", "x", "a", "1"), List.of("2", "y"))))
        .isEqualTo(List.of(List.of(BigDecimal.ONE, "x"), List.of(BigDecimal.TWO, "y")));
    assertThatThrownBy(() -> resolve(rows, List.of(Map.of("c", "x"))))
        .hasMessageContaining("columns [a, b]");
    assertThatThrownBy(() -> resolve(rows, List.of(List.of("1.5", "x"))))
        .hasMessageContaining("item 1: column 'a': expected a whole number");
  }

  @Test
  void aClaimIsNeitherTheCallersToGiveNorShown() throws IOException {
    ParameterSet inputs = declare("1 + {p}", "claim: org");
    assertThat(inputs.resolve(Map.of("p", "2"), Map.of("org", "7")::get)).containsEntry("p", "7");
    assertThat(Schemas.of(inputs).getJsonObject("properties")).isEmpty();
    for (Object misfit : new Object[] {"seven", null, List.of("7"), Map.of("id", "7")}) {
      assertThatThrownBy(() -> inputs.resolve(Map.of("p", "2"), _ -> misfit))
          .isInstanceOf(ClaimException.class);
    }
  }

  @Test
  void theSchemasSayWhatTheFileAndTheSqlDo() throws IOException {
    Schemas schemas =
        Schemas.of(
            load(
                "SELECT 2 * {n} AS twice, 'a' IN ({tags}) AS tagged WHERE now() > {since}",
                "parameters: {n: {type: number, min: 0.5, default: 1}, tags: {allowed: [a, b]},"
                    + " since: {description: From, default: 2024-01-01T01:00+01}}"));
    JsonObject both = JsonObject.of("in", schemas.parameters(), "out", schemas.row());
    assertThat(Reply.parse(both.encode()))
        .isEqualTo(
            Reply.parse(
                """
                {"in": {"type": "object", "required": ["tags"], "properties": {
                   "n": {"type": "number", "minimum": 0.5, "default": 1},
                   "tags": {"type": "array", "maxItems": 100000,
                            "items": {"type": "string", "enum": ["a", "b"]}},
                   "since": {"type": ["string", "null"], "format": "date-time",
                             "default": "2024-01-01T00:00:00Z", "description": "From"}}},
                 "out": {"type": "object", "required": ["twice", "tagged"], "properties": {
                   "twice": {"type": ["number", "null"]},
                   "tagged": {"type": ["boolean", "null"]}}}}"""));
  }
}
