package dev.tributary.source.clickhouse;

import static dev.tributary.source.clickhouse.Fixture.assertFails;
import static dev.tributary.source.clickhouse.Sources.tablesOf;
import static org.assertj.core.api.Assertions.assertThat;

import dev.tributary.batch.QueryException.Code;
import dev.tributary.source.Source;
import dev.tributary.source.SourceTable;
import dev.tributary.source.clickhouse.Sources.Role;
import dev.tributary.testing.ClickHouseServer;
import dev.tributary.testing.Queries;
import java.util.Arrays;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.logging.Logger;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;

class CatalogTest {
  private static final ClickHouseServer SERVER = ClickHouseServer.shared();
  private static String database;

  @AutoClose private final Sources sources = new Sources(Role.READ_ONLY);

  @BeforeAll
  static void createTables() {
    database =
        Fixture.create(
            """
            CREATE TABLE {db}.plain (id Int32) ENGINE = MergeTree ORDER BY id;
            INSERT INTO {db}.plain VALUES (1), (2), (3);
            CREATE TABLE {db}.`o'dd \\`name` (id Int32) ENGINE = Memory;
            CREATE TABLE {db}.versions (id Int32, v Int32) ENGINE = ReplacingMergeTree(v) ORDER BY id;
            SYSTEM STOP MERGES {db}.versions;
            INSERT INTO {db}.versions VALUES (1, 1);
            INSERT INTO {db}.versions VALUES (1, 2);
            CREATE MATERIALIZED VIEW {db}.fed ENGINE = Memory AS SELECT id FROM {db}.plain;
            CREATE VIEW {db}.seen AS SELECT id FROM {db}.plain;
            CREATE TABLE {db}.gone (id Int32) ENGINE = Memory;
            CREATE VIEW {db}.broken AS SELECT id FROM {db}.gone;
            CREATE VIEW {db}.parameterised AS SELECT id FROM {db}.plain WHERE id = {p:Int32};
            DROP TABLE {db}.gone""");
  }

  @Test
  void aCatalogHoldsTheReadableTablesOfItsDatabases() {
    List<SourceTable> tables =
        tablesOf(sources.open("ch", true, "allowed_schemas", " " + database + ", no_such,"));
    assertThat(tables)
        .allMatch(table -> table.path().subList(0, 2).equals(List.of("ch", database)));
    assertThat(tables)
        .extracting(table -> table.path().getLast())
        .containsExactly("fed", "o'dd `name", "plain", "seen", "versions");
    String join =
        "SELECT count(*) FROM ch.%1$s.plain JOIN ch.%1$s.seen USING (id)".formatted(database);
    assertThat(new Queries(tables).pushed(join).value()).isEqualTo(3L);
  }

  @Test
  void aSkippedTableIsLoggedOnceHoweverOftenSchemasAreRead() {
    Source source = sources.open("quiet", true, "allowed_schemas", database);
    Queue<String> skipped = new ConcurrentLinkedQueue<>();
    Logger log = Logger.getLogger(Catalog.class.getName());
    log.setFilter(record -> skipped.add(Arrays.toString(record.getParameters())));
    try {
      tablesOf(source);
      tablesOf(source);
    } finally {
      log.setFilter(null);
    }
    assertThat(skipped).filteredOn(line -> line.matches("(?s).quiet.*\\.broken.*")).hasSize(1);
  }

  @Test
  void withoutAListOnlyTheSystemDatabasesAreLeftOut() {
    assertThat(tablesOf(sources.open("ch", true)))
        .extracting(table -> table.path().get(1))
        .contains(database)
        .doesNotContain("system", "information_schema", "INFORMATION_SCHEMA");
  }

  @Test
  void finalHidesOldVersionsWhereTheEngineHasThem() {
    Queries merged =
        new Queries(
            tablesOf(sources.open("ch", true, "allowed_schemas", database, "final", "true")));
    String from = " FROM ch." + database;
    assertThat(merged.pushed("SELECT v" + from + ".versions").value()).isEqualTo(2L);
    assertThat(merged.pushed("SELECT id" + from + ".versions WHERE v = 1").rows()).isEmpty();
    assertThat(merged.pushed("SELECT count(*)" + from + ".plain").value()).isEqualTo(3L);
    assertThat(merged.pushed("SELECT count(*)" + from + ".seen").value()).isEqualTo(3L);
    assertThat(sources.queries(database, "versions").pushed("SELECT v FROM versions").rows())
        .hasSize(2);
  }

