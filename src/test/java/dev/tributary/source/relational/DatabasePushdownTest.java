package dev.tributary.source.relational;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assertions.assertAll;

import dev.tributary.algebra.Plans;
import dev.tributary.batch.QueryException;
import dev.tributary.batch.QueryException.Code;
import dev.tributary.testing.DatabaseServer;
import dev.tributary.testing.Queries;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.function.Executable;
import org.junit.jupiter.params.AfterParameterizedClassInvocation;
import org.junit.jupiter.params.BeforeParameterizedClassInvocation;
import org.junit.jupiter.params.Parameter;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.MethodSource;

/** What is pushed gives the rows that scans give, whatever a column's collation, type or index. */
@ParameterizedClass
@MethodSource("dev.tributary.source.relational.Fixture#servers")
class DatabasePushdownTest {
  private static final List<String> TEXTS =
      List.of(
          "", " ", "a", "A", "a ", "á", "a\t", "ss", "ß", "?", "??", "B", "1", "a\\b", "a%",
          "it's");
  private static final List<String> WIDE_TEXTS = List.of("日本", "ｚ", "😀", "😁");
  private static final String SOME_UUID = "a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11";
  private static final List<String> OPERATORS = List.of("=", "<>", "<", "<=", ">", ">=");
  private static final int QUERIES = Integer.getInteger("relational.queries", 150);

  private static Fixture fixture;
  private static Queries queries;
  private static List<Group> groups;

  @Parameter DatabaseServer server;

  /** A column's declaration, and the values that it holds, in the server's SQL. */
  private record Stored(String declared, List<String> values) {}

  /** Columns that can be compared with each other, and with these constants. */
  private record Group(String prefix, List<String> constants, List<Stored> columns) {
    String column(Random random) {
      return prefix + random.nextInt(columns.size());
    }
  }

  @BeforeParameterizedClassInvocation
  static void create(DatabaseServer server) {
    fixture = new Fixture(server);
    groups = List.of(texts(), numbers(), times());
    Random random = new Random(1);
    List<String> parts = new ArrayList<>(List.of("id int PRIMARY KEY"));
    List<String> statements = new ArrayList<>();
    for (Group group : groups) {
      for (int i = 0; i < group.columns.size(); i++) {
        parts.add(group.prefix + i + " " + group.columns.get(i).declared);
        statements.add("CREATE INDEX by_%1$s ON t (%1$s)".formatted(group.prefix + i));
      }
    }
    for (int id = 0; id < 40; id++) {
      String values =
          groups.stream()
              .flatMap(group -> group.columns.stream())
              .map(column -> random.nextInt(8) == 0 ? "NULL" : pick(column.values, random))
              .collect(joining(", "));
      statements.add("INSERT INTO t VALUES (" + id + ", " + values + ")");
    }
    fixture.execute(
        fixture.either("CREATE TYPE mood AS ENUM ('ss', 'a', '1'); ", "")
            + "CREATE TABLE t (%s); %s"
                .formatted(String.join(", ", parts), String.join("; ", statements)));
    queries = fixture.tables("t");
  }

  @AfterParameterizedClassInvocation
  static void drop() {
    fixture.close();
  }

  private static Group texts() {
    List<String> latin = quoted(TEXTS);
    List<String> all = Plans.concat(latin, quoted(WIDE_TEXTS));
    return new Group(
        "s",
        Plans.concat(all, quoted(List.of(SOME_UUID, SOME_UUID.toUpperCase(Locale.ROOT), "2"))),
        List.of(
            new Stored(fixture.either("text", "varchar(9) CHARACTER SET utf8mb4"), all),
            new Stored(
                fixture.either("varchar(9) COLLATE ci", "varchar(9) COLLATE utf8mb4_general_ci"),
                all),
            new Stored(fixture.either("text COLLATE \"C\"", "varchar(9) COLLATE utf8mb4_bin"), all),
            new Stored(fixture.either("citext", "varchar(9) CHARACTER SET latin1"), latin),
            new Stored(fixture.either("char(4)", "char(4) CHARACTER SET utf8mb3"), latin),
            new Stored(
                fixture.either("mood", "enum('ss', 'a', '1')"), quoted(List.of("ss", "a", "1"))),
            new Stored(
                fixture.server.isPostgres() || fixture.server.isMariaDb() ? "uuid" : "char(36)",
                quoted(List.of(SOME_UUID, "00000000-0000-0000-0000-000000000000")))));
  }

