package dev.tributary.source.influxdb1;

import dev.tributary.batch.Timestamps;
import dev.tributary.config.SourceDefinition;
import dev.tributary.source.Source;
import dev.tributary.source.SourceServices;
import dev.tributary.testing.Influx1Server;
import dev.tributary.testing.Queries;
import io.vertx.core.Vertx;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Stream;

/** A database of its own on the real server, and sources over it. */
final class Influx1Fixture implements AutoCloseable {
  static final Duration PATIENCE = Duration.ofMinutes(1);
  static final long WEEK = 7 * Timestamps.NANOS_PER_DAY;

  final Influx1Server server = Influx1Server.shared();
  final String database = server.createDatabase();
  private final Vertx vertx = Vertx.vertx();
  private final List<Source> sources = new ArrayList<>();

  void write(String... lines) {
    server.write(database, String.join("\n", lines));
  }

  /** The measurement as the table {@code t}. {@code options} are keys and values; null removes. */
  Queries table(String measurement, String... options) {
    return new Queries(
        source(server.url(), measurement, options).tables().await().atMost(PATIENCE));
  }

  Source source(String url, String measurement, String... options) {
    Map<String, String> all = new HashMap<>();
    Iterator<String> words =
        Stream.concat(Stream.of(Influx1Server.options(database, measurement)), Stream.of(options))
            .iterator();
    while (words.hasNext()) {
      all.put(words.next(), words.next());
    }
    all.values().removeIf(Objects::isNull);
    Map<String, String> environment = new HashMap<>(Influx1Server.ENVIRONMENT);
    environment.put("WRONG", "hunter2");
    sources.add(
        new Influx1SourceType(new SourceServices(vertx, environment, PATIENCE, 4))
            .create(
                new SourceDefinition(
                    "t",
                    "influxdb1",
                    null,
                    url,
                    all,
                    false,
                    false,
                    false,
                    null,
                    "context.yaml",
                    Map.of())));
    return sources.getLast();
  }

  @Override
  public void close() {
    sources.forEach(Source::close);
    vertx.close();
    server.query(database, "DROP DATABASE " + database);
  }
}