  @Test
  void oneTableKnowsItsSize() {
    assertThat(sources.tables(database, "plain"))
        .singleElement()
        .returns(List.of("plain"), SourceTable::path)
        .returns(3L, SourceTable::estimatedRows);
  }

  @Test
  void oneTableThatCannotBeReadIsAnError() {
    assertFails(
        Code.SOURCE_FAILED, "no table 'none' in database", () -> sources.tables(database, "none"));
    assertFails(Code.SCHEMA_CHANGED, "gone", () -> sources.tables(database, "broken"));
    Source inDefault = sources.open("t", false, "table", "no_such_table");
    assertFails(Code.SOURCE_FAILED, "default database", () -> tablesOf(inDefault));
  }

  @Test
  void aChangedTableIsReportedAndThenReadAfresh() {
    String own =
        Fixture.create(
            """
            CREATE TABLE {db}.t (id Int32, a Int32, b Int32) ENGINE = MergeTree ORDER BY id;
            INSERT INTO {db}.t VALUES (1, 2, 3)""");
    Source source = sources.open("t", false, "database", own, "table", "t");
    Queries before = new Queries(tablesOf(source));
    SERVER.execute("ALTER TABLE " + own + ".t DROP COLUMN a, MODIFY COLUMN b String");
    assertFails(Code.SCHEMA_CHANGED, "UNKNOWN_IDENTIFIER", () -> before.run("SELECT a FROM t"));
    assertFails(Code.SCHEMA_CHANGED, "column 'b'", () -> before.run("SELECT b FROM t"));
    assertThat(new Queries(tablesOf(source)).run("SELECT b FROM t").value()).isEqualTo("3");
    SERVER.execute("DROP TABLE " + own + ".t");
    assertFails(Code.SCHEMA_CHANGED, "UNKNOWN_TABLE", () -> before.run("SELECT id FROM t"));
  }

  @Test
  void aProbeMissesATableThatIsGone() {
    String own = Fixture.create("CREATE TABLE {db}.t (id Int32) ENGINE = Memory");
    Source source = sources.open("t", false, "database", own, "table", "t");
    source.probe().await().indefinitely();
    SERVER.execute("DROP TABLE " + own + ".t");
    assertFails(Code.SOURCE_FAILED, "no table 't'", () -> source.probe().await().indefinitely());
  }

  @Test
  void distributedTablesAreJoinedAsWholes() {
    String own = SERVER.createDatabase();
    SERVER.createDistributedTable(own, "a", "id Int32, name String", "id");
    SERVER.createDistributedTable(own, "b", "id Int32", "id + 1");
    String settings = " SETTINGS distributed_foreground_insert = 1 ";
    SERVER.execute("INSERT INTO " + own + ".a" + settings + "VALUES (1, 'x'), (2, 'x'), (3, 'y')");
    SERVER.execute("INSERT INTO " + own + ".b" + settings + "VALUES (1), (2), (4)");
    Queries queries = sources.queries(own, "a", "b");
    assertThat(queries.pushed("SELECT count(*) FROM a JOIN b USING (id)").value()).isEqualTo(2L);
    assertThat(queries.pushed("SELECT a.id, b.id FROM a FULL JOIN b ON a.id = b.id").rows())
        .hasSize(4);
    assertThat(queries.pushed("SELECT id FROM a WHERE id IN (SELECT id FROM b)").rows()).hasSize(2);
    assertThat(
            queries
                .pushed("SELECT id FROM a WHERE NOT EXISTS (SELECT 1 FROM b WHERE b.id = a.id)")
                .value())
        .isEqualTo(3L);
    assertThat(queries.pushed("SELECT name, avg(id) FROM a GROUP BY name ORDER BY name").column(1))
        .containsExactly(1.5, 3.0);
    assertThat(queries.pushed("SELECT name FROM a ORDER BY name DESC LIMIT 1").value())
        .isEqualTo("y");
    Source merged = sources.open("a", false, "database", own, "table", "a", "final", "true");
    assertThat(new Queries(tablesOf(merged)).pushed("SELECT id FROM a").rows()).hasSize(3);
  }
}
