package dev.tributary.testing;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.net.http.HttpResponse;
import java.util.Base64;
import java.util.List;

/**
 * The ClickHouse that tests share: the real engine, started on first use, or the server at
 * TRIBUTARY_TEST_CLICKHOUSE_URL. Keep tables in a {@link #createDatabase() database of your own}.
 */
public final class ClickHouseServer {
  /** An account on the server. */
  public record User(String name, String password) {}

  private static final String RESTRICTED_PASSWORD = "tributary_pass";
  private static ClickHouseServer shared;

  private final String url;
  private final User user;
  private final boolean external;

  private ClickHouseServer(String url, User user, boolean external) {
    this.url = url;
    this.user = user;
    this.external = external;
  }

  public static synchronized ClickHouseServer shared() {
    if (shared == null) {
      shared =
          TestEnvironment.url("CLICKHOUSE_URL")
              .map(ClickHouseServer::connect)
              .orElseGet(ClickHouseServer::start);
    }
    return shared;
  }

  private static ClickHouseServer connect(String url) {
    User user =
        new User(
            TestEnvironment.variable("CLICKHOUSE_USER").orElse("default"),
            TestEnvironment.variable("CLICKHOUSE_PASSWORD").orElse(""));
    return new ClickHouseServer(url, user, true);
  }

  private static ClickHouseServer start() {
    int[] ports = {Ports.free(), Ports.free()};
    int port = ports[0];
    String data = "--data=" + Cleanup.temporaryDirectory();
    BackendProcess.start(port, "clickhouse", "--port=" + port, "--tcp-port=" + ports[1], data);
    User user = new User("skardi_user", "skardi_pass");
    return new ClickHouseServer("http://127.0.0.1:" + port, user, false);
  }

  /** The HTTP interface, with no trailing slash. */
  public String url() {
    return url;
  }

  /** Whether the server is somebody's own, rather than one started for these tests. */
  public boolean isExternal() {
    return external;
  }

  /** The account with full rights. */
  public User user() {
    return user;
  }

  /** Has {@code readonly=1}. Skips the calling test if the server lacks this user. */
  public User readOnlyUser() {
    return restricted("tributary_readonly");
  }

  /** Compiles expressions at first sight. Skips the calling test if the server lacks this user. */
  public User compilingUser() {
    return restricted("tributary_compiling");
  }

  /** Has {@code compatibility=24.8}. Skips the calling test if the server lacks this user. */
  public User compatibilityUser() {
    return restricted("tributary_compat");
  }

  /** Has both settings. Skips the calling test if the server lacks this user. */
  public User readOnlyCompatibilityUser() {
    return restricted("tributary_readonly_compat");
  }

  /** Has {@code readonly=1} and gets Arrow in zstd. Skips the calling test if it is lacking. */
  public User readOnlyZstdUser() {
    return restricted("tributary_readonly_zstd");
  }

  /** Makes an empty database that is gone after the JVM exits, and returns its unique name. */
  public String createDatabase() {
    String name = TestEnvironment.uniqueDatabaseName();
    execute("CREATE DATABASE " + name);
    if (external) {
      Cleanup.atExit(() -> execute("DROP DATABASE IF EXISTS " + name));
    }
    return name;
  }

  /**
   * Makes a Distributed table over two shards, which the server reaches through its native port.
   * Inserted rows are visible at once with the setting {@code distributed_foreground_insert=1}.
   * Skips the calling test on an external server.
   */
  public void createDistributedTable(
      String database, String table, String columns, String shardingKey) {
    assumeTrue(!external, "needs the two_shards cluster");
    String local = database + "_" + table;
    for (String shard : List.of("shard_1", "shard_2")) {
      execute("CREATE DATABASE IF NOT EXISTS " + shard);
      execute(
          "CREATE TABLE %s.%s (%s) ENGINE = MergeTree ORDER BY ()"
              .formatted(shard, local, columns));
    }
    execute(
        "CREATE TABLE %s.%s (%s) ENGINE = Distributed(two_shards, '', %s, %s)"
            .formatted(database, table, columns, local, shardingKey));
  }

  /** Whether a query that names this database is running. */
  public boolean isReading(String database) {
    return query("SELECT query FROM system.processes").contains(database);
  }

  /** Runs one statement. */
  public void execute(String sql) {
    query(sql);
  }

  /** The result as text, tab-separated unless the SQL names a format, less the last newline. */
  public String query(String sql) {
    return query(user, sql);
  }

  public String query(User account, String sql) {
    String text = Http.body(send(account, sql));
    return text.endsWith("\n") ? text.substring(0, text.length() - 1) : text;
  }

  /** A user of test-users.xml. Skips the calling test if the server lacks this user. */
  public User restricted(String name) {
    User account = new User(name, RESTRICTED_PASSWORD);
    assumeTrue(
        !external || send(account, "SELECT 1").statusCode() == 200,
        "the ClickHouse server has no user " + name);
    return account;
  }

  private HttpResponse<String> send(User account, String sql) {
    byte[] credentials = (account.name() + ":" + account.password()).getBytes(UTF_8);
    String authorization = "Basic " + Base64.getEncoder().encodeToString(credentials);
    // Waiting makes a late failure an error status.
    return Http.send("POST", url + "/?wait_end_of_query=1", sql, "Authorization", authorization);
  }
}