  private static Group numbers() {
    List<String> small = List.of("0", "1", "2", "127");
    List<String> wide = words("-1 0 1 9007199254740993 9223372036854775807 -9223372036854775808");
    List<String> unsigned = words("0 1 9007199254740992 9223372036854775808 18446744073709551615");
    List<String> floats = words("0 '-0' 0.1 1 -1 2.5 9007199254740992");
    return new Group(
        "n",
        Stream.of(
                small,
                wide,
                unsigned,
                words("0.1 2.5 -0.5 1.004 24 2024 70000 1e0 1e-1 1e300 -1e19"))
            .flatMap(List::stream)
            .toList(),
        List.of(
            new Stored(fixture.either("smallint", "tinyint unsigned"), small),
            new Stored("decimal(9, 2)", words("0 1 -1 0.1 2.5 -0.5")),
            new Stored(fixture.either("integer", "year"), words("0 2024 1970")),
            new Stored("bigint", wide),
            new Stored(fixture.either("numeric(20)", "bigint unsigned"), unsigned),
            new Stored("double precision", floats),
            new Stored(fixture.either("real", "float"), floats),
            new Stored(fixture.either("numeric", "double(6, 2)"), words("0 1 0.1 2.5")),
            new Stored(fixture.either("bigint", "bit(8)"), small)));
  }

  private static Group times() {
    List<String> whole =
        quoted(words("1970-01-01T00:00:01 2024-02-29T00:00:00 2024-02-29T23:59:59"));
    List<String> fine = quoted(words("1969-12-31T23:59:59.999999 2024-02-29T00:00:00.000001"));
    List<String> others =
        quoted(
            words(
                "1900-01-01T00:00:00 2200-01-01T00:00:00 2024-02-29T00:00:00.000000001 2024-02-29T23:59:58.7"));
    return new Group(
        "d",
        Stream.of(whole, fine, others).flatMap(List::stream).map(t -> "TIMESTAMP " + t).toList(),
        List.of(
            new Stored(fixture.either("timestamp", "datetime(6)"), Plans.concat(whole, fine)),
            new Stored(fixture.either("timestamp(0)", "datetime"), whole),
            new Stored(fixture.either("timestamptz", "timestamp NULL"), whole),
            new Stored("date", quoted(words("1969-12-31 2024-02-29 2200-01-01")))));
  }

  @Test
  void randomQueriesGiveTheRowsThatScansGive() {
    AtomicInteger whole = new AtomicInteger();
    List<Executable> checks = new ArrayList<>();
    Queries fetching = fixture.withCursors("always", "t");
    for (int seed = 0; seed < QUERIES; seed++) {
      String sql = query(new Random(seed * 7919L));
      Queries reading = seed % 2 == 0 ? queries : fetching;
      checks.add(() -> whole.addAndGet(reading.same(sql).whole() ? 1 : 0));
    }
    assertAll(checks);
    assertThat(whole).hasValueGreaterThan(QUERIES * 2 / 3);
  }

