package dev.tributary.source.cassandra;

import dev.tributary.testing.CassandraServer;
import dev.tributary.testing.CassandraServer.Protocol;
import dev.tributary.testing.FaultContract;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;

/** The contract of faults, for either protocol. */
abstract class CassandraFaults extends FaultContract {
  private final CassandraServer server = CassandraServer.shared();
  private final String keyspace = server.createKeyspace();
  private final Protocol protocol;

  CassandraFaults(Protocol protocol) {
    this.protocol = protocol;
  }

  @Override
  protected int port() {
    return server.port(protocol);
  }

  @Override
  protected String password() {
    return protocol == Protocol.CASSANDRA ? CassandraServer.PASSWORD : CassandraServer.TOKEN;
  }

  @Override
  protected Map<String, String> environment() {
    return CassandraServer.ENVIRONMENT;
  }

  /** One partition, which is written and read the fastest. */
  @Override
  protected void write(String table, String column, List<?> values) {
    String type =
        switch (values.getFirst()) {
          case Long _ -> "bigint";
          case Double _ -> "double";
          default -> "text";
        };
    String name = keyspace + "." + table;
    server.execute("DROP TABLE IF EXISTS " + name);
    server.execute(
        "CREATE TABLE %s (p int, id bigint, %s %s, PRIMARY KEY (p, id))"
            .formatted(name, column, type));
    server.executeAll(
        "INSERT INTO %s (p, id, %s) VALUES (0, ?, ?)".formatted(name, column),
        IntStream.range(0, values.size())
            .mapToObj(i -> List.<Object>of((long) i, values.get(i)))
            .toList());
  }

  @Override
  protected Map<String, ?> source(String table, int port, Path passwordFile) {
    String secret = protocol == Protocol.CASSANDRA ? "pass_file" : "token_file";
    return CassandraServer.entry(
        protocol,
        port,
        keyspace,
        CassandraServer.options(
            protocol, table, "pass_env", null, secret, passwordFile.toString()));
  }

  @Override
  protected boolean isReading() {
    return server.execute("SELECT task FROM system_views.queries").toString().contains(keyspace);
  }

  @Override
  protected boolean resumesAtAPage() {
    return true;
  }
}
