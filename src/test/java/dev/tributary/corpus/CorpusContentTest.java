package dev.tributary.corpus;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assertions.assertAll;

import com.fasterxml.jackson.databind.JsonNode;
import dev.tributary.batch.Timestamps;
import dev.tributary.function.Definition;
import dev.tributary.function.Functions;
import java.sql.SQLException;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.ZoneOffset;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;

/** Checks the corpus itself, without the engine. */
class CorpusContentTest {
  /** How a query comes to call the functions that it does not name. */
  private static final Map<String, String> SYNTAX =
      Map.of(
          "is_null", "IS NULL",
          "is_not_null", "IS NOT NULL",
          "not_distinct", "IS NOT DISTINCT FROM",
          "negate", ", -[a-z]",
          "item", "\\w\\[1]",
          "timezone", "AT TIME ZONE",
          "single_row", ", \\(SELECT",
          "single_value", ", \\(SELECT");

  private final List<Example> answered =
      Corpus.examples().stream().filter(e -> !e.fails()).toList();

  @Test
  void everyFunctionIsCalled() {
    String sql = answered.stream().map(Example::sql).collect(joining("\n"));
    assertThat(Functions.topics().stream().flatMap(topic -> topic.definitions().stream()))
        .extracting(Definition::name)
        .filteredOn(name -> !call(name).matcher(sql).find())
        .isEmpty();
  }

  @Test
  void duckDbGivesTheExpectedRowsWhereTheDialectsAgree() throws SQLException {
    try (DuckDb duckDb = new DuckDb(Corpus.tables())) {
      assertAll(
          answered.stream()
              .filter(example -> example.arguments("dialect").isEmpty())
              .map(example -> () -> example.checkRows(answer(duckDb, example))));
    }
  }

  static List<JsonNode> answer(DuckDb duckDb, Example example) {
    String sql =
        example.arguments("duckdb").isEmpty()
            ? example.sql()
            : String.join("\n", example.arguments("duckdb"));
    try {
      return duckDb.rows(sql, example.parameters()).stream()
          .<JsonNode>map(
              row -> Corpus.JSON.valueToTree(row.stream().map(CorpusContentTest::plain).toList()))
          .toList();
    } catch (SQLException e) {
      throw new AssertionError(example.place() + ": " + e.getMessage(), e);
    }
  }

  /** A value as the API writes it. */
  private static Object plain(Object value) {
    return switch (value) {
      case LocalDateTime time ->
          Timestamps.format(Timestamps.toNanos(time.toInstant(ZoneOffset.UTC)));
      case LocalDate date -> date.toString();
      case Double number when !Double.isFinite(number) -> null;
      case Float number -> Double.valueOf(number.toString());
      case null, default -> value;
    };
  }

  private static Pattern call(String name) {
    String written =
        name.matches("\\w+") ? "\\b" + name + "(\\(| )" : " " + Pattern.quote(name) + " ";
    return Pattern.compile(SYNTAX.getOrDefault(name, written), Pattern.CASE_INSENSITIVE);
  }
}
