package dev.tributary.source.clickhouse;

import static dev.tributary.source.clickhouse.Fixture.assertFails;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import dev.tributary.batch.QueryException.Code;
import dev.tributary.source.SourceColumn;
import dev.tributary.source.SourceTable;
import dev.tributary.source.clickhouse.Sources.Role;
import dev.tributary.testing.Queries;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Each type of types.txt, as it is and as Nullable, at its ends and NULL. */
class TypesTest {
  private static final List<Case> CASES = new ArrayList<>();
  private static String database;

  /** A column, with its values in rows 1 to 3 as they are inserted and as they read. */
  private record Case(String name, String stored, String ours, List<String> in, List<String> out) {}

  @BeforeAll
  static void createTable() {
    for (String line : Fixture.resource("types.txt").lines().skip(1).toList()) {
      List<String> parts = List.of(line.split(" \\| "));
      String stored = parts.getFirst();
      add(stored, parts, stored.matches("(Low|Simple).*"));
      if (!stored.matches("(Low|Simple|Array|Map|Tuple|Point).*")) {
        add("Nullable(" + stored + ")", parts, true);
      }
    }
    database =
        Fixture.create(
            """
            CREATE TABLE {db}.every (id UInt8, %s) ENGINE = MergeTree ORDER BY id;
            INSERT INTO {db}.every VALUES (1, %s), (2, %s), (3, %s);
            CREATE TABLE {db}.beyond (i UInt256, d Decimal(76, 2), t DateTime64(3, 'UTC'),
              shown Int8 ALIAS 1, kept Int8 MATERIALIZED 2, unstored Int8 EPHEMERAL 3) ENGINE = Memory;
            INSERT INTO {db}.beyond VALUES (1%s, 1%s, '2299-01-01 00:00:00')"""
                .formatted(
                    all(c -> c.name + " " + c.stored),
                    all(c -> c.in.get(0)),
                    all(c -> c.in.get(1)),
                    all(c -> c.in.get(2)),
                    "0".repeat(39),
                    "0".repeat(36)));
  }

  private static void add(String stored, List<String> parts, boolean nullable) {
    List<String> in = new ArrayList<>(parts.subList(2, 4));
    List<String> out =
        new ArrayList<>(
            parts.size() > 4
                ? parts.subList(4, 6)
                : in.stream().map(value -> value.replace("'", "")).toList());
    in.add(nullable ? "NULL" : in.getLast());
    out.add(nullable ? "NULL" : out.getLast());
    CASES.add(new Case("x" + CASES.size(), stored, parts.get(1), in, out));
  }

  private static String all(Function<Case, String> part) {
    return CASES.stream().map(part).collect(joining(", "));
  }

  @ParameterizedTest
  @EnumSource
  void everyTypeReadsAsWhatItIs(Role role) {
    try (Sources sources = new Sources(role)) {
      List<SourceTable> tables = sources.tables(database, "every");
      Queries.Result result = new Queries(tables).pushed("SELECT * FROM every ORDER BY id");
      for (int i = 0; i < CASES.size(); i++) {
        Case expected = CASES.get(i);
        SourceColumn column = tables.getFirst().columns().get(i + 1);
        assertThat(column.type()).as(expected.stored).hasToString(expected.ours);
        assertThat(column.nullable()).as(expected.stored).isEqualTo(expected.in.contains("NULL"));
        assertThat(result.column(i + 1).stream().map(value -> Fixture.text(value, column.type())))
            .as(expected.stored)
            .containsExactlyElementsOf(expected.out);
      }
    }
  }

  @Test
  void everyScalarTypeIsComparedSortedGroupedAndJoinedAtTheSource() {
    try (Sources sources = new Sources(Role.READ_ONLY_COMPATIBLE)) {
      Queries queries = sources.queries(database, "every");
      for (Case column :
          CASES.stream().filter(c -> !c.ours.matches(".*]|MAP.*|STRUCT.*")).toList()) {
        String last =
            "CAST('%s' AS %s)".formatted(column.out.get(1).replace("'", "''"), column.ours);
        for (String sql :
            List.of(
                "SELECT id, $ = ?, $ < ?, $ >= ?, $ IN (?, NULL), coalesce($, ?) FROM every",
                "SELECT $, count(DISTINCT $), min($), max($) FROM every GROUP BY $ ORDER BY $ DESC",
                "SELECT b.$ FROM every a LEFT JOIN every b ON a.id = b.id + 1 UNION ALL SELECT $ FROM every")) {
          queries.pushed(sql.replace("$", column.name).replace("?", last));
        }
      }
    }
  }

  @Test
  void aTypeThatTheServerCannotSortStillPartitionsTheFirstRows() {
    String unsorted =
        Fixture.create(
            """
            CREATE TABLE {db}.t (id Int64, d Dynamic, v Variant(String, UInt64),
              a AggregateFunction(sum, UInt64)) ENGINE = Memory;
            INSERT INTO {db}.t WITH toUInt64(number % 2) AS k
              SELECT number, k, k, initializeAggregation('sumState', k) FROM numbers(6)""");
    try (Sources sources = new Sources(Role.NORMAL)) {
      Queries queries = sources.queries(unsorted, "t");
      for (String key : List.of("d", "v", "a")) {
        String sql = "SELECT DISTINCT ON ($) id FROM t ORDER BY $, id DESC".replace("$", key);
        assertThat(queries.pushed(sql).column(0)).containsExactly(4L, 5L);
      }
    }
  }

  @Test
  void aValueBeyondOurTypesIsAnError() {
    try (Sources sources = new Sources(Role.NORMAL)) {
      Queries queries = sources.queries(database, "beyond");
      assertFails(Code.INVALID_VALUE, "Int128", () -> queries.run("SELECT i FROM beyond"));
      assertFails(Code.INVALID_VALUE, "DECIMAL(38, 2)", () -> queries.run("SELECT d FROM beyond"));
      assertFails(Code.INVALID_VALUE, "column 't'", () -> queries.run("SELECT t FROM beyond"));
      String bounded = "SELECT count(*) FROM beyond WHERE t > '2020-01-01 00:00:00.000000001'";
      assertThat(queries.run(bounded).value()).isEqualTo(1L);
    }
  }

  @Test
  void computedColumnsAreShownAndEphemeralOnesAreNot() {
    try (Sources sources = new Sources(Role.NORMAL)) {
      List<SourceTable> tables = sources.tables(database, "beyond");
      assertThat(tables.getFirst().columns())
          .extracting(SourceColumn::name)
          .containsExactly("i", "d", "t", "shown", "kept");
      assertThat(new Queries(tables).pushed("SELECT shown + kept FROM beyond").value())
          .isEqualTo(3L);
    }
  }
}
