package dev.tributary.testing;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.json.JsonMapper;
import java.io.UncheckedIOException;
import java.net.URLEncoder;
import java.net.http.HttpResponse;
import java.time.Duration;
import java.util.List;
import java.util.Map;

/**
 * The InfluxDB 3 that tests share: the stand-in, started on first use, or the server at
 * TRIBUTARY_TEST_INFLUXDB_URL. Keep points in a {@link #createDatabase() database of your own}.
 * Methods that need the stand-in skip the calling test on a real server.
 */
public final class InfluxServer {
  /**
   * A query that the stand-in received.
   *
   * @param rpc {@code DoGet} or {@code GetFlightInfo}
   * @param headers the call's metadata, less {@code authorization}
   * @param state {@code running}, {@code finished}, {@code cancelled} or {@code failed}
   * @param rows how many have been sent
   */
  public record Query(
      long id,
      String rpc,
      String database,
      String sql,
      Map<String, Object> params,
      Map<String, String> headers,
      String state,
      long rows) {}

  private static final String TOKEN = "apiv3_tributary_test";
  private static final JsonMapper JSON = new JsonMapper();
  private static InfluxServer shared;

  private final String url;
  private final String httpUrl;
  private final String token;
  private final boolean standIn;

  private InfluxServer(String url, String httpUrl, String token, boolean standIn) {
    this.url = url;
    this.httpUrl = httpUrl;
    this.token = token;
    this.standIn = standIn;
  }

  public static synchronized InfluxServer shared() {
    if (shared == null) {
      shared =
          TestEnvironment.url("INFLUXDB_URL")
              .map(InfluxServer::connect)
              .orElseGet(InfluxServer::start);
    }
    return shared;
  }

  private static InfluxServer connect(String url) {
    return new InfluxServer(
        url,
        TestEnvironment.url("INFLUXDB_HTTP_URL").orElse(url),
        TestEnvironment.variable("INFLUXDB_TOKEN").orElse(TOKEN),
        false);
  }

  private static InfluxServer start() {
    int[] ports = {Ports.free(), Ports.free()};
    BackendProcess.start(
        ports[1], "influxdb", "--port=" + ports[0], "--http-port=" + ports[1], "--token=" + TOKEN);
    String host = "http://127.0.0.1:";
    return new InfluxServer(host + ports[0], host + ports[1], TOKEN, true);
  }

  /** The Flight endpoint, as a source's connection string. */
  public String url() {
    return url;
  }

  /** The write API. A real server has it at {@link #url()}. */
  public String httpUrl() {
    return httpUrl;
  }

  /** Never empty. The stand-in demands it; a server that runs without auth ignores it. */
  public String token() {
    return token;
  }

  public boolean isStandIn() {
    return standIn;
  }

  public void assumeStandIn() {
    assumeTrue(standIn, "needs the InfluxDB stand-in");
  }

  /**
   * Makes an empty database that is gone after the JVM exits, and returns its unique name. A real
   * Core server holds only five, so {@link #dropDatabase drop} it when the test class is done.
   */
  public String createDatabase() {
    String name = TestEnvironment.uniqueDatabaseName();
    Http.body(send("POST", "/api/v3/configure/database", "{\"db\":\"" + name + "\"}"));
    if (!standIn) {
      Cleanup.atExit(() -> dropDatabase(name));
    }
    return name;
  }

  public void dropDatabase(String database) {
    HttpResponse<String> response = send("DELETE", "/api/v3/configure/database" + db(database), "");
    if (response.statusCode() != 404) {
      Http.body(response);
    }
  }

  /** Writes up to 10 MB of points with times in nanoseconds, making the database if need be. */
  public void write(String database, String lineProtocol) {
    String path = "/api/v3/write_lp" + db(database) + "&precision=nanosecond";
    Http.body(send("POST", path, lineProtocol));
  }

  /**
   * Computes many points at once from a DataFusion SELECT list over {@code n}, which counts from 0.
   * The list must give {@code time}, and no series the same time twice. Needs the stand-in.
   */
  public void generate(
      String database, String measurement, long points, List<String> tags, String selectList) {
    assumeStandIn();
    String options =
        "&measurement=%s&points=%s&tags=%s"
            .formatted(encode(measurement), points, encode(String.join(",", tags)));
    Http.body(send("POST", "/standin/generate" + db(database) + options, selectList));
  }

  /** The queries on every database, oldest first. Needs the stand-in. */
  public List<Query> queries() {
    return fetchQueries("");
  }

  /** The queries on one database, oldest first. Needs the stand-in. */
  public List<Query> queries(String database) {
    return fetchQueries(db(database));
  }

  /** Whether a query on this database is running. Needs the stand-in. */
  public boolean isReading(String database) {
    return queries(database).stream().anyMatch(query -> query.state().equals("running"));
  }

  /** Holds each query back, with an empty batch after each interval. Needs the stand-in. */
  public void delayQueries(String database, Duration delay, Duration keepAliveInterval) {
    behave(
        database,
        "delay_ms=" + delay.toMillis() + "&keep_alive_ms=" + keepAliveInterval.toMillis());
  }

  /** Fails each stream with INTERNAL once it has sent this many rows. Needs the stand-in. */
  public void failAfterRows(String database, long rows) {
    behave(database, "fail_after_rows=" + rows);
  }

  /** Sets how many ten-minute spans with data one scan may cover. Needs the stand-in. */
  public void limitFiles(String database, int files) {
    behave(database, "file_limit=" + files);
  }

  private void behave(String database, String settings) {
    assumeStandIn();
    Http.body(send("POST", "/standin/behaviour" + db(database) + "&" + settings, ""));
  }

  private List<Query> fetchQueries(String filter) {
    assumeStandIn();
    try {
      String text = Http.body(send("GET", "/standin/queries" + filter, ""));
      return List.of(JSON.readValue(text, Query[].class));
    } catch (JsonProcessingException e) {
      throw new UncheckedIOException(e);
    }
  }

  private HttpResponse<String> send(String method, String path, String body) {
    String type = path.contains("/configure/") ? "application/json" : "text/plain";
    return Http.send(
        method, httpUrl + path, body, "Authorization", "Bearer " + token, "Content-Type", type);
  }

  private static String db(String database) {
    return "?db=" + encode(database);
  }

  private static String encode(String text) {
    return URLEncoder.encode(text, UTF_8);
  }
}