  private static String query(Random random) {
    Group group = pick(groups, random);
    String x = group.column(random);
    String y = group.column(random);
    String where = condition("a.", random);
    String direction = pick(List.of("", " DESC", " NULLS FIRST", " DESC NULLS LAST"), random);

    return pick(
            List.of(
                "SELECT id FROM t a WHERE $w",
                "SELECT id, $w FROM t a",
                "SELECT id FROM t a WHERE $w OR NOT " + condition("a.", random),
                "SELECT id, $x FROM t a ORDER BY $x$d, id LIMIT 9 OFFSET 3",
                "SELECT $x, count(*), min($y), max($y) FROM t a GROUP BY $x",
                "SELECT count(DISTINCT $x), min($y) FILTER (WHERE $w), count(*) FROM t a",
                "SELECT $x, sum(n0 - 2), avg(n1), sum(n4) FROM t a GROUP BY 1 HAVING $x IS NOT NULL AND count(*) > 1 ORDER BY 1$d LIMIT 4",
                "SELECT coalesce($x, $y), count(*) FROM t a WHERE $w GROUP BY 1",
                "SELECT a.id, b.id FROM t a JOIN t b ON a.$x = b.$y WHERE $w",
                "SELECT b.id FROM t a JOIN t b ON a.$x = b.$y WHERE a.id = " + random.nextInt(40),
                "SELECT a.id, b.$y FROM t a LEFT JOIN t b ON a.$x = b.$y AND "
                    + condition("b.", random),
                "SELECT id FROM t a WHERE $x IN (SELECT $y FROM t b WHERE "
                    + condition("b.", random)
                    + ")",
                "SELECT id FROM t a WHERE NOT EXISTS (SELECT 1 FROM t b WHERE a.$x = b.$y AND b.id < a.id)",
                "SELECT v, count(*) FROM (SELECT $x v FROM t a WHERE $w UNION ALL SELECT $y FROM t) u GROUP BY v"),
            random)
        .replace("$x", x)
        .replace("$y", y)
        .replace("$d", direction)
        .replace("$w", where);
  }

  private static String condition(String table, Random random) {
    Group group = pick(groups, random);
    String column = table + group.column(random);
    String constant = pick(group.constants, random);
    String test =
        switch (random.nextInt(8)) {
          case 0 -> "= " + constant;
          case 1 -> pick(OPERATORS, random) + " " + table + group.column(random);
          case 2 -> "IN (%s, %s)".formatted(constant, pick(group.constants, random));
          case 3 ->
              "NOT IN (%s, %s)"
                  .formatted(
                      constant, random.nextBoolean() ? "NULL" : pick(group.constants, random));
          case 4 -> "IS NOT DISTINCT FROM " + constant;
          case 5 ->
              group.prefix.equals("s")
                  ? "LIKE " + pick(quoted(words("a% %a _ a_ a\\% %\\\\% ss %本 a\\")), random)
                  : "IS NULL";
          default -> pick(OPERATORS, random) + " " + constant;
        };
    return "(" + column + " " + test + ")";
  }

  @Test
  void usualStatementsArePushedWhole() {
    Stream.of(
            "SELECT id, n0 - 200, n0 - n2, n2 - n8, n0 * 70000 * 70000, n3 / 7, n3 % 7, n1 * n0 + 0.5, - n1 FROM t",
            "SELECT s1, sum(n3), avg(n3), avg(n1), sum(n6), bool_or(n0 > 1), bool_and(n0 > 1) FROM t GROUP BY s1",
            "SELECT length(s0), length(s3), length(s4) FROM t WHERE s0 LIKE 'a%' OR s3 LIKE '%ß'",
            "SELECT date_trunc('hour', d0), date_trunc('month', d2), CAST(d0 AS DATE) FROM t",
            "SELECT id FROM t WHERE d2 > now() - INTERVAL '36500 days' ORDER BY id OFFSET 5",
            "SELECT count(*) FROM (SELECT DISTINCT s0, s1 FROM t) d")
        .forEach(sql -> assertThat(queries.pushed(sql).rows()).isNotEmpty());
  }

  @Test
  void decimalsAreNeitherUnsignedNorIntegers() {
    fixture.execute(
        "CREATE TABLE prices (a %1$s, b %1$s); INSERT INTO prices VALUES (1, 2.5)"
            .formatted(fixture.either("decimal(5, 2)", "decimal(5, 2) unsigned")));
    Queries prices = fixture.tables("prices");
    assertThat(prices.pushed("SELECT a - b FROM prices").value()).hasToString("-1.50");
    for (String whole : List.of("2000000000", "9000000000000000000")) {
      String sql =
          "SELECT CASE WHEN a = 1 THEN CAST(%s AS DECIMAL(19, 0)) END * CAST(10 AS DECIMAL(2, 0)) FROM prices"
              .formatted(whole);
      assertThat(prices.pushed(sql).value()).hasToString(whole + "0");
    }
  }

