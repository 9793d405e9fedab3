package dev.tributary.source.cassandra;

import dev.tributary.config.SourceDefinition;
import dev.tributary.source.Output.Failure;
import dev.tributary.source.OutputTable;
import dev.tributary.source.Source;
import dev.tributary.source.SourceServices;
import dev.tributary.source.SourceType;
import dev.tributary.testing.CassandraServer;
import dev.tributary.testing.CassandraServer.Protocol;
import dev.tributary.testing.Queries;
import io.vertx.core.Vertx;
import java.time.Duration;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.SortedMap;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;

/** A keyspace of its own on the real server, and sources over it. */
final class Fixture implements AutoCloseable {
  static final Duration PATIENCE = Duration.ofMinutes(1);

  final CassandraServer server = CassandraServer.shared();
  final String keyspace = server.createKeyspace();

  private final Vertx vertx = Vertx.vertx();
  private final List<Source> sources = new ArrayList<>();
  private final List<SourceType> types;

  Fixture() {
    Map<String, String> environment = new HashMap<>(CassandraServer.ENVIRONMENT);
    environment.put("WRONG", "hunter2");
    SourceServices services = new SourceServices(vertx, environment, PATIENCE, 4);
    types = List.of(new CqlSourceType(services), new DatastaxSourceType(services));
  }

  /** {@code $} stands for the keyspace and its dot. */
  List<List<Object>> cql(String statement) {
    return server.execute(statement.replace("$", keyspace + "."));
  }

  String url(Protocol protocol) {
    return CassandraServer.url(protocol, server.port(protocol), keyspace);
  }

  /** The source {@code t}. {@code options} are keys and values; null removes. */
  Source source(Protocol protocol, String url, String table, String... options) {
    SourceType type =
        types.stream().filter(it -> it.name().equals(protocol.type())).findAny().orElseThrow();
    Map<String, String> all = CassandraServer.options(protocol, table, options);
    sources.add(type.create(definition(protocol, url, all)));
    return sources.getLast();
  }

  static SourceDefinition definition(Protocol protocol, String url, Map<String, String> options) {
    return new SourceDefinition(
        "t", protocol.type(), null, url, options, false, true, false, null, "c.yaml", Map.of());
  }

  OutputTable table(Protocol protocol, String table, String... options) {
    return tableOf(source(protocol, url(protocol), table, options));
  }

  static OutputTable tableOf(Source source) {
    return (OutputTable) source.tables().await().atMost(PATIENCE).getFirst();
  }

  Queries queries(Protocol protocol, String table, String... options) {
    return new Queries(List.of(table(protocol, table, options)));
  }

  /** Writes rows that give every column, and gives the failures. */
  static SortedMap<Integer, Failure> write(OutputTable table, List<List<Object>> rows) {
    return start(table, rows).join();
  }

  static CompletableFuture<SortedMap<Integer, Failure>> start(
      OutputTable table, List<List<Object>> rows) {
    BitSet all = new BitSet();
    all.set(0, table.columns().size());
    return table
        .output()
        .put(rows.stream().map(row -> table.row(row.toArray(), all)).toList())
        .orTimeout(PATIENCE.toSeconds(), TimeUnit.SECONDS);
  }

  @Override
  public void close() {
    sources.forEach(Source::close);
    vertx.close();
  }
}
