package dev.tributary.source.relational;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assertions.assertAll;

import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.json.JsonMapper;
import dev.tributary.algebra.Plans;
import dev.tributary.batch.Timestamps;
import dev.tributary.batch.Type;
import dev.tributary.testing.DatabaseServer;
import dev.tributary.testing.Queries;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.StringJoiner;
import org.junit.jupiter.api.function.Executable;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** The types' files in {@code src/test/resources/relational} say what each value must read as. */
class DatabaseTypesTest {
  private static final JsonMapper JSON =
      JsonMapper.builder().enable(DeserializationFeature.USE_BIG_DECIMAL_FOR_FLOATS).build();

  @ParameterizedTest
  @MethodSource("dev.tributary.source.relational.Fixture#servers")
  void eachTypeKeepsItsExtremesOrNamesTheColumn(DatabaseServer server) throws IOException {
    List<Executable> checks = new ArrayList<>();
    try (Fixture fixture = new Fixture(server)) {
      Path file = Path.of("src/test/resources/relational", server + "-types.txt");
      for (String line : Files.readAllLines(file)) {
        String table = "t" + checks.size();
        if (!line.startsWith("#")) {
          checks.add(() -> check(fixture, table, List.of(line.split(" \\| "))));
        }
      }
      assertAll(checks);
    }
  }

  private static void check(Fixture fixture, String table, List<String> line) throws IOException {
    List<String> pairs = Plans.concat(line.subList(2, line.size()), List.of("NULL => null"));
    StringJoiner rows = new StringJoiner(", ");
    for (int id = 0; id < pairs.size(); id++) {
      rows.add("(%d, %s)".formatted(id, pairs.get(id).split(" => ", -1)[0]));
    }
    fixture.execute(
        "CREATE TABLE %1$s (id int, v %2$s); INSERT INTO %1$s VALUES %3$s"
            .formatted(table, line.getFirst(), rows));
    for (String cursors : List.of("never", "always")) {
      check(fixture.withCursors(cursors, table), table, line, pairs);
    }
  }

  private static void check(Queries queries, String table, List<String> line, List<String> pairs)
      throws IOException {
    Type type = queries.bind("SELECT v FROM " + table, true).fields().getFirst().type();
    assertThat(type).as(line.getFirst()).hasToString(line.get(1));
    for (int id = 0; id < pairs.size(); id++) {
      String sql = "SELECT v FROM %s WHERE id = %d".formatted(table, id);
      String expected = pairs.get(id).split(" => ", -1)[1];
      if (expected.equals("error")) {
        assertThatThrownBy(() -> queries.run(sql))
            .as(line.getFirst())
            .hasMessageContaining("column 'v'");
      } else {
        assertThat(
                json(type, queries.run(sql).value())
                    .equals(DatabaseTypesTest::compare, JSON.readTree(expected)))
            .as(
                "%s: %s, not %s",
                line.getFirst(), pairs.get(id), json(type, queries.run(sql).value()))
            .isTrue();
      }
    }
  }

  private static int compare(JsonNode left, JsonNode right) {
    return left.isNumber() && right.isNumber()
        ? left.decimalValue().compareTo(right.decimalValue())
        : left.toString().compareTo(right.toString());
  }

  private static JsonNode json(Type type, Object value) throws IOException {
    if (value instanceof List<?> list) {
      var array = JSON.createArrayNode();
      for (Object element : list) {
        array.add(json(type.child(0), element));
      }
      return array;
    }
    Object shown =
        switch (value) {
          case byte[] bytes -> HexFormat.of().formatHex(bytes);
          case Double real when type.equals(Type.REAL) && real.floatValue() == real ->
              real.floatValue();
          case Long day when type.equals(Type.DATE) -> LocalDate.ofEpochDay(day).toString();
          case Long nanos when type.isTimestamp() ->
              Timestamps.format(nanos) + (type.equals(Type.TIMESTAMP) ? "" : "Z");
          case null, default -> value;
        };
    return JSON.readTree(JSON.writeValueAsString(shown));
  }

  /** MySQL splits a row into packets of 16 MiB less a byte, and the last of them may be empty. */
  @ParameterizedTest
  @MethodSource("dev.tributary.source.relational.Fixture#servers")
  void aRowOfManyMegabytesIsWhole(DatabaseServer server) {
    try (Fixture fixture = new Fixture(server)) {
      fixture.execute(
          """
          CREATE TABLE sizes (n int); INSERT INTO sizes VALUES (3), (16777211), (16777214), (5);
          CREATE VIEW wide AS SELECT n, concat(repeat('x', n - 1), 'y') AS v FROM sizes
          """);
      for (String cursors : List.of("never", "always")) {
        Queries wide = fixture.withCursors(cursors, "wide");
        assertThat(wide.run("SELECT strpos(v, 'y') FROM wide").column(0))
            .containsExactlyInAnyOrder(3L, 16777211L, 16777214L, 5L);
      }
    }
  }
}
