package dev.tributary.plan;

import static dev.tributary.testing.Rows.row;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tributary.batch.Field;
import dev.tributary.batch.Type;
import dev.tributary.source.SourceTable;
import dev.tributary.sql.SqlException;
import dev.tributary.testing.MemoryTable;
import dev.tributary.testing.Queries;
import java.math.BigDecimal;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class ListParametersTest {
  private static final List<SourceTable> TABLES =
      List.of(
          new MemoryTable(
              List.of("t"),
              List.of(
                  new Field("n", Type.BIGINT),
                  new Field("x", Type.DOUBLE),
                  new Field("s", Type.VARCHAR),
                  new Field("time", Type.TIMESTAMP)),
              List.of(
                  row(1L, 2.5, "a", 0L),
                  row(2L, 2.0, "b", 1_000_000_000L),
                  row(9007199254740993L, 1.0, "a", null),
                  row(null, null, null, null)),
              2));
  private static final List<String> NUMBERS =
      List.of("1", "2", "2.0", "2.5", "-7", "9007199254740992", "9007199254740993", "NULL");

  private final Random random = new Random(6);

  private static List<List<@Nullable Object>> run(String sql, @Nullable Object value) {
    return new Queries(TABLES).with(Collections.singletonMap("p", value)).run(sql).rows();
  }

  private List<String> someNumbers(int count) {
    return Stream.generate(() -> NUMBERS.get(random.nextInt(NUMBERS.size()))).limit(count).toList();
  }

  private static List<@Nullable BigDecimal> values(List<String> numbers) {
    return numbers.stream().map(it -> it.equals("NULL") ? null : new BigDecimal(it)).toList();
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "SELECT n, n IN ({p}), x NOT IN ({p}) FROM t",
        "SELECT n FROM t WHERE n NOT IN ({p}) OR s = 'b'",
        "SELECT a.n FROM t a LEFT JOIN t b ON a.n = b.n + 1 WHERE b.n NOT IN ({p})",
        "SELECT a.n, b.s FROM t a JOIN t b ON a.n = b.n WHERE a.n IN ({p})",
        "SELECT s, count(*) FILTER (WHERE n IN ({p})) FROM t GROUP BY s HAVING count(*) NOT IN ({p})",
        "SELECT n FROM t a WHERE EXISTS (SELECT 1 FROM t b WHERE b.s = a.s AND a.n IN ({p}))",
        "SELECT sum(CASE WHEN n IN ({p}) THEN 1 END) OVER (ORDER BY n), 2 IN ({p}) FROM t"
      })
  void aListGivesWhatItsLiteralsWould(String sql) {
    for (int round = 0; round < 15; round++) {
      List<String> numbers = someNumbers(round % 5);
      assertThat(run(sql, values(numbers)))
          .as("%s", numbers)
          .containsExactlyInAnyOrderElementsOf(
              run(sql.replace("{p}", String.join(", ", numbers)), null));
    }
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "SELECT t.s, v.b IS NULL FROM t JOIN (VALUES {p}) AS v (a, b) ON t.n = v.a",
        "SELECT t.s FROM (VALUES {p}) AS v (a, b) LEFT JOIN t ON t.n = v.a WHERE v.b > 1",
        "WITH v (a, b) AS (VALUES {p}) SELECT count(*), count(DISTINCT w.a) FROM v, v w",
        "SELECT count(*) FROM t, (VALUES {p}) AS v (a, b)",
        "SELECT n, (n, x) NOT IN (VALUES {p}) FROM t"
      })
  void rowsGiveWhatTheirLiteralsWould(String sql) {
    for (int round = 0; round < 10; round++) {
      List<List<String>> rows = Stream.generate(() -> someNumbers(2)).limit(round % 4).toList();
      String literals =
          rows.isEmpty()
              ? "SELECT 1, 2 WHERE false"
              : rows.stream()
                  .map(cells -> "(" + String.join(", ", cells) + ")")
                  .collect(joining(", ", "VALUES ", ""));
      assertThat(run(sql, rows.stream().map(ListParametersTest::values).toList()))
          .as("%s", rows)
          .containsExactlyInAnyOrderElementsOf(run(sql.replace("VALUES {p}", literals), null));
    }
  }

  @Test
  void nullSwitchesAListOffAndTheEmptyListMatchesNothing() {
    String sql = "SELECT s FROM t WHERE {p} IS NULL OR s IN ({p})";
    assertThat(run(sql, null)).hasSize(4);
    assertThat(run(sql, List.of())).isEmpty();
    assertThat(run(sql, Arrays.asList(null, "b"))).containsExactly(row("b"));
    assertThat(run(sql, "b")).containsExactly(row("b"));
    assertThat(run("SELECT s FROM t WHERE s NOT IN ({p})", null)).isEmpty();
  }

  @Test
  void elementsAreReadAsTheirType() {
    assertThat(run("SELECT n FROM t WHERE time IN ({p})", List.of("1970-01-01T01:00:01+01:00")))
        .containsExactly(row(2L));
    assertThat(run("SELECT n FROM t WHERE (n, s) IN ({p})", List.of(List.of("2", "b"))))
        .containsExactly(row(2L));
    assertThat(run("SELECT cardinality({p}::double[])", List.of("1.5", BigDecimal.TWO)))
        .containsExactly(row(2L));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          WHERE s IN ({p})                                          | VARCHAR[]
          WHERE {p} IS NOT NULL AND n <> ALL ({p})                  | BIGINT[]
          WHERE s IN ({p}) OR s = {p}                               | VARCHAR
          WHERE s IN ({p}, 'a')                                     | VARCHAR
          WHERE (s, time) IN ({p})                                  | STRUCT(column1 VARCHAR, column2 TIMESTAMP)[]
          JOIN (VALUES {p}) v (id, at, note) ON id = n AND at < time | STRUCT(id BIGINT, at TIMESTAMP, note NULL)[]
          """)
  void theSqlTellsWhichParametersAreListsAndOfWhat(String rest, String type) {
    assertThat(PreparedQuery.prepare("SELECT n FROM t " + rest, TABLES, true).parameters().get("p"))
        .hasToString(type);
  }

  @Test
  void rowsAreNoTableOfASource() {
    String sql = "SELECT * FROM t, (VALUES {p}) v (a)";
    assertThat(PreparedQuery.prepare(sql, TABLES, true).tables()).isEqualTo(TABLES);
  }

  @Test
  void theWidestColumnsAllowForAFraction() {
    PreparedQuery query =
        PreparedQuery.prepare(
            "SELECT n * {p} FROM t", TABLES, true, Map.of("p", Type.decimal(9, 2)));
    assertThat(query.widestFields().getFirst().type().kind()).isEqualTo(Type.Kind.DECIMAL);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          SELECT * FROM (VALUES {p}) v                    | need columns
          SELECT {p} FROM (VALUES {p}) v (a)              | elsewhere for a value
          SELECT 1 FROM (VALUES {p}) v (a), (VALUES {p}) w (a, b) | column
          """)
  void rowsOfNoOneShapeAreRefused(String sql, String reason) {
    assertThatThrownBy(() -> PreparedQuery.prepare(sql, TABLES, true))
        .isInstanceOf(SqlException.class)
        .hasMessageContaining(reason);
  }
}
