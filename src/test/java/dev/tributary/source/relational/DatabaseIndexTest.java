package dev.tributary.source.relational;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tributary.batch.Field;
import dev.tributary.batch.Type;
import dev.tributary.source.SourceTable;
import dev.tributary.testing.DatabaseServer;
import dev.tributary.testing.MemoryTable;
import dev.tributary.testing.Queries;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** The server's own EXPLAIN of what it is sent, with its planner's settings left alone. */
class DatabaseIndexTest {
  private static final String SEVEN = "00000000-0000-4000-8000-000000000007";

  @ParameterizedTest
  @MethodSource("dev.tributary.source.relational.Fixture#servers")
  void lookupsJoinsAndJoinKeysUseTheIndexUnderEveryCollation(DatabaseServer server) {
    List<String> types =
        server.isPostgres()
            ? List.of(
                "text",
                "varchar(40) COLLATE \"sv-x-icu\"",
                "text COLLATE ci",
                "citext",
                "char(40)",
                "uuid")
            : List.of(
                "varchar(40) CHARACTER SET utf8mb4",
                "varchar(40) COLLATE utf8mb4_general_ci",
                "char(40) COLLATE utf8mb4_bin",
                "varchar(40) CHARACTER SET latin1",
                "varchar(40) CHARACTER SET utf8mb3",
                server.isMariaDb() ? "uuid" : "char(36) CHARACTER SET ascii");
    try (Fixture fixture = new Fixture(server)) {
      for (String type : types) {
        Queries queries =
            create(
                fixture,
                type,
                "concat('00000000-0000-4000-8000-', lpad(concat(n), 12, '0'))",
                SEVEN);
        assertIndexed(fixture, queries, "'" + SEVEN + "'", "'日本'");
        if (!type.equals("uuid")) {
          // The other side has another collation.
          assertIndexed(fixture, queries, "SELECT big.id FROM few JOIN big ON big.k = few.other");
        }
      }
    }
  }

  @ParameterizedTest
  @MethodSource("dev.tributary.source.relational.Fixture#servers")
  void numbersAndTimesUseTheIndex(DatabaseServer server) {
    try (Fixture fixture = new Fixture(server)) {
      for (String type :
          List.of("integer", "decimal(9, 2)", fixture.either("smallint", "bigint unsigned"))) {
        assertIndexed(fixture, create(fixture, type, "n", 7L), "7", "5000000000");
      }
      Queries queries =
          create(
              fixture,
              fixture.either("timestamptz", "timestamp NULL"),
              fixture.either("to_timestamp(n)", "from_unixtime(n)"),
              7L);
      String early = "SELECT id FROM big WHERE k < TIMESTAMP '1970-01-01 00:00:01.000000001'";
      assertIndexed(fixture, queries, early);
      assertIndexed(
          fixture, queries, "SELECT id FROM big WHERE k = TIMESTAMP '1970-01-01 00:00:07'");
      assertIndexed(fixture, queries, "SELECT big.id FROM few JOIN big ON big.k = few.k");
      assertThat(explain(fixture, queries, "SELECT k FROM big ORDER BY id DESC LIMIT 1"))
          .doesNotContainIgnoringCase("sort");
    }
  }

  private static Queries create(Fixture fixture, String type, String key, Object seventh) {
    fixture.execute(
        """
        DROP TABLE IF EXISTS big, few;
        CREATE TABLE big (id int PRIMARY KEY, k %1$s); CREATE TABLE few (k %1$s, other varchar(40));
        INSERT INTO big SELECT n, %2$s FROM %3$s WHERE n <= 3000; CREATE INDEX by_key ON big (k);
        INSERT INTO few SELECT k, rtrim(concat(k)) FROM big WHERE id = 7; %4$s big, few
        """
            .formatted(
                type,
                fixture.either(
                    "CAST(" + key + " AS " + type.replaceFirst(" COLLATE.*", "") + ")", key),
                fixture.server.series(4),
                fixture.either("ANALYZE", "ANALYZE TABLE")));
    List<SourceTable> tables = new ArrayList<>();
    for (String name : List.of("big", "few")) {
      tables.addAll(Fixture.read(fixture.table(name, fixture.server.port())));
    }
    boolean text = seventh instanceof String;
    tables.add(
        new MemoryTable(
            List.of("elsewhere"),
            List.of(new Field("k", text ? Type.VARCHAR : Type.BIGINT)),
            List.of(List.of(seventh), List.<Object>of(text ? "😀" : Long.valueOf(-1))),
            10));
    return new Queries(tables);
  }

  private static void assertIndexed(
      Fixture fixture, Queries queries, String present, String absent) {
    Stream.of(
            "SELECT id FROM big WHERE k = " + present,
            "SELECT id FROM big WHERE k IN (" + present + ", " + absent + ")",
            "SELECT big.id FROM few JOIN big ON big.k = few.k",
            "SELECT big.id FROM few LEFT JOIN big ON big.k = few.k",
            "SELECT k FROM few WHERE k IN (SELECT k FROM big)",
            "SELECT big.id FROM elsewhere JOIN big ON big.k = elsewhere.k")
        .forEach(sql -> assertIndexed(fixture, queries, sql));
  }

  private static void assertIndexed(Fixture fixture, Queries queries, String sql) {
    // A condition on the index, and not a walk through all of it.
    assertThat(explain(fixture, queries, sql))
        .as(sql)
        .containsPattern(
            fixture.either("by_key.*\\n\\s*Index Cond", " (ref|range) by_key by_key "));
  }

  /** The server's plan for the statement that reads {@code big} when the query runs. */
  private static String explain(Fixture fixture, Queries queries, String sql) {
    assertThat(queries.run(sql).rows()).as(sql).hasSize(1);
    String sent =
        queries
            .analysed(sql)
            .lines()
            .filter(line -> line.matches(".*SELECT .*big.*"))
            .map(line -> line.substring(line.indexOf("SELECT ")))
            .findAny()
            .orElseThrow();
    String format =
        fixture.server.isPostgres() || fixture.server.isMariaDb() ? "" : "FORMAT=TRADITIONAL ";
    return sent + "\n" + String.join("\n", fixture.execute("EXPLAIN " + format + sent));
  }
}
