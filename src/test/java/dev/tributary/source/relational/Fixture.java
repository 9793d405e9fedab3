package dev.tributary.source.relational;

import dev.tributary.algebra.Plans;
import dev.tributary.batch.Batch;
import dev.tributary.batch.Memory;
import dev.tributary.batch.Scope;
import dev.tributary.config.SourceDefinition;
import dev.tributary.exec.Observer;
import dev.tributary.source.Source;
import dev.tributary.source.SourceServices;
import dev.tributary.source.SourceTable;
import dev.tributary.source.SourceType;
import dev.tributary.source.mysql.MySql;
import dev.tributary.source.postgres.Postgres;
import dev.tributary.testing.DatabaseServer;
import dev.tributary.testing.Queries;
import io.smallrye.mutiny.helpers.test.AssertSubscriber;
import io.vertx.core.Vertx;
import io.vertx.core.VertxOptions;
import io.vertx.core.buffer.Buffer;
import io.vertx.core.dns.AddressResolverOptions;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ForkJoinPool;
import java.util.stream.Stream;

/** A schema of its own on a real server, and sources over it. */
final class Fixture implements AutoCloseable {
  static final Duration PATIENCE = Duration.ofMinutes(1);

  final DatabaseServer server;
  final String schema;

  /** No certificate has the name {@code other.test}. */
  private final Vertx vertx =
      Vertx.vertx(
          new VertxOptions()
              .setAddressResolverOptions(
                  new AddressResolverOptions()
                      .setHostsValue(Buffer.buffer("127.0.0.1 localhost other.test"))));

  private final SourceType type;
  private final List<Source> sources = new ArrayList<>();

  Fixture(DatabaseServer server) {
    this.server = server;
    this.schema = server.createSchema();
    this.type =
        new RelationalSourceType(
            server.isPostgres() ? new Postgres() : new MySql(),
            new SourceServices(vertx, Map.of(), PATIENCE, 2));
  }

  static List<DatabaseServer> servers() {
    return List.of(DatabaseServer.POSTGRES, DatabaseServer.MYSQL);
  }

  String either(String postgres, String mysql) {
    return server.isPostgres() ? postgres : mysql;
  }

  /** Runs statements as the administrator, in this schema. */
  List<String> execute(String sql) {
    return server.execute(
        either("SET search_path = %s, public; ", "USE %s; ").formatted(schema) + sql);
  }

  /** Each table as a source of its own name. */
  Queries tables(String... names) {
    return withCursors("auto", names);
  }

  Queries withCursors(String use, String... names) {
    return new Queries(
        Stream.of(names)
            .flatMap(name -> read(table(name, server.port(), "cursors", use)).stream())
            .toList());
  }

  Source table(String name, int port, String... options) {
    List<String> all = Plans.concat(List.of("schema", schema, "table", name), List.of(options));
    return open(name, false, server.source(port, all.toArray(String[]::new)));
  }

  @SuppressWarnings("unchecked")
  Source open(String name, boolean catalog, Map<String, Object> entry) {
    sources.add(
        type.create(
            definition(
                name,
                catalog,
                (String) entry.get("connection_string"),
                (Map<String, String>) entry.get("options"))));
    return sources.getLast();
  }

  static SourceDefinition definition(
      String name, boolean catalog, String url, Map<String, String> options) {
    return new SourceDefinition(
        name, "", null, url, options, catalog, false, false, null, "context.yaml", Map.of());
  }

  static List<SourceTable> read(Source source) {
    return source.tables().await().atMost(PATIENCE);
  }

  static Memory memory() {
    return new Memory(1L << 30, 1L << 30, ForkJoinPool.commonPool());
  }

  static AssertSubscriber<Batch> subscribe(Queries queries, String sql, Scope scope) {
    return queries
        .bind(sql, true)
        .run(scope, Observer.NONE)
        .subscribe()
        .withSubscriber(AssertSubscriber.create(1));
  }

  @Override
  public void close() {
    sources.forEach(Source::close);
    vertx.close();
    server.dropSchema(schema);
  }
}
