package dev.tributary.sql;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tributary.batch.Field;
import dev.tributary.batch.Type;
import dev.tributary.plan.PreparedQuery;
import dev.tributary.source.SourceTable;
import dev.tributary.testing.MemoryTable;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class StatementTest {
  private static final List<SourceTable> TABLES =
      List.of(table("t", "a", "b"), table("Shop.db.Items", "Brand", "id", "ID", "Size", "SIZE"));

  private static SourceTable table(String path, String... columns) {
    List<Field> fields = Stream.of(columns).map(name -> new Field(name, Type.BIGINT)).toList();
    return new MemoryTable(List.of(path.split("\\.")), fields, List.of(), 1);
  }

  private static PreparedQuery prepare(String sql) {
    return PreparedQuery.prepare(sql, TABLES, true);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
          SELECT A, T.b AS Total, a "Kept" FROM T                | a;total;Kept
          SELECT brand, id, "ID" FROM shop.db.items              | Brand;id;ID
          SELECT * FROM datafusion.public.t                      | a;b
          SELECT count(*), sum(x.a), avg(b) FROM t x             | count(*);sum(x.a);avg(x.b)
          SELECT a + 1, 'x', a::text FROM t                      | t.a + Int64(1);Utf8("x");t.a
          SELECT * FROM t, t u                                   | a;b;a:1;b:1
          SELECT * FROM t JOIN t u USING (b)                     | b;a;a:1
          VALUES (1, 2)                                          | column1;column2
          SELECT 1 time, 2 hour, 3 value, 4 timestamp, 5 count   | time;hour;value;timestamp;count
          SELECT open, close, start, user FROM (VALUES (1, 2, 3, 4)) v(open, close, start, user) | open;close;start;user
          """)
  void columnsAreNamedAsInDataFusion(String sql, String names) {
    assertThat(prepare(sql).fields()).extracting(Field::name).containsExactly(names.split(";"));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
          SELECT a FROM                                     | ends too early             | 13
          SELECT a,, b FROM t                               | unexpected ','             | 10
          SELECT 'a FROM t                                  | never closed               | 8
          SELECT c FROM t                                   | Column 'c' not found       | 8
          SELECT size FROM shop.db.items                    | Column 'size' not found    | 8
          SELECT a FROM u                                   | Table 'u' not found        | 15
          SELECT nope(a) FROM t                             | nope                       | 8
          SELECT a + true FROM t                            | BOOLEAN                    | 8
          SELECT a FROM t WHERE a                           | must be BOOLEAN            | 23
          SELECT b FROM t GROUP BY a                        | not being grouped          | 8
          SELECT (SELECT t.b) FROM t GROUP BY a             | not being grouped          | 16
          SELECT a FROM t ORDER BY 2                        | no column number 2         | 26
          SELECT a FROM t WHERE rank() OVER () = 1          | not allowed in WHERE       | 30
          SELECT a FROM t LIMIT -1                          | 0 or more                  | 23
          SELECT a::uuid FROM t                             | type uuid                  | 11
          SELECT * FROM url('x')                            | table function url         | 15
          SELECT * FROM t, LATERAL (SELECT a) u             | LATERAL                    | 18
          WITH RECURSIVE r AS (SELECT 1) SELECT * FROM r    | WITH RECURSIVE             | 6
          SELECT sum(a) OVER (GROUPS 1 PRECEDING) FROM t    | GROUPS frame               | 21
          SELECT TIMESTAMP '2024-13-01'                     | not a date or time         | 8
          SELECT locf(avg(a)) FROM t                        | need GROUP BY date_bin_gap | 8
          SELECT date_bin_gapfill('1h', a::timestamp) FROM t            | GROUP BY key   | 8
          SELECT date_bin_gapfill('1h', a::timestamp) FROM t GROUP BY 1 | an upper bound | 8
          DELETE FROM t                                     | DELETE is not allowed      | 1
          SELECT 1; SELECT 2                                | one statement              | 11
          """)
  void aRefusalNamesTheCauseAndItsPosition(String sql, String cause, int column) {
    assertThatThrownBy(() -> prepare(sql))
        .isInstanceOf(SqlException.class)
        .hasMessageContainingAll(cause, "(line 1, column " + column + " ");
  }

  @Test
  void aRefusalSaysWhatWasAskedFor() {
    Map.of(
            "drop table t", Map.of("operation", "DROP"),
            "select 1; select 2; select 3;", Map.of("statement_count", 3),
            "select 1 from u", Map.of("table", "u"))
        .forEach(
            (sql, details) ->
                assertThatThrownBy(() -> prepare(sql))
                    .isInstanceOfSatisfying(
                        SqlException.class, e -> assertThat(e.details()).isEqualTo(details)));
  }

  @Test
  void longQueriesArePlanned() {
    assertThat(prepare("SELECT a FROM t WHERE a IN (" + series(50_000, "%d", ",") + ")").tables())
        .hasSize(1);
    assertThat(prepare("SELECT a FROM t WHERE " + series(2000, "a = %d", " OR ")).tables())
        .hasSize(1);
    assertThat(
            prepare(
                    "SELECT "
                        + series(50, "(SELECT max(b) FROM t u WHERE u.a < t.a + %d)", ",")
                        + " FROM t")
                .fields())
        .hasSize(50);
    assertThat(prepare("VALUES " + series(5000, "(%d)", ",")).fields()).hasSize(1);
    assertThat(prepare(series(150, "SELECT %d FROM t", " UNION ALL ")).fields()).hasSize(1);
    assertThat(prepare("SELECT " + series(150, "a * %d", " + ") + " FROM t").fields()).hasSize(1);
  }

  @Test
  void queriesThatWouldExhaustTheStackOrTheHeapAreRefused() {
    String doubling =
        IntStream.range(0, 40)
            .mapToObj(
                i ->
                    ", w%d AS (SELECT * FROM w%d UNION ALL SELECT * FROM w%<d)".formatted(i + 1, i))
            .collect(Collectors.joining());
    for (String sql :
        List.of(
            "SELECT " + "(".repeat(100_000) + "1" + ")".repeat(100_000),
            "SELECT " + "NOT ".repeat(100_000) + "true",
            "SELECT " + series(100_000, "%d", " + "),
            "SELECT " + "(".repeat(40) + "true" + " BETWEEN false AND true)".repeat(40),
            "SELECT 1 FROM " + series(1000, "t t%d", ", "),
            "SELECT "
                + series(40, "(SELECT count(*) FROM t t%d WHERE t.a < t%<d.b + ", "")
                + "1"
                + ")".repeat(40)
                + " FROM t",
            "SELECT " + series(1000, "(SELECT max(b) + %d FROM t)", ",") + " FROM t",
            "SELECT 1 FROM t GROUP BY CUBE (" + series(30, "a + %d", ", ") + ")",
            "WITH w0 AS (SELECT a FROM t)" + doubling + " SELECT * FROM w40")) {
      assertThatThrownBy(() -> prepare(sql)).isInstanceOf(SqlException.class);
    }
  }

  @Test
  void mangledSqlIsPlannedOrRefusedAndNeverCrashes() {
    List<String> samples =
        List.of(
            "SELECT DISTINCT ON ( a ) a , sum ( b ) FILTER ( WHERE b > 1 ) OVER w FROM t WINDOW w AS ( PARTITION BY a ORDER BY b ) ORDER BY 1 LIMIT {n}",
            "WITH u ( c ) AS ( VALUES ( 1 ) , ( NULL ) ) SELECT t . * , ( SELECT max ( c ) FROM u WHERE c = a ) FROM t LEFT JOIN u ON c IN ( SELECT b FROM t ) ",
            "SELECT a , grouping ( a ) , count ( * ) FROM t JOIN t u USING ( a ) GROUP BY ROLLUP ( a , ( u . b , t . b ) ) HAVING a BETWEEN 1 AND '2' UNION SELECT 1 , 2 , 3.5",
            "SELECT CASE t . a WHEN 1 THEN [ 1 ] END [ 1 ] FROM t ASOF JOIN t u ON t . a = u . a AND t . b >= u . b WHERE NOT EXISTS ( SELECT * FROM t ) QUALIFY rank ( ) OVER ( ) = 1");
    samples.forEach(StatementTest::prepare);
    List<String> words = List.of(String.join(" ", samples).split(" "));
    Random random = new Random(11);
    int planned = 0;
    for (int i = 0; i < 4000; i++) {
      List<String> tokens =
          new ArrayList<>(Arrays.asList(samples.get(i % samples.size()).split(" ")));
      for (int edits = 1 + random.nextInt(2); edits > 0; edits--) {
        int at = random.nextInt(tokens.size());
        tokens.subList(at, Math.min(tokens.size(), at + random.nextInt(4))).clear();
        tokens.add(at, random.nextBoolean() ? "" : words.get(random.nextInt(words.size())));
      }
      String sql = String.join(" ", tokens);
      try {
        prepare(sql);
        planned++;
      } catch (SqlException refusal) {
        assertThat(refusal.getMessage()).isNotBlank();
      } catch (RuntimeException | AssertionError crash) {
        throw new AssertionError(sql, crash);
      }
    }
    assertThat(planned).isGreaterThan(100);
  }

  private static String series(int count, String format, String separator) {
    return IntStream.range(0, count)
        .mapToObj(format::formatted)
        .collect(Collectors.joining(separator));
  }
}
