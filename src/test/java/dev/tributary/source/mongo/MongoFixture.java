package dev.tributary.source.mongo;

import static org.junit.jupiter.api.Assertions.assertThrows;

import com.google.errorprone.annotations.FormatMethod;
import dev.tributary.batch.QueryException;
import dev.tributary.config.SourceDefinition;
import dev.tributary.source.Source;
import dev.tributary.source.SourceServices;
import dev.tributary.source.SourceTable;
import dev.tributary.testing.MongoServer;
import dev.tributary.testing.Queries;
import io.vertx.core.Vertx;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Stream;
import org.bson.BsonDocument;

/** A database of its own on a real server, and sources over it. */
final class MongoFixture implements AutoCloseable {
  static final Duration PATIENCE = Duration.ofMinutes(1);

  final MongoServer server;
  final String database = MongoServer.newDatabaseName();
  private final Vertx vertx;
  private final MongoSourceType type;
  private final List<Source> sources = new ArrayList<>();
  private int collections;

  MongoFixture() {
    this(MongoServer.shared(), Vertx.vertx(), PATIENCE);
  }

  MongoFixture(MongoServer server, Vertx vertx, Duration connectTimeout) {
    this.server = server;
    this.vertx = vertx;
    Map<String, String> environment = new HashMap<>(MongoServer.ENVIRONMENT);
    environment.put("WRONG", "hunter2");
    environment.put("NARROW", database);
    type = new MongoSourceType(new SourceServices(vertx, environment, connectTimeout, 2));
  }

  /** The name of a new collection of these documents, written in the shell's JSON. */
  String collection(String... documents) {
    String name = "c" + collections++;
    insert(name, documents);
    return name;
  }

  void insert(String collection, String... documents) {
    server.insert(database, collection, Stream.of(documents).map(BsonDocument::parse).toList());
  }

  @FormatMethod
  BsonDocument run(String command, Object... arguments) {
    return server.run(database, String.format(command, arguments));
  }

  void index(String collection, String keys) {
    run(
        "{createIndexes: '%s', indexes: [{key: %s, name: 'i%d'}]}",
        collection, keys, collections++);
  }

  /** The collection as the table {@code t}. {@code options} are keys and values; null removes. */
  Queries table(String collection, String... options) {
    return new Queries(List.of(read(source(server.url(), collection, options))));
  }

  /** Each column's name and type. */
  List<String> columns(String collection, String... options) {
    return columns(source(server.url(), collection, options));
  }

  static List<String> columns(Source source) {
    return read(source).columns().stream().map(c -> c.name() + " " + c.type()).toList();
  }

  /** The failure of a probe that must fail. */
  static QueryException problem(Source source) {
    return assertThrows(QueryException.class, () -> source.probe().await().atMost(PATIENCE));
  }

  static SourceTable read(Source source) {
    return source.tables().await().atMost(PATIENCE).getFirst();
  }

  Source source(String url, String collection, String... options) {
    return named("t", url, collection, options);
  }

  Source named(String name, String url, String collection, String... options) {
    Map<String, String> all = new LinkedHashMap<>(MongoServer.options(database, collection));
    for (int i = 0; i < options.length; i += 2) {
      all.put(options[i], options[i + 1]);
    }
    all.values().removeIf(Objects::isNull);
    sources.add(
        type.create(
            new SourceDefinition(
                name, "mongo", null, url, all, false, false, false, null, "ctx.yaml", Map.of())));
    return sources.getLast();
  }

  @Override
  public void close() {
    sources.forEach(Source::close);
    vertx.close();
    run("{dropDatabase: 1}");
  }
}
