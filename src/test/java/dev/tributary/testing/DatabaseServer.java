package dev.tributary.testing;

import static java.util.stream.Collectors.joining;

import io.vertx.core.Vertx;
import io.vertx.mysqlclient.MySQLConnectOptions;
import io.vertx.pgclient.PgConnectOptions;
import io.vertx.sqlclient.Pool;
import io.vertx.sqlclient.PoolOptions;
import io.vertx.sqlclient.Row;
import io.vertx.sqlclient.RowSet;
import io.vertx.sqlclient.SqlConnectOptions;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * A real PostgreSQL or MySQL, started on first use, with TLS from {@link Certificates#shared}. The
 * scripts in {@code scripts/backends} say which, and how they are set up.
 */
public final class DatabaseServer {
  public static final DatabaseServer POSTGRES = new DatabaseServer("postgres");
  public static final DatabaseServer MYSQL = new DatabaseServer("mysql");

  /** The user who may read everything, and that user's password. */
  public static final String READER = "reader";

  private final String type;
  private int port;
  private Path readerFile;
  private Vertx vertx;
  private Pool administrator;

  private DatabaseServer(String type) {
    this.type = type;
  }

  private synchronized DatabaseServer started() {
    if (administrator != null) {
      return this;
    }
    port = Ports.free();
    Certificates files = Certificates.shared();
    Object[] arguments = {
      type,
      "--port",
      port,
      "--data",
      Cleanup.temporaryDirectory(),
      "--tls",
      files.ca(),
      files.serverCertificate(),
      files.serverKey()
    };
    BackendProcess.start(port, Stream.of(arguments).map(Object::toString).toArray(String[]::new));
    readerFile = file(READER);
    SqlConnectOptions options =
        isPostgres()
            ? new PgConnectOptions().setDatabase("postgres")
            : new MySQLConnectOptions().setCharacterEncoding("UTF-8");
    options.setHost("127.0.0.1").setPort(port).setUser("admin").setPassword("admin");
    // It listens a moment before it lets anybody in.
    options.setReconnectAttempts(600).setReconnectInterval(50);
    vertx = Vertx.vertx();
    administrator = Pool.pool(vertx, options, new PoolOptions().setMaxSize(1));
    execute(
        isPostgres()
            ? """
              SET timezone = 'UTC'; CREATE EXTENSION citext;
              CREATE COLLATION ci (provider = icu, locale = 'und-u-ks-level1', deterministic = false)
              """
            : "SET time_zone = '+00:00', sql_mode = 'ANSI_QUOTES,NO_BACKSLASH_ESCAPES'");
    return this;
  }

  public boolean isPostgres() {
    return type.equals("postgres");
  }

  public boolean isMariaDb() {
    return execute("SELECT version()").toString().contains("MariaDB");
  }

  public int port() {
    return started().port;
  }

  /**
   * Runs statements as the administrator, in UTC and with the standard's quoting. Gives the rows of
   * the last, each as its values with a space between them.
   */
  public List<String> execute(String sql) {
    RowSet<Row> result =
        started()
            .administrator
            .query(sql)
            .execute()
            .toCompletionStage()
            .toCompletableFuture()
            .join();
    while (result.next() != null) {
      result = result.next();
    }
    List<String> rows = new ArrayList<>();
    for (Row row : result) {
      rows.add(
          IntStream.range(0, row.size())
              .mapToObj(i -> String.valueOf(row.getValue(i)))
              .collect(joining(" ")));
    }
    return rows;
  }

  /** Runs statements as the administrator in another of PostgreSQL's databases. */
  public void executeIn(String database, String sql) {
    Pool other =
        Pool.pool(
            started().vertx,
            SqlConnectOptions.fromUri(
                "postgresql://admin:admin@127.0.0.1:" + port + "/" + database),
            new PoolOptions());
    other
        .query(sql)
        .execute()
        .eventually(() -> other.close())
        .toCompletionStage()
        .toCompletableFuture()
        .join();
  }

  /** A new schema, which in MySQL is a database. */
  public String createSchema() {
    String name = "test_" + UUID.randomUUID().toString().replace("-", "");
    execute("CREATE SCHEMA " + name);
    return name;
  }

  public void dropSchema(String name) {
    execute("DROP SCHEMA " + name + (isPostgres() ? " CASCADE" : ""));
  }

  /** A relation whose column {@code n} counts from 1 to a power of ten. */
  public String series(int digits) {
    if (isPostgres()) {
      return "generate_series(1, 1%s) AS series(n)".formatted("0".repeat(digits));
    }
    String ten =
        IntStream.range(0, 10).mapToObj(i -> "SELECT " + i + " d").collect(joining(" UNION ALL "));
    return "(SELECT 1 + %s AS n FROM %s) AS series"
        .formatted(
            IntStream.range(0, digits)
                .mapToObj(i -> "d" + i + ".d * 1" + "0".repeat(i))
                .collect(joining(" + ")),
            IntStream.range(0, digits).mapToObj(i -> "(" + ten + ") d" + i).collect(joining(", ")));
  }

  /** How many of the readers' statements that hold this text are running. */
  public int running(String text) {
    String sql =
        isPostgres()
            ? "SELECT query FROM pg_stat_activity WHERE state = 'active' AND usename = 'reader'"
            : "SELECT info FROM information_schema.processlist WHERE user = 'reader'";
    return (int) execute(sql).stream().filter(statement -> statement.contains(text)).count();
  }

  /** An entry of a context file, less the name, for the reader. Options come as keys and values. */
  public Map<String, Object> source(int atPort, String... options) {
    String file = started().readerFile.toString();
    Map<String, String> all = new HashMap<>(Map.of("user_file", file, "pass_file", file));
    for (int i = 0; i < options.length; i += 2) {
      all.put(options[i], options[i + 1]);
    }
    String url = type + "://127.0.0.1:" + atPort + (isPostgres() ? "/postgres" : "");
    return Map.of("type", type, "connection_string", url, "options", all);
  }

  /** A file that holds this secret. */
  public static Path file(String secret) {
    try {
      return Files.writeString(Cleanup.temporaryDirectory().resolve("secret"), secret);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  @Override
  public String toString() {
    return type;
  }
}
