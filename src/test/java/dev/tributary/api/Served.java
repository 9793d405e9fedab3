package dev.tributary.api;

import dev.tributary.testing.ClickHouseServer;
import dev.tributary.testing.Deployment;
import dev.tributary.testing.InfluxServer;
import dev.tributary.testing.SampleData;
import dev.tributary.testing.Tributary;
import java.io.IOException;
import java.io.InputStream;
import java.net.http.HttpRequest;
import java.util.List;
import java.util.Map;

/** One process for the tests of parameters and formats, which only read. */
final class Served {
  static final int MANY = 70_000;
  static final int CAP = 40_000;

  private static Tributary server;

  private Served() {}

  static synchronized Tributary server() {
    if (server == null) {
      server = deployment().launch().start();
    }
    return server;
  }

  static byte[] bytes(Tributary from, HttpRequest.Builder request) throws IOException {
    try (InputStream body = from.stream(request).body()) {
      return body.readAllBytes();
    }
  }

  private static Deployment deployment() {
    ClickHouseServer clickHouse = ClickHouseServer.shared();
    String database = clickHouse.createDatabase();
    clickHouse.execute(
        """
        CREATE VIEW %s.many AS SELECT toInt64(number) AS n, cityHash64(number) AS hash,
          if(number %% 7 = 0, NULL, concat('user-', toString(number))) AS name,
          toDateTime64(number / 8, 3, 'UTC') AS time, range(number %% 3) AS list FROM numbers(%d)"""
            .formatted(database, MANY));
    clickHouse.execute(
        "CREATE VIEW %s.flawed AS SELECT cityHash64(number) AS n, throwIf(number = 1500000) AS flaw FROM numbers(2000000)"
            .formatted(database));
    Map<String, ?> limit = Map.of("type", "integer", "default", 2, "min", 1, "max", 3);
    Map<String, ?> everyHost = Map.of("default", List.of("host1", "host2", "host3"));
    return SlowTables.endless(new Deployment(), database)
        .pipeline("impatient", "SELECT max(n) FROM drip", Map.of("timeout", "300ms"))
        .clickHouse(clickHouse.url(), database, "many")
        .clickHouse(clickHouse.url(), database, "flawed")
        .clickHouse(clickHouse.url(), SampleData.clickHouseDatabase(), "users")
        .influx(InfluxServer.shared().url(), SampleData.influxDatabase(), "cpu")
        .pipeline("many", "SELECT * FROM many")
        .pipeline("flawed", "SELECT n, flaw FROM flawed")
        .pipeline("capped", "SELECT * FROM many WHERE n < {below}", Map.of("max_rows", CAP))
        .pipeline("some", "SELECT count(*) AS found FROM many WHERE n IN ({ns})")
        .pipeline(
            "joined",
            "SELECT count(*) AS found, sum(v.w) AS w FROM many JOIN (VALUES {rows}) v (n, w) USING (n)")
        .pipeline(
            "users",
            "SELECT name FROM users WHERE {names} IS NULL OR name IN ({names}) ORDER BY id LIMIT {n}",
            Map.of("parameters", Map.of("n", limit)))
        .pipeline(
            "cpu",
            "SELECT host, time FROM cpu WHERE host IN ({hosts}) AND time > {since} ORDER BY host",
            Map.of("parameters", Map.of("hosts", everyHost)))
        .pipeline(
            "racks",
            "SELECT rack, count(*) AS n FROM cpu JOIN (VALUES {racks}) r (host, rack) USING (host) GROUP BY 1")
        .pipeline("echo", "SELECT {format} || '' AS \"=text\", TIMESTAMP '2024-01-01' AS time");
  }
}
