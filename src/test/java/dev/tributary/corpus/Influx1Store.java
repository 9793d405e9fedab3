package dev.tributary.corpus;

import dev.tributary.batch.Type;
import dev.tributary.testing.Influx1Server;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** Keeps in InfluxDB 1.x the tables that a measurement holds as they are. It gains a time. */
final class Influx1Store implements Store {
  static final String USER = "CORPUS_INFLUXDB1_USER";
  static final String PASSWORD = "CORPUS_INFLUXDB1_PASSWORD";

  private String database;

  /** Version 1.6 has no unsigned fields. */
  @Override
  public boolean holds(TableData table) {
    return InfluxStore.isPlain(table)
        && table.columns().stream().noneMatch(column -> column.type().equals(Type.HUGEINT));
  }

  @Override
  public Map<String, Object> write(TableData table) {
    Influx1Server server = Influx1Server.shared();
    if (database == null) {
      database = server.createDatabase();
    }
    server.write(
        database,
        IntStream.range(0, table.rows().size())
            .mapToObj(i -> InfluxStore.line(table, table.rows().get(i), i, List.of()))
            .collect(Collectors.joining("\n")));
    Map<String, String> options =
        Map.of(
            "database",
            database,
            "measurement",
            table.name(),
            "user_env",
            USER,
            "pass_env",
            PASSWORD);
    return Map.of("type", "influxdb1", "connection_string", server.url(), "options", options);
  }

  @Override
  public void close() {
    if (database != null) {
      Influx1Server.shared().query(database, "DROP DATABASE " + database);
    }
  }
}
