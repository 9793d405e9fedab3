package dev.tributary.source.clickhouse;

import static java.util.stream.Collectors.joining;
import static org.junit.jupiter.api.Assumptions.assumeFalse;

import dev.tributary.testing.ClickHouseServer;
import dev.tributary.testing.FaultContract;
import java.net.URI;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;

class ClickHouseFaultsIT extends FaultContract {
  private final ClickHouseServer server = ClickHouseServer.shared();
  private final String database = server.createDatabase();

  @Override
  protected int port() {
    assumeFalse(server.isExternal(), "needs a server on loopback");
    return URI.create(server.url()).getPort();
  }

  @Override
  protected String password() {
    return server.user().password();
  }

  @Override
  protected Map<String, String> environment() {
    return Map.of("CLICKHOUSE_USER", server.user().name());
  }

  @Override
  protected void write(String table, String column, List<?> values) {
    String type =
        switch (values.getFirst()) {
          case Long _ -> "Int64";
          case Double _ -> "Float64";
          default -> "String";
        };
    // Each partition is read as a batch of its own.
    server.execute(
        "CREATE OR REPLACE TABLE %s.%s (id Int64, %s %s) ENGINE = MergeTree PARTITION BY id %% 8 ORDER BY id"
            .formatted(database, table, column, type));
    server.execute(
        IntStream.range(0, values.size())
            .mapToObj(id -> id + "\t" + values.get(id))
            .collect(joining("\n", "INSERT INTO " + database + "." + table + " FORMAT TSV\n", "")));
  }

  @Override
  protected Map<String, ?> source(String table, int port, Path passwordFile) {
    Map<String, String> options =
        Map.of(
            "database",
            database,
            "table",
            table,
            "user_env",
            "CLICKHOUSE_USER",
            "pass_file",
            passwordFile.toString());
    return Map.of(
        "type", "clickhouse", "connection_string", "http://127.0.0.1:" + port, "options", options);
  }

  @Override
  protected boolean isReading() {
    return server.isReading(database);
  }
}
