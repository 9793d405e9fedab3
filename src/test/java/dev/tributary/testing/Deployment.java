package dev.tributary.testing;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.Map;

/**
 * A context and pipelines, laid out as Kubernetes mounts a ConfigMap: {@link #publish} writes a new
 * version and swaps one symbolic link. The files are JSON, which is YAML too.
 */
public final class Deployment {
  private final Path directory = Cleanup.temporaryDirectory();
  private final Map<String, Map<String, Object>> sources = new LinkedHashMap<>();
  private final Map<String, Map<String, ?>> pipelines = new LinkedHashMap<>();

  /** Adds a source, or replaces the one of this name. {@code options} are keys and values. */
  public Deployment source(String name, String type, String url, String... options) {
    Map<String, String> map = new LinkedHashMap<>();
    for (int i = 0; i < options.length; i += 2) {
      map.put(options[i], options[i + 1]);
    }
    String location = type.equals("csv") ? "path" : "connection_string";
    sources.put(
        name, new HashMap<>(Map.of("name", name, "type", type, location, url, "options", map)));
    return this;
  }

  /** Adds a source from its entry in a context file, less the name. */
  public Deployment source(String name, Map<String, ?> entry) {
    sources.put(name, new HashMap<>(entry));
    sources.get(name).put("name", name);
    return this;
  }

  /** Removes every source and pipeline. */
  public Deployment clear() {
    sources.clear();
    pipelines.clear();
    return this;
  }

  /** Sets a source's {@code hierarchy_level}. */
  public Deployment asCatalog(String name) {
    sources.get(name).put("hierarchy_level", "catalog");
    return this;
  }

  /** A table of the shared ClickHouse, reached at {@code url}, as a source of the table's name. */
  public Deployment clickHouse(String url, String database, String table) {
    return source(
        table,
        "clickhouse",
        url,
        "database",
        database,
        "table",
        table,
        "user_env",
        "CLICKHOUSE_USER",
        "pass_env",
        "CLICKHOUSE_PASSWORD");
  }

  /** As {@link #clickHouse}, for a measurement of the shared InfluxDB. */
  public Deployment influx(String url, String database, String name) {
    return source(
        name, "influxdb", url, "database", database, "table", name, "token_env", "INFLUXDB_TOKEN");
  }

  public Deployment csv(String name, String content) {
    return source(name, "csv", file(name + ".csv", content).toString());
  }

  /** Adds a pipeline, or replaces the one of this name. */
  public Deployment pipeline(String name, String sql) {
    return pipeline(name, sql, Map.of());
  }

  /** With more keys under {@code spec}, such as {@code parameters}. */
  public Deployment pipeline(String name, String sql, Map<String, ?> more) {
    Map<String, Object> spec = new HashMap<>(more);
    spec.put("query", sql);
    pipelines.put(name, spec);
    return this;
  }

  /** Writes or replaces a file beside the others, in one step. */
  public Path file(String name, String content) {
    try {
      Path draft = Files.writeString(directory.resolve(name + ".draft"), content);
      return Files.move(draft, directory.resolve(name), StandardCopyOption.ATOMIC_MOVE);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** Writes or replaces a file of the option's name, and gives the option to every source. */
  @SuppressWarnings("unchecked")
  public void optionFile(String option, String content) {
    String path = file(option, content).toString();
    sources.values().forEach(it -> ((Map<String, String>) it.get("options")).put(option, path));
  }

  public Path context() {
    return directory.resolve("..data/context.yaml");
  }

  public Path pipelines() {
    return directory.resolve("..data/pipelines");
  }

  public Deployment publish() {
    try {
      Path version = Files.createTempDirectory(directory, "..version");
      write(
          version.resolve("context.yaml"),
          "context",
          "test",
          Map.of("data_sources", sources.values()));
      Path folder = Files.createDirectory(version.resolve("pipelines"));
      int index = 0;
      for (Map.Entry<String, Map<String, ?>> pipeline : pipelines.entrySet()) {
        Path file = folder.resolve(index++ + ".yaml");
        write(file, "pipeline", pipeline.getKey(), pipeline.getValue());
      }
      Path link = Files.createSymbolicLink(directory.resolve("..next"), version.getFileName());
      Files.move(link, directory.resolve("..data"), StandardCopyOption.ATOMIC_MOVE);
      return this;
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** Publishes, and prepares to serve with the shared servers' credentials. */
  public Tributary.Launch launch() {
    return launchAlone().environment(SampleData.environment());
  }

  /** As {@link #launch}, but starts no shared server. */
  public Tributary.Launch launchAlone() {
    // On a busy machine, a new JVM's first handshake can take longer than the default allows.
    return Tributary.launch()
        .arguments("--ctx", publish().context().toString(), "--pipeline", pipelines().toString())
        .set("tributary.sources.connect-timeout", "1m");
  }

  private static void write(Path file, String kind, String name, Map<String, ?> spec)
      throws IOException {
    Map<String, String> metadata = Map.of("name", name, "version", "1.0");
    Map<String, Object> root = Map.of("kind", kind, "metadata", metadata, "spec", spec);
    Files.writeString(file, Reply.JSON.writerWithDefaultPrettyPrinter().writeValueAsString(root));
  }
}
