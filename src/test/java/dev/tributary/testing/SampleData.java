package dev.tributary.testing;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.stream.Stream;

/** The rows of {@code examples/}, loaded once into the shared servers. Tests only read them. */
public final class SampleData {
  private static final Path EXAMPLES = Path.of("examples");

  private static String clickHouseDatabase;
  private static String influxDatabase;
  private static Path examples;

  private SampleData() {}

  /** The name of the database with {@code users}, {@code orders} and {@code products}. */
  public static synchronized String clickHouseDatabase() {
    if (clickHouseDatabase == null) {
      ClickHouseServer server = ClickHouseServer.shared();
      String name = server.isExternal() ? server.createDatabase() : "mydb";
      for (String statement : read("clickhouse/sample.sql").strip().split(";\\s*", 0)) {
        server.execute(statement.replace("mydb", name));
      }
      clickHouseDatabase = name;
    }
    return clickHouseDatabase;
  }

  /** The name of the database with {@code cpu} and {@code mem}. */
  public static synchronized String influxDatabase() {
    if (influxDatabase == null) {
      InfluxServer server = InfluxServer.shared();
      String name = server.isStandIn() ? "metrics" : server.createDatabase();
      server.write(name, read("influxdb/sample.lp"));
      influxDatabase = name;
    }
    return influxDatabase;
  }

  /** A copy of the example context that names the shared servers. It needs {@link #environment}. */
  public static Path context() {
    return examples().resolve("context.yaml");
  }

  /** The directory of the example pipelines that go with {@link #context}. */
  public static Path pipelines() {
    return examples().resolve("pipelines");
  }

  /** The variables that {@link #context} reads credentials from. */
  public static Map<String, String> environment() {
    ClickHouseServer.User user = ClickHouseServer.shared().user();
    return Map.of(
        "CLICKHOUSE_USER", user.name(),
        "CLICKHOUSE_PASSWORD", user.password(),
        "INFLUXDB_TOKEN", InfluxServer.shared().token());
  }

  private static synchronized Path examples() {
    if (examples == null) {
      Path copy = Cleanup.temporaryDirectory();
      try (Stream<Path> pipelines = Files.list(EXAMPLES.resolve("pipelines"))) {
        Files.createDirectory(copy.resolve("pipelines"));
        Files.writeString(copy.resolve("context.yaml"), retarget(read("context.yaml")));
        for (Path file : pipelines.toList()) {
          Path target = copy.resolve(EXAMPLES.relativize(file));
          Files.writeString(target, retarget(Files.readString(file)));
        }
      } catch (IOException e) {
        throw new UncheckedIOException(e);
      }
      examples = copy;
    }
    return examples;
  }

  private static String retarget(String yaml) {
    return yaml.replace("mydb", clickHouseDatabase())
        .replaceAll(
            "( +)database: metrics",
            "$1database: " + influxDatabase() + "\n$1token_env: INFLUXDB_TOKEN")
        .replace("http://localhost:8123", ClickHouseServer.shared().url())
        .replace("http://localhost:8181", InfluxServer.shared().url());
  }

  private static String read(String file) {
    try {
      return Files.readString(EXAMPLES.resolve(file));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
