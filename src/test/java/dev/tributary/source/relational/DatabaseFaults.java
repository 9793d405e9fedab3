package dev.tributary.source.relational;

import static java.util.stream.Collectors.joining;

import dev.tributary.testing.DatabaseServer;
import dev.tributary.testing.FaultContract;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;

/** The contract of faults, for either server. */
abstract class DatabaseFaults extends FaultContract {
  private final DatabaseServer server;
  private final String schema;

  DatabaseFaults(DatabaseServer server) {
    this.server = server;
    this.schema = server.createSchema();
  }

  @Override
  protected int port() {
    return server.port();
  }

  @Override
  protected String password() {
    return DatabaseServer.READER;
  }

  @Override
  protected void write(String table, String column, List<?> values) {
    String type =
        switch (values.getFirst()) {
          case Long _ -> "bigint";
          case Double _ -> "double precision";
          default -> "text";
        };
    String rows =
        IntStream.range(0, values.size())
            .mapToObj(id -> "(" + id + ", '" + values.get(id) + "')")
            .collect(joining(", "));
    server.execute(
        "DROP TABLE IF EXISTS %1$s; CREATE TABLE %1$s (id bigint, %2$s %3$s); INSERT INTO %1$s VALUES %4$s"
            .formatted(schema + "." + table, column, type, rows));
  }

  @Override
  protected Map<String, ?> source(String table, int port, Path passwordFile) {
    return server.source(
        port, "schema", schema, "table", table, "pass_file", passwordFile.toString());
  }

  @Override
  protected boolean isReading() {
    return server.running(schema) > 0;
  }
}
