package dev.tributary.api;

import dev.tributary.testing.ClickHouseServer;
import dev.tributary.testing.Deployment;
import dev.tributary.testing.Eventually;
import dev.tributary.testing.Tributary;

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

  /** Waits until no query runs, and all that queries held is given back. */
  static void awaitIdle(Tributary server) {
    Eventually.holds(() -> server.metric("tributary_queries_running") == 0);
    Eventually.holds(() -> server.metric("tributary_memory_arrow_used_bytes") == 0);
    Eventually.holds(() -> server.metric("tributary_memory_request_used_bytes") == 0);
    Eventually.holds(() -> server.metric("tributary_spill_used_bytes") == 0);
    Eventually.holds(() -> server.metric("tributary_memory_response_used_bytes") == 0);
  }
}
