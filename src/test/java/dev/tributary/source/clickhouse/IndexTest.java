package dev.tributary.source.clickhouse;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import dev.tributary.source.clickhouse.Sources.Role;
import dev.tributary.testing.ClickHouseServer;
import dev.tributary.testing.Queries;
import java.util.List;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/**
 * What is pushed must also be cheap: it uses the primary key, and stays within the server's limits.
 */
class IndexTest {
  private static final ClickHouseServer SERVER = ClickHouseServer.shared();
  private static final int ROWS = 20_000;
  private static String database;

  @AutoClose private final Sources sources = new Sources(Role.READ_ONLY);

  @BeforeAll
  static void createTables() {
    database =
        Fixture.create(
            """
            CREATE TABLE {db}.nans (id Int32, k Float64, indexed Float64 DEFAULT k, plain Float64 DEFAULT k,
              INDEX bounds indexed TYPE minmax) ENGINE = MergeTree ORDER BY k;
            SYSTEM STOP MERGES {db}.nans;
            INSERT INTO {db}.nans (id, k) VALUES (1, nan), (2, nan);
            INSERT INTO {db}.nans (id, k) VALUES (3, 1), (4, 2);
            INSERT INTO {db}.nans (id, k) VALUES (5, nan), (6, 9);
            INSERT INTO {db}.nans (id, k) VALUES (7, -1)""");
    String text = "concat('k', leftPad(toString(number), 5, '0'))";
    create("i", "toUInt32(number)");
    create("u", "number");
    create("s", text);
    create("l", "toLowCardinality(" + text + ")");
    create("f", "toFixedString(" + text + ", 8)");
    create("e", "CAST(number > 5 AS Enum8('few' = 0, 'many' = 1))");
    create("g", "toUUID(concat('00000000-0000-0000-0000-', leftPad(toString(number), 12, '0')))");
    create("a", "toIPv4(toUInt32(number))");
    create("m", "toDecimal64(number, 2)");
    create("d", "toDate(number)");
    create("t", "toDateTime(number, 'Asia/Kolkata')");
    create("p", "toDateTime64(number, 3, 'Asia/Kolkata')");
  }

  private static void create(String table, String key) {
    SERVER.execute(
        "CREATE TABLE %s.%s ENGINE = MergeTree ORDER BY k SETTINGS index_granularity = 100 AS SELECT %s AS k, number AS v FROM numbers(%s)"
            .formatted(database, table, key, ROWS));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      textBlock =
          """
          i | WHERE k = 7
          i | WHERE k < 7.5
          i | WHERE k < CAST(7.5 AS DOUBLE)
          i | WHERE k IN (7, 9.0)
          i | WHERE k IN (SELECT k FROM i WHERE k = 7)
          i | ORDER BY k DESC LIMIT 3
          u | WHERE k = 7
          s | WHERE k = 'k00007'
          s | WHERE k IN ('k00007', 'é')
          s | WHERE k BETWEEN 'k00007' AND 'k00009'
          s | WHERE k LIKE 'k0000%'
          s | ORDER BY k LIMIT 3
          s | ORDER BY k DESC LIMIT 3 OFFSET 2
          l | WHERE k = 'k00007'
          l | ORDER BY k LIMIT 3
          f | WHERE k = 'k00007'
          e | WHERE k = 'few'
          g | WHERE k = '00000000-0000-0000-0000-000000000007'
          a | WHERE k = '0.0.0.7'
          m | WHERE k < 7.005
          d | WHERE k < TIMESTAMP '1970-01-07 12:00:00'
          t | WHERE k < '1970-01-01 00:00:07.5'
          t | WHERE k < TIMESTAMP '1970-01-01 00:00:07'
          t | ORDER BY k DESC LIMIT 3
          p | WHERE k IN ('1970-01-01 00:00:07', '1970-01-01 00:00:09')
          p | WHERE k <= '1970-01-01 00:00:07.0005'
          """)
  void fewRowsAreRead(String table, String clause) {
    Queries.Result result =
        sources.queries(database, table).pushed("SELECT k, v FROM " + table + " " + clause);
    assertThat(result.rows()).isNotEmpty();
    String limited = result.statement() + " FORMAT JSONCompact SETTINGS max_block_size = 100";
    long read =
        Long.parseLong(SERVER.query(limited).replaceFirst("(?s).*\"rows_read\": (\\d+).*", "$1"));
    assertThat(read).as(result.statement()).isLessThan(ROWS / 4);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          ORDER BY $, id LIMIT 2 | 7 3
          WHERE id > 2 ORDER BY $ DESC, id LIMIT 2 | 5 6
          WHERE $ > 100 ORDER BY id | 1 2 5
          WHERE NOT ($ < 100) ORDER BY id | 1 2 5
          WHERE NOT ($ BETWEEN -5 AND 100) ORDER BY id | 1 2 5
          WHERE $ <> 9 AND id > 4 ORDER BY id | 5 7
          WHERE $ NOT IN (9, -1) AND id > 4 ORDER BY id | 5
          WHERE $ < 0 OR $ = 9 ORDER BY id | 6 7
          """)
  void noIndexSkipsNaN(String clause, String ids) {
    Queries queries = sources.queries(database, "nans");
    for (String column : List.of("k", "indexed", "plain")) {
      String sql = "SELECT id FROM nans " + clause.replace("$", column);
      String statement = queries.pushed(sql).statement();
      // One thread reads the parts in order, so that what the first one holds affects the others.
      assertThat(SERVER.query(statement + " SETTINGS max_threads = 1").lines())
          .as(statement)
          .containsExactly(ids.split(" "));
    }
  }

  @Test
  void aConditionOnALargerColumnStillGuardsADivision() {
    String sql = "SELECT min(n) FROM i WHERE v <> 0 AND 7 / k > 1";
    String own =
        Fixture.create(
            "CREATE TABLE {db}.i ENGINE = MergeTree ORDER BY () SETTINGS min_bytes_for_wide_part = 0"
                + " AS SELECT toUInt8(number % 9) AS k, k * sipHash64(number) AS v, number AS n FROM numbers(1000)");
    assertThat(sources.queries(own, "i").pushed(sql).value()).hasToString("1");
  }

  @Test
  void aStatementBeyondTheServersLimitsStaysLocal() {
    Queries queries = sources.queries(database, "s");
    assertThat(queries.pushed(countIn("v", 20_000, Integer::toString)).value()).isEqualTo(20_000L);
    String longList = countIn("k", 300, i -> "'k0000" + (i < 5 ? i : "x".repeat(1000) + i) + "'");
    assertThat(queries.notPushed(longList).value()).isEqualTo(5L);
    String multibyte = "SELECT count(*) FROM s WHERE k <> '" + "é".repeat(140_000) + "'";
    assertThat(queries.notPushed(multibyte).value()).isEqualTo((long) ROWS);
  }

  private static String countIn(String column, int members, IntFunction<String> member) {
    return IntStream.range(0, members)
        .mapToObj(member)
        .collect(joining(", ", "SELECT count(*) FROM s WHERE " + column + " IN (", ")"));
  }
}
