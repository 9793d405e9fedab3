package dev.tributary.testing;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assumptions.assumeFalse;

import org.junit.jupiter.api.Test;

class ClickHouseServerTest {
  private static final String SETTINGS =
      "SELECT getSetting('readonly'), getSetting('compatibility')";

  private final ClickHouseServer server = ClickHouseServer.shared();

  @Test
  void holdsTheSampleRows() {
    String sql =
        "SELECT name, category FROM %s.products WHERE price BETWEEN 100 AND 300 ORDER BY 1"
            .formatted(SampleData.clickHouseDatabase());
    assertThat(server.query(sql)).isEqualTo("Desk Chair\t\\N\nMonitor\tElectronics");
  }

  @Test
  void restrictedUsersHaveTheirSettings() {
    assertThat(server.query(server.readOnlyUser(), SETTINGS)).isEqualTo("1\t");
    assertThat(server.query(server.compatibilityUser(), SETTINGS)).isEqualTo("0\t24.8");
    assertThat(server.query(server.readOnlyCompatibilityUser(), SETTINGS)).isEqualTo("1\t24.8");
  }

  @Test
  void distributedTableSpansTwoShards() {
    String database = server.createDatabase();
    server.createDistributedTable(database, "t", "n Int64", "n");
    server.execute(
        "INSERT INTO %s.t SETTINGS distributed_foreground_insert=1 VALUES (1), (2), (3)"
            .formatted(database));
    assertThat(
            server.query(
                "SELECT _shard_num, sum(n) FROM %s.t GROUP BY 1 ORDER BY 1".formatted(database)))
        .isEqualTo("1\t2\n2\t4");
  }

  @Test
  void outlivesQueriesThatBreakOffTheirShards() {
    String database = server.createDatabase();
    server.createDistributedTable(database, "t", "n Int64", "n");
    String sql =
        "SELECT throwIf(number = 1000000) FROM cluster(two_shards, numbers(1e9)) FORMAT Null";
    for (int i = 0; i < 30; i++) {
      assertThatThrownBy(() -> server.query(sql)).hasMessageContaining("Code: 395");
    }
  }

  @Test
  void lateFailureIsAnException() {
    assertThatThrownBy(() -> server.query("SELECT throwIf(number = 900000) FROM numbers(1000000)"))
        .hasMessageContaining("Code: 395");
  }

  @Test
  void startedServerLogsQueriesAndIsNotInUtc() {
    assumeFalse(server.isExternal());
    String database = server.createDatabase();
    server.execute("SYSTEM FLUSH LOGS");
    String sql =
        "SELECT count() FROM system.query_log WHERE query = 'CREATE DATABASE %s'"
            .formatted(database);
    assertThat(server.query(sql)).isNotEqualTo("0");
    assertThat(server.query("SELECT timezone()")).isEqualTo("America/St_Johns");
  }
}
