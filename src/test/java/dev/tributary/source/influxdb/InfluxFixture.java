package dev.tributary.source.influxdb;

import dev.tributary.config.SourceDefinition;
import dev.tributary.source.Source;
import dev.tributary.source.SourceServices;
import dev.tributary.source.SourceTable;
import dev.tributary.testing.InfluxServer;
import dev.tributary.testing.Queries;
import io.vertx.core.Vertx;
import io.vertx.core.VertxOptions;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** A database of a test's own, and sources on it that share one connection. */
final class InfluxFixture implements AutoCloseable {
  static final Vertx VERTX =
      Vertx.vertx(new VertxOptions().setEventLoopPoolSize(2).setUseDaemonThread(true));

  final InfluxServer server = InfluxServer.shared();
  final String database = server.createDatabase();
  private final InfluxSourceType type = type(Map.of(), Duration.ofMinutes(1));
  private final List<Source> sources = new ArrayList<>();

  static InfluxSourceType type(Map<String, String> environment, Duration timeout) {
    return new InfluxSourceType(new SourceServices(VERTX, environment, timeout, 1));
  }

  static SourceDefinition definition(String name, String url, Map<String, String> options) {
    return new SourceDefinition(
        name, "influxdb", null, url, options, false, false, false, null, "ctx.yaml", Map.of());
  }

  static SourceTable table(Source source) {
    return source.tables().await().indefinitely().getFirst();
  }

  /** The database and the token, then the given names and values. */
  Map<String, String> options(String... pairs) {
    Map<String, String> options = new HashMap<>();
    options.put("database", database);
    options.put("flight.sql.header.authorization", "Bearer " + server.token());
    for (int i = 0; i < pairs.length; i += 2) {
      if (pairs[i].startsWith("token") || pairs[i].endsWith("password")) {
        options.remove("flight.sql.header.authorization");
      }
      options.put(pairs[i], pairs[i + 1]);
    }
    return options;
  }

  Source source(String name, String url, String... options) {
    sources.add(type.create(definition(name, url, options(options))));
    return sources.getLast();
  }

  void write(String lines) {
    server.write(database, lines);
  }

  SourceTable measurement(String name) {
    return table(source(name, server.url(), "measurement", name));
  }

  Queries measurements(String... names) {
    return new Queries(Stream.of(names).map(this::measurement).toList());
  }

  /** A table named {@code q}. */
  Queries query(String sql) {
    return new Queries(List.of(table(source("q", server.url(), "query", sql))));
  }

  List<InfluxServer.Query> reads() {
    return server.queries(database).stream().filter(query -> query.rpc().equals("DoGet")).toList();
  }

  @Override
  public void close() {
    sources.forEach(Source::close);
    server.dropDatabase(database);
  }
}