  @Test
  void integersDoNotWrap() {
    for (String sum :
        List.of("n3 + 1", "n3 - 1", "0 - n3", "n3 * 2", "n3 * -1", "-2 - n3", "n3 + n3")) {
      assertThatThrownBy(() -> queries.run("SELECT " + sum + " FROM t"))
          .as(sum)
          .isInstanceOfSatisfying(
              QueryException.class, e -> assertThat(e.code()).isEqualTo(Code.INVALID_VALUE));
    }
  }

  @Test
  void aTimeIsNotRoundedToFitAnIndex() {
    for (String test :
        List.of(
            "d1 = $t",
            "d2 IN ($t)",
            "d1 IN ($t, $t)",
            "$t IS NOT DISTINCT FROM d1",
            "d1 BETWEEN $t AND $t",
            "NOT d2 <> $t")) {
      String sql =
          "SELECT id FROM t WHERE " + test.replace("$t", "TIMESTAMP '2024-02-29 23:59:58.7'");
      assertThat(queries.run(sql).rows()).as(sql).isEmpty();
    }
    fixture.execute(
        "CREATE TABLE fine AS SELECT id, d0 FROM t; ALTER TABLE fine ADD PRIMARY KEY (id); UPDATE fine SET d0 = '2024-02-29 23:59:58.7'");
    assertThat(
            fixture
                .tables("t", "fine")
                .run("SELECT t.id FROM fine JOIN t ON t.d1 = fine.d0 WHERE fine.id = 1")
                .rows())
        .isEmpty();
  }

  @Test
  void aDateThatIsNotValidIsNotNull() {
    fixture.execute(
        "CREATE TABLE odd (d date NOT NULL); INSERT INTO odd VALUES ('2024-01-01'), ('%s')"
            .formatted(fixture.either("-infinity", "0000-00-00")));
    Queries odd = fixture.tables("odd");
    assertThat(odd.run("SELECT count(*) FROM odd WHERE d IS NULL").value()).isEqualTo(0L);
    assertThat(odd.run("SELECT d FROM odd WHERE d > DATE '1000-01-01'").rows()).hasSize(1);
  }

  @Test
  void aCallersTextStaysText() {
    for (String text :
        List.of("' OR ''='", "\\' OR 1=1 -- ", "\\", "a\0", "'; SELECT 1; --", "%s$1?")) {
      Queries bound = queries.with(Map.of("v", text));
      for (int i = 0; i < groups.getFirst().columns.size(); i++) {
        assertThat(bound.run("SELECT id FROM t WHERE s" + i + " = {v}").rows()).isEmpty();
      }
      assertThat(bound.run("SELECT {v} FROM t WHERE id = 1").value()).isEqualTo(text);
    }
  }

  @Test
  void stringsThatDifferOnlyAfterThousandsOfBytesStayApart() {
    fixture.execute(
        """
        CREATE TABLE essays (id int, body text, title varchar(1000));
        INSERT INTO essays SELECT id, concat(repeat('x', 9000), 39 - id), concat(repeat('é', 990), 39 - id) FROM t
        """);
    Queries essays = fixture.tables("essays");
    essays.pushed("SELECT id FROM essays ORDER BY title LIMIT 3");
    essays.same("SELECT id FROM essays ORDER BY body LIMIT 3");
    essays.same("SELECT id FROM essays ORDER BY coalesce(body, title) LIMIT 3");
    assertThat(essays.same("SELECT count(DISTINCT body) FROM essays").value()).isEqualTo(40L);
    assertThat(essays.same("SELECT count(*) FROM essays GROUP BY body").rows()).hasSize(40);
  }

  private static <T> T pick(List<T> choices, Random random) {
    return choices.get(random.nextInt(choices.size()));
  }

  private static List<String> words(String text) {
    return List.of(text.split(" "));
  }

  private static List<String> quoted(List<String> texts) {
    return texts.stream().map(text -> "'" + text.replace("'", "''") + "'").toList();
  }
}
