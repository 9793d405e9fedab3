package dev.tributary.testing;

import com.datastax.oss.driver.api.core.CqlSession;
import com.datastax.oss.driver.api.core.config.DriverConfigLoader;
import com.datastax.oss.driver.api.core.config.OptionsMap;
import com.datastax.oss.driver.api.core.config.TypedDriverOption;
import com.datastax.oss.driver.api.core.cql.BatchStatement;
import com.datastax.oss.driver.api.core.cql.BatchStatementBuilder;
import com.datastax.oss.driver.api.core.cql.BatchType;
import com.datastax.oss.driver.api.core.cql.PreparedStatement;
import com.fasterxml.jackson.databind.JsonNode;
import com.google.common.collect.Lists;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.UUID;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Cassandra 5 with authentication and optional TLS, and the stand-in for Stargate before it. */
public final class CassandraServer {
  public static final String PASSWORD = "cassandra";
  public static final String TOKEN = "test-token";
  public static final Map<String, String> ENVIRONMENT =
      Map.of("CASSANDRA_LOGIN", PASSWORD, "DATASTAX_TOKEN", TOKEN);

  /** The two types of source. */
  public enum Protocol {
    CASSANDRA,
    DATASTAX;

    public String type() {
      return name().toLowerCase(Locale.ROOT);
    }
  }

  private static final Duration PATIENCE = Duration.ofMinutes(1);
  private static CassandraServer shared;

  private final int[] ports = {Ports.free(), Ports.free()};
  private final CqlSession session;

  private CassandraServer() {
    String cql = Integer.toString(ports[0]);
    Certificates certificates = Certificates.shared();
    BackendProcess.start(
        ports[0],
        "cassandra",
        "--port",
        cql,
        "--data",
        Cleanup.temporaryDirectory().toString(),
        "--certificate",
        certificates.serverCertificate().toString(),
        "--key",
        certificates.serverKey().toString());
    // It listens only once Cassandra has let it in.
    BackendProcess.start(
        ports[1], "stargate", "--port", Integer.toString(ports[1]), "--cassandra", cql);
    OptionsMap options = OptionsMap.driverDefaults();
    Stream.of(
            TypedDriverOption.REQUEST_TIMEOUT,
            TypedDriverOption.CONNECTION_INIT_QUERY_TIMEOUT,
            TypedDriverOption.CONTROL_CONNECTION_TIMEOUT)
        .forEach(timeout -> options.put(timeout, PATIENCE));
    options.put(TypedDriverOption.METADATA_SCHEMA_ENABLED, false);
    options.put(TypedDriverOption.REQUEST_LOG_WARNINGS, false);
    options.put(TypedDriverOption.NETTY_DAEMON, true);
    session =
        CqlSession.builder()
            .withConfigLoader(DriverConfigLoader.fromMap(options))
            .addContactPoint(new InetSocketAddress(InetAddress.getLoopbackAddress(), ports[0]))
            .withLocalDatacenter("datacenter1")
            .withAuthCredentials(PASSWORD, PASSWORD)
            .build();
  }

  public static synchronized CassandraServer shared() {
    if (shared == null) {
      shared = new CassandraServer();
    }
    return shared;
  }

  public int port(Protocol protocol) {
    return protocol == Protocol.CASSANDRA ? ports[0] : ports[1];
  }

  public String createKeyspace() {
    String name = "test_" + UUID.randomUUID().toString().replace("-", "");
    execute(
        "CREATE KEYSPACE %s WITH replication = {'class': 'SimpleStrategy', 'replication_factor': 1}"
            .formatted(name));
    return name;
  }

  /** The table of the examples, under this name. */
  public void createReadings(String keyspace, String table) {
    execute(
        Tributary.read(Path.of("examples/readings/reading.cql"))
            .replace("TABLE reading", "TABLE " + keyspace + "." + table));
  }

  /** The rows of a CQL statement, with values as the driver gives them. */
  public List<List<Object>> execute(String cql, Object... values) {
    return session
        .execute(cql, values)
        .map(row -> IntStream.range(0, row.size()).mapToObj(row::getObject).toList())
        .all();
  }

  /** Runs a statement for each list of values. */
  public void executeAll(String cql, List<List<Object>> rows) {
    // The driver would otherwise give the statement of an earlier table of this name.
    PreparedStatement statement = session.prepare(cql + " /* " + UUID.randomUUID() + " */");
    for (List<List<Object>> some : Lists.partition(rows, 500)) {
      BatchStatementBuilder batch = BatchStatement.builder(BatchType.UNLOGGED);
      some.forEach(row -> batch.addStatement(statement.bind(row.toArray())));
      session.execute(batch.build());
    }
  }

  /** A source's {@code connection_string}, for a server on this port. */
  public static String url(Protocol protocol, int port, String keyspace) {
    return protocol == Protocol.CASSANDRA
        ? "cassandra://127.0.0.1:" + port + "/" + keyspace
        : "http://127.0.0.1:" + port + "/graphql/" + keyspace;
  }

  /** The options of a source, for use with {@link #ENVIRONMENT}. A null value removes its key. */
  public static Map<String, String> options(Protocol protocol, String table, String... more) {
    Map<String, String> options = new HashMap<>(Map.of("table", table));
    if (protocol == Protocol.CASSANDRA) {
      options.putAll(Map.of("user_env", "CASSANDRA_LOGIN", "pass_env", "CASSANDRA_LOGIN"));
    }
    for (int i = 0; i < more.length; i += 2) {
      options.put(more[i], more[i + 1]);
    }
    options.values().removeIf(Objects::isNull);
    return options;
  }

  /** A writable source's entry in a context file, less the name. */
  public static Map<String, Object> entry(
      Protocol protocol, int port, String keyspace, Map<String, String> options) {
    return Map.of(
        "type",
        protocol.type(),
        "connection_string",
        url(protocol, port, keyspace),
        "access_mode",
        "read_write",
        "options",
        options);
  }

  /** Sets the stand-in's faults for a keyspace, and gives its requests since the last call. */
  public JsonNode behave(String keyspace, String json) {
    String url = "http://127.0.0.1:" + ports[1] + "/standin/behaviour/" + keyspace;
    return Reply.parse(Http.body(Http.send("POST", url, json, "Accept", "application/json")));
  }
}
