package dev.tributary.api;

import dev.tributary.testing.ClickHouseServer;
import dev.tributary.testing.Deployment;

/** A pipeline {@code endless}, whose ClickHouse query sends nothing and never ends by itself. */
final class SlowTables {
  private SlowTables() {}

  static Deployment endless(Deployment deployment, String database) {
    ClickHouseServer clickHouse = ClickHouseServer.shared();
    clickHouse.execute(
        """
        CREATE VIEW %s.drip AS SELECT number AS n FROM system.numbers
        WHERE sleepEachRow(0.1) = 0 SETTINGS max_block_size = 1"""
            .formatted(database));
    return deployment
        .clickHouse(clickHouse.url(), database, "drip")
        .pipeline("endless", "SELECT max(n) AS n FROM drip WHERE n > {above}");
  }

  static boolean isRunning(String requestId) {
    String sql = "SELECT count() FROM system.processes WHERE query_id LIKE '%" + requestId + "%'";
    return !ClickHouseServer.shared().query(sql + " AND query NOT LIKE 'KILL%'").equals("0");
  }
}
