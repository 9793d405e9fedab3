package dev.tributary.plan;

import static dev.tributary.testing.Rows.row;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tributary.batch.Field;
import dev.tributary.batch.Timestamps;
import dev.tributary.batch.Type;
import dev.tributary.source.SourceTable;
import dev.tributary.testing.MemoryTable;
import dev.tributary.testing.Queries;
import java.math.BigDecimal;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.Executor;
import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ParametersTest {
  private static final List<SourceTable> TABLES =
      List.of(
          new MemoryTable(
              List.of("t"),
              List.of(
                  new Field("n", Type.BIGINT),
                  new Field("x", Type.DOUBLE),
                  new Field("s", Type.VARCHAR),
                  new Field("time", Type.TIMESTAMP),
                  new Field("ok", Type.BOOLEAN)),
              List.of(
                  row(2L, 0.1, "a", Timestamps.parse("2024-01-01T00:00:00"), true),
                  row(3L, 0.2, "b", Timestamps.parse("2024-01-01T01:00:00.000000001"), false),
                  row(9007199254740993L, null, null, null, null)),
              2));

  private static List<@Nullable Object> numbers(String rest, @Nullable Object value) {
    return new Queries(TABLES)
        .with(Collections.singletonMap("p", value))
        .run("SELECT n FROM t " + rest)
        .column(0);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          WHERE n = {p}                         | BIGINT
          WHERE {p} < x                         | DOUBLE
          WHERE {p} IS NULL OR s = {p}          | VARCHAR
          WHERE s LIKE {p} ESCAPE '\\'          | VARCHAR
          WHERE time BETWEEN {p} AND now()      | TIMESTAMP
          WHERE time > now() - {p}              | INTERVAL
          WHERE time > now() - INTERVAL {p} DAY | DOUBLE
          WHERE n IN (1, {p})                   | BIGINT
          WHERE {p} IN (SELECT s FROM t)        | VARCHAR
          WHERE {p}                             | BOOLEAN
          WHERE n = {p} OR s = {p}              | VARCHAR
          WHERE {p} IS NULL                     | NULL
          LIMIT 1 OFFSET {p}                    | BIGINT
          """)
  void aParameterTakesTheTypeThatItsUseNeeds(String rest, Type.Kind expected) {
    assertThat(PreparedQuery.prepare("SELECT n FROM t " + rest, TABLES, true).parameters())
        .isEqualTo(Map.of("p", Type.of(expected)));
  }

  @Test
  void bracesInLiteralsNamesAndCommentsAreText() {
    String sql = "SELECT '{a}' AS \"{b}\" /* {c} */, {ts}, {d}, {fn} -- {e}";
    assertThat(PreparedQuery.prepare(sql, TABLES, true).parameters().keySet())
        .containsExactly("ts", "d", "fn");
  }

  @Test
  void numbersCompareByValue() {
    assertThat(numbers("WHERE n < {p}", new BigDecimal("2.5"))).containsExactly(2L);
    assertThat(numbers("WHERE n = {p}", new BigDecimal("2.5"))).isEmpty();
    assertThat(numbers("WHERE n = {p}", new BigDecimal("3.00"))).containsExactly(3L);
    assertThat(numbers("WHERE n = {p}", new BigDecimal("9007199254740992"))).isEmpty();
    assertThat(numbers("WHERE n = {p}", "9007199254740993")).containsExactly(9007199254740993L);
    assertThat(numbers("WHERE n < {p}", new BigDecimal("1e30"))).hasSize(3);
    assertThat(numbers("WHERE n < {p}", new BigDecimal("1e300"))).hasSize(3);
    assertThat(numbers("WHERE x = {p}", new BigDecimal("0.1"))).containsExactly(2L);
    assertThat(numbers("WHERE n = 1-{p}", new BigDecimal("-1"))).containsExactly(2L);
  }

  @Test
  void timesKeepTheirNanosecondsAndOffsets() {
    assertThat(numbers("WHERE time > {p}", "2024-01-01T01:00:00")).containsExactly(3L);
    assertThat(numbers("WHERE time = {p}", "2024-01-01T10:30:00+10:30")).containsExactly(2L);
    assertThat(numbers("WHERE time - {p} = '2023-12-01'", "1 month")).containsExactly(2L);
  }

  @Test
  void aNullSwitchesAnOptionalFilterOrALimitOff() {
    String optional = "WHERE {p} IS NULL OR s = {p}";
    assertThat(numbers(optional, "b")).containsExactly(3L);
    assertThat(numbers(optional, null)).hasSize(3);
    assertThat(
            new Queries(TABLES)
                .with(Collections.singletonMap("p", null))
                .run("SELECT n FROM t " + optional)
                .whole())
        .isTrue();
    assertThat(numbers("LIMIT {p}", null)).hasSize(3);
    assertThat(numbers("LIMIT {p}", BigDecimal.ZERO)).isEmpty();
  }

  @Test
  void textStaysText() {
    Random random = new Random(7);
    String alphabet = "'\"\\{}p-;/* \n%日";
    for (int i = 0; i < 200; i++) {
      StringBuilder text = new StringBuilder();
      random
          .ints(random.nextInt(12), 0, alphabet.length())
          .forEach(at -> text.append(alphabet.charAt(at)));
      assertThat(
              new Queries(TABLES)
                  .with(Map.of("p", text.toString(), "q", "{p}"))
                  .run("SELECT {p} || {q}")
                  .value())
          .isEqualTo(text + "{p}");
    }
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          WHERE n = {p}              | abc          | false | expected a number
          WHERE x = {p}              | abc          | false | expected a number
          WHERE s = {p}              | 5            | true  | expected a string
          WHERE ok = {p}             | 1            | true  | expected true or false
          WHERE time > {p}           | yesterday    | false | expected a time
          WHERE time > {p}           | 1700000000   | true  | expected a time
          WHERE time > {p}           | 9999-01-01   | false | between 1678 and 2261
          WHERE substr(s, {p}) = 'a' | 1.5          | true  | does not fit
          LIMIT {p}                  | -1           | true  | whole number of rows
          LIMIT {p}                  | 1.5          | true  | whole number of rows
          WHERE x < {p}              | 1e400        | true  | too large
          WHERE n > {p}              | -1e999       | false | too large
          LIMIT {p}                  | 1e30         | true  | whole number of rows
          """)
  void anIllTypedValueIsRefusedByName(String rest, String value, boolean isNumber, String reason) {
    assertThatThrownBy(() -> numbers(rest, isNumber ? new BigDecimal(value) : value))
        .isInstanceOf(ParameterException.class)
        .hasMessageContainingAll("'p'", reason);
  }

  @Test
  void aQueryIsPlannedOnceForEachKindOfValue() {
    PreparedQuery query = PreparedQuery.prepare("SELECT n FROM t WHERE n > {p}", TABLES, true);
    AtomicInteger planned = new AtomicInteger();
    Executor workers =
        planning -> {
          planned.incrementAndGet();
          planning.run();
        };
    for (String value : List.of("1", "2", "1.5", "77", "300.5", "2.5")) {
      query.bind(Map.of("p", new BigDecimal(value)), workers).await().indefinitely();
    }
    query.bind(Collections.singletonMap("p", null), workers).await().indefinitely();
    assertThat(planned).hasValue(1);
  }
}
