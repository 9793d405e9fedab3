package dev.tributary.corpus;

import com.fasterxml.jackson.databind.json.JsonMapper;
import dev.tributary.testing.CassandraServer;
import dev.tributary.testing.DatabaseServer;
import dev.tributary.testing.Influx1Server;
import dev.tributary.testing.InfluxServer;
import dev.tributary.testing.MongoServer;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** One set of tables, written to each kind of source when a placement first needs it there. */
public final class Deployment implements AutoCloseable {
  private final List<TableData> tables;
  private final Path directory;
  private final Map<String, Store> stores;
  private final Map<List<String>, Map<String, Object>> written = new HashMap<>();

  /** Files go into {@code directory}, which the caller removes. */
  public Deployment(List<TableData> tables, Path directory) {
    this.tables = tables;
    this.directory = directory;
    this.stores =
        new HashMap<>(
            Map.of(
                "clickhouse",
                new ClickHouseStore(),
                "influxdb",
                new InfluxStore(),
                "influxdb1",
                new Influx1Store(),
                "postgres",
                new DatabaseStore(DatabaseServer.POSTGRES),
                "mysql",
                new DatabaseStore(DatabaseServer.MYSQL),
                "parquet",
                new ParquetStore(directory),
                "iceberg",
                new IcebergStore(directory),
                "mongo",
                new MongoStore(),
                "csv",
                new CsvStore(directory)));
    for (CassandraServer.Protocol protocol : CassandraServer.Protocol.values()) {
      stores.put(protocol.type(), new CassandraStore(protocol));
    }
  }

  /** Writes a context file in which each table is a source of its own name. */
  Path context(Placement placement) {
    List<Map<String, Object>> sources = new ArrayList<>();
    for (TableData table : tables) {
      String wanted = placement.kindOf(sources.size());
      String kind = stores.get(wanted).holds(table) ? wanted : "clickhouse";
      Map<String, Object> source =
          new HashMap<>(
              written.computeIfAbsent(
                  List.of(kind, table.name()), _ -> stores.get(kind).write(table)));
      source.put("name", table.name());
      sources.add(source);
    }
    return writeYaml(
        directory.resolve(placement + ".yaml"),
        "context",
        placement.toString(),
        Map.of("data_sources", sources));
  }

  /** The variables that a placement's context file names. */
  static Map<String, String> environment(Placement placement) {
    Map<String, String> all = new HashMap<>(CassandraServer.ENVIRONMENT);
    all.putAll(
        Map.of(
            ClickHouseStore.USER,
            placement.user().name(),
            ClickHouseStore.PASSWORD,
            placement.user().password(),
            InfluxStore.TOKEN,
            InfluxServer.shared().token(),
            MongoStore.USER,
            MongoServer.USER,
            MongoStore.PASSWORD,
            MongoServer.PASSWORD,
            Influx1Store.USER,
            Influx1Server.USER,
            Influx1Store.PASSWORD,
            Influx1Server.PASSWORD));
    return all;
  }

  /** JSON is YAML too. */
  static Path writeYaml(Path file, String kind, String name, Map<String, Object> spec) {
    Map<String, Object> document =
        Map.of("kind", kind, "metadata", Map.of("name", name, "version", "1"), "spec", spec);
    try {
      return Files.writeString(file, new JsonMapper().writeValueAsString(document));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  @Override
  public void close() {
    stores.values().forEach(Store::close);
  }
}
