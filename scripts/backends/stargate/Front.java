import static java.nio.charset.StandardCharsets.UTF_8;

import com.datastax.oss.driver.api.core.AllNodesFailedException;
import com.datastax.oss.driver.api.core.CqlIdentifier;
import com.datastax.oss.driver.api.core.CqlSession;
import com.datastax.oss.driver.api.core.config.DriverConfigLoader;
import com.datastax.oss.driver.api.core.config.OptionsMap;
import com.datastax.oss.driver.api.core.config.TypedDriverOption;
import com.fasterxml.jackson.databind.json.JsonMapper;
import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import graphql.ExecutionInput;
import graphql.GraphQL;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** The HTTP side of the stand-in. Like Stargate, it parses and validates every request anew. */
final class Front {
  private record Answer(int status, Object body) {
    static Answer error(int status, String message) {
      return new Answer(status, Map.of("errors", List.of(Map.of("message", message))));
    }
  }

  private static final JsonMapper JSON = new JsonMapper();

  private final CqlSession session;
  private final Map<String, Behaviour> behaviours = new ConcurrentHashMap<>();
  private final Map<String, GraphQL> schemas = new HashMap<>();
  private UUID version;

  private Front(CqlSession session) {
    this.session = session;
  }

  /** The arguments are its own port and Cassandra's. It ends when stdin closes. */
  public static void main(String[] arguments) throws Exception {
    Thread.ofPlatform()
        .start(
            () -> {
              new java.util.Scanner(System.in).forEachRemaining(_ -> {});
              Runtime.getRuntime().halt(0);
            });
    Front front = new Front(connect(Integer.parseInt(arguments[1])));
    HttpServer server = HttpServer.create(loopback(Integer.parseInt(arguments[0])), 256);
    server.setExecutor(Executors.newCachedThreadPool());
    server.createContext("/", front::serve);
    server.start();
  }

  private static InetSocketAddress loopback(int port) {
    return new InetSocketAddress(InetAddress.getLoopbackAddress(), port);
  }

  /** Cassandra may still be starting, or making its first account. */
  private static CqlSession connect(int port) throws InterruptedException {
    OptionsMap options = OptionsMap.driverDefaults();
    Stream.of(
            TypedDriverOption.REQUEST_TIMEOUT,
            TypedDriverOption.CONNECTION_INIT_QUERY_TIMEOUT,
            TypedDriverOption.CONTROL_CONNECTION_TIMEOUT,
            TypedDriverOption.METADATA_SCHEMA_REQUEST_TIMEOUT)
        .forEach(timeout -> options.put(timeout, Duration.ofMinutes(1)));
    options.put(TypedDriverOption.METADATA_SCHEMA_ENABLED, false);
    options.put(TypedDriverOption.CONNECTION_MAX_REQUESTS, (int) Short.MAX_VALUE);
    options.put(TypedDriverOption.NETTY_IO_SIZE, 1);
    while (true) {
      try {
        return CqlSession.builder()
            .withConfigLoader(DriverConfigLoader.fromMap(options))
            .addContactPoint(loopback(port))
            .withLocalDatacenter("datacenter1")
            .withAuthCredentials("cassandra", "cassandra")
            .build();
      } catch (AllNodesFailedException notYet) {
        Thread.sleep(300);
      }
    }
  }

  private void serve(HttpExchange exchange) throws IOException {
    try (exchange) {
      Answer answer;
      try {
        answer = answer(exchange);
      } catch (RuntimeException | InterruptedException e) {
        answer = Answer.error(500, e.toString());
      }
      byte[] body = JSON.writeValueAsBytes(answer.body);
      exchange.getResponseHeaders().set("Content-Type", "application/json");
      exchange.sendResponseHeaders(answer.status, body.length);
      exchange.getResponseBody().write(body);
    }
  }

  @SuppressWarnings("unchecked")
  private Answer answer(HttpExchange exchange) throws IOException, InterruptedException {
    String path = exchange.getRequestURI().getPath();
    String keyspace = path.substring(path.lastIndexOf('/') + 1);
    byte[] body = exchange.getRequestBody().readAllBytes();
    if (path.equals("/standin/cql")) {
      List<Object> rows = new ArrayList<>();
      for (var row : session.execute(new String(body, UTF_8))) {
        rows.add(IntStream.range(0, row.size()).mapToObj(i -> "" + row.getObject(i)).toList());
      }
      return new Answer(200, rows);
    }
    Behaviour behaviour = behaviours.computeIfAbsent(keyspace, _ -> new Behaviour());
    if (path.startsWith("/standin/behaviour/")) {
      return new Answer(200, behaviour.change(JSON.readTree(body)));
    }
    if (!path.equals("/graphql/" + keyspace)) {
      return Answer.error(404, "Not found");
    }
    if (!"test-token".equals(exchange.getRequestHeaders().getFirst("X-Cassandra-Token"))) {
      return new Answer(401, Map.of("description", "Role unauthorized for operation"));
    }
    Map<String, Object> request = JSON.readValue(body, Map.class);
    if (!(request.get("query") instanceof String query)) {
      return Answer.error(400, "You must provide a GraphQL query");
    }
    int status = behaviour.received(request, query.startsWith("mutation"));
    if (status != 200) {
      return Answer.error(
          status, status == 429 ? "Database is overloaded" : "Internal server error");
    }
    GraphQL graphql = schema(keyspace, behaviour);
    if (graphql == null) {
      return Answer.error(500, "Unknown keyspace '" + keyspace + "'");
    }
    Map<String, Object> variables = (Map<String, Object>) request.get("variables");
    ExecutionInput.Builder input =
        ExecutionInput.newExecutionInput(query).variables(variables == null ? Map.of() : variables);
    return new Answer(200, graphql.execute(input).toSpecification());
  }

  /** Stargate too asks for each request whether the keyspace has changed. */
  private GraphQL schema(String keyspace, Behaviour behaviour) {
    UUID now = session.execute("SELECT schema_version FROM system.local").one().getUuid(0);
    synchronized (schemas) {
      if (!now.equals(version)) {
        session.refreshSchema();
        schemas.clear();
        version = now;
      }
      return schemas.computeIfAbsent(
          keyspace,
          _ ->
              session
                  .getMetadata()
                  .getKeyspace(CqlIdentifier.fromInternal(keyspace))
                  .map(space -> Schema.of(space, new Statements(session, now, behaviour)))
                  .orElse(null));
    }
  }
}
