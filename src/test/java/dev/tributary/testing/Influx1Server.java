package dev.tributary.testing;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.URLEncoder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Base64;
import java.util.Map;
import java.util.UUID;

/**
 * Debian's InfluxDB 1.6.7, with authentication. It cuts unchunked answers at two rows, so that no
 * test can pass by reading one.
 */
public final class Influx1Server {
  public static final String USER = "reader";
  public static final String PASSWORD = "p:ä ss&word";
  public static final Map<String, String> ENVIRONMENT =
      Map.of("INFLUXDB1_USER", USER, "INFLUXDB1_PASSWORD", PASSWORD);

  private static final String ADMIN =
      "Basic " + Base64.getEncoder().encodeToString("admin:admin".getBytes(UTF_8));
  private static Influx1Server shared;

  private final String url;

  private Influx1Server() {
    int[] ports = {Ports.free(), Ports.free()};
    Path directory = Cleanup.temporaryDirectory();
    String settings =
        """
        reporting-disabled = true
        bind-address = "127.0.0.1:%2$d"
        [meta]
        dir = "%3$s/meta"
        [data]
        dir = "%3$s/data"
        wal-dir = "%3$s/wal"
        query-log-enabled = false
        [monitor]
        store-enabled = false
        [http]
        bind-address = "127.0.0.1:%1$d"
        auth-enabled = true
        log-enabled = false
        max-row-limit = 2
        max-body-size = 0
        """
            .formatted(ports[0], ports[1], directory);
    try {
      Path file = Files.writeString(directory.resolve("influxdb.conf"), settings);
      BackendProcess.start(ports[0], "influxd", "run", "-config", file.toString());
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    url = "http://127.0.0.1:" + ports[0];
    query("", "CREATE USER admin WITH PASSWORD 'admin' WITH ALL PRIVILEGES");
    query("", "CREATE USER %s WITH PASSWORD '%s'".formatted(USER, PASSWORD));
  }

  public static synchronized Influx1Server shared() {
    if (shared == null) {
      shared = new Influx1Server();
    }
    return shared;
  }

  public String url() {
    return url;
  }

  /** A new database with shards of a week, which {@link #USER} may only read. */
  public String createDatabase() {
    String name = "tributary_test_" + UUID.randomUUID().toString().replace("-", "");
    query("", "CREATE DATABASE %s; GRANT READ ON %<s TO %s".formatted(name, USER));
    return name;
  }

  /** Writes line protocol, with times in nanoseconds, under the default retention policy. */
  public void write(String database, String lines) {
    write(database, "", lines);
  }

  public void write(String database, String policy, String lines) {
    String target = url + "/write?db=" + database + "&rp=" + URLEncoder.encode(policy, UTF_8);
    Http.body(Http.send("POST", target, lines, "Authorization", ADMIN));
  }

  /** Runs statements as the administrator, and gives the answer's text. */
  public String query(String database, String statements) {
    String target =
        url + "/query?chunked=true&db=" + database + "&q=" + URLEncoder.encode(statements, UTF_8);
    String answer = Http.body(Http.send("POST", target, "", "Authorization", ADMIN));
    if (answer.contains("\"error\":")) {
      throw new IllegalStateException(statements + ": " + answer);
    }
    return answer;
  }

  /** Whether a SELECT on this database is running. */
  public boolean isReading(String database) {
    return query(database, "SHOW QUERIES").matches("(?s).*\"SELECT[^]]*" + database + ".*");
  }

  /** The options of a source of this measurement, for use with {@link #ENVIRONMENT}. */
  public static String[] options(String database, String measurement) {
    return new String[] {
      "database",
      database,
      "measurement",
      measurement,
      "user_env",
      "INFLUXDB1_USER",
      "pass_env",
      "INFLUXDB1_PASSWORD"
    };
  }
}
