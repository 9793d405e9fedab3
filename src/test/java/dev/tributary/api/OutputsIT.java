package dev.tributary.api;

import static dev.tributary.testing.Rows.row;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.tributary.testing.AstraBundle;
import dev.tributary.testing.CassandraServer;
import dev.tributary.testing.CassandraServer.Protocol;
import dev.tributary.testing.Certificates;
import dev.tributary.testing.Deployment;
import dev.tributary.testing.Eventually;
import dev.tributary.testing.Keys;
import dev.tributary.testing.Reply;
import dev.tributary.testing.Tributary;
import io.vertx.core.json.JsonObject;
import java.io.IOException;
import java.net.InetAddress;
import java.net.Socket;
import java.net.http.HttpRequest;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Writing through HTTP and by jobs. Each type of source is a source named after its type. */
class OutputsIT {
  private static final CassandraServer CASSANDRA = CassandraServer.shared();
  private static final String KEYSPACE = CASSANDRA.createKeyspace();
  private static final AtomicInteger HOSTS = new AtomicInteger();

  private static AstraBundle bundle;
  private static Tributary server;
  private static Tributary admin;

  private final String host = "h" + HOSTS.incrementAndGet();

  @BeforeAll
  static void start(@TempDir Path jobs) throws Exception {
    CASSANDRA.createReadings(KEYSPACE, "reading");
    CASSANDRA.execute("CREATE TYPE %s.place (name text, floor int)".formatted(KEYSPACE));
    CASSANDRA.execute(
        """
        CREATE TABLE %s.things (id uuid PRIMARY KEY, big varint, price decimal, day date, raw blob,
          tags set<text>, counts map<int, float>, place frozen<place>, ok boolean,
          v_address inet, v_pair tuple<smallint, time>, v_spans list<duration>)
        """
            .formatted(KEYSPACE));
    // Stargate has no type for a vector.
    String vectors = CASSANDRA.createKeyspace();
    CASSANDRA.execute(
        "CREATE TABLE %s.t (id int PRIMARY KEY, v vector<float, 2>)".formatted(vectors));
    bundle = new AstraBundle();
    Deployment files =
        new Deployment().csv("numbers", "n\n1\n2\n3\n").pipeline("outputs", "SELECT 1");
    for (Protocol protocol : Protocol.values()) {
      files.source(protocol.type(), entry(protocol, "reading"));
      files.source("things_" + protocol.type(), entry(protocol, "things"));
      job(
          jobs,
          protocol.type(),
          """
          SELECT NULLIF(CAST({host} AS TEXT), CASE n WHEN {bad} THEN {host} END) AS "HOST",
            's' AS sensor, 'm' AS metric, to_timestamp(n) AS timestamp, n AS value FROM numbers""",
          protocol.type());
    }
    job(jobs, "misfit", "SELECT 'h' AS host, 1 AS sensor, 'x' AS colour", "cassandra");
    Map<String, Object> readOnly = new HashMap<>(entry(Protocol.DATASTAX, "reading"));
    readOnly.remove("access_mode");
    Map<String, String> astra =
        Map.of(
            "secure_bundle",
            bundle.path(),
            "keyspace",
            KEYSPACE,
            "table",
            "reading",
            "token_env",
            "ASTRA");
    files
        .source("read_only", readOnly)
        .source(
            "vectors",
            CassandraServer.entry(
                Protocol.CASSANDRA,
                CASSANDRA.port(Protocol.CASSANDRA),
                vectors,
                CassandraServer.options(
                    Protocol.CASSANDRA,
                    "t",
                    "tls",
                    "true",
                    "ca_file",
                    Certificates.shared().ca().toString())))
        .source("astra", Map.of("type", "cassandra", "access_mode", "read_write", "options", astra))
        .source(
            "paired",
            entry(Protocol.DATASTAX, "reading", "batch_size", "2", "linger_ms", "3600000"))
        .source(
            "tight", entry(Protocol.DATASTAX, "reading", "queue_rows", "2", "max_attempts", "2"));
    Keys keys =
        new Keys()
            .add("admin", "*")
            .add("sensor", "output:tight")
            .add("reader", "pipeline:*", "sql", "metadata")
            .add("runner", "job:*");
    server =
        files
            .launchAlone()
            .environment(CassandraServer.ENVIRONMENT)
            .environment(Map.of("ASTRA", AstraBundle.TOKEN))
            .set("tributary.access.keys-file", keys.writeTo(files))
            .arguments("--jobs", jobs.toString(), "--jobs-db", jobs.resolve("state/db").toString())
            .start();
    admin = server.as(Keys.of("admin"));
  }

  @AfterEach
  void behave() {
    CASSANDRA.behave(KEYSPACE, "{}");
  }

  @AfterAll
  static void stop() {
    server.close();
    bundle.close();
  }

  @ParameterizedTest
  @ValueSource(strings = {"cassandra", "datastax", "astra"})
  void readingsKeepTheirMillisecondAndGetTheTtl(String source) {
    Reply reply =
        write(
            source,
            reading("\"2022-04-23T20:25:46.5+02:00\"", "1.5"),
            reading("\"2022-04-23T18:25:47.123999Z\"", "2"),
            reading("\"1969-12-31 23:59:59.9995\"", "null"),
            reading("1650738348001", "-1e300"));
    assertThat(reply.status()).as(reply.text()).isEqualTo(200);
    assertThat(reply.json().get("rows").asInt()).isEqualTo(4);
    assertThat(stored("timestamp, value"))
        .containsExactly(
            row(Instant.parse("2022-04-23T18:25:48.001Z"), -1e300),
            row(Instant.parse("2022-04-23T18:25:47.123Z"), 2.0),
            row(Instant.parse("2022-04-23T18:25:46.500Z"), 1.5),
            row(Instant.parse("1969-12-31T23:59:59.999Z"), null));
    assertThat((Integer) stored("ttl(value)").getFirst().getFirst())
        .isBetween(33_695_000, 33_696_000);
    String sql =
        "SELECT timestamp FROM %s WHERE host = '%s' AND sensor = 's' AND metric = 'm' ORDER BY 1 DESC LIMIT 1"
            .formatted(source, host);
    assertThat(admin.query(sql).data())
        .hasToString("[{\"timestamp\":\"2022-04-23T18:25:48.001\"}]");
  }

  @ParameterizedTest
  @EnumSource
  void aCallerLearnsWhichLinesFailedAndWhyAndTheRestAreWritten(Protocol protocol) {
    String lines =
        String.join(
            "\r\n",
            reading("1", "1"),
            "{\"host\": ",
            "",
            reading("2", "\"warm\""),
            reading("3", "{\"a\": [1]}"),
            reading("null", "1"),
            reading("4.5", "1"),
            reading("5", "1, \"colour\": \"red\""),
            reading("6", "1, \"value\": 2"),
            reading("7", "1e999"),
            reading("8", "1").replace("\"s\"", "\"\\ud800\""),
            reading("9", "1").replace("\"s\"", '"' + "s".repeat(70_000) + '"'),
            "[1]",
            reading("10", "10"));
    Reply reply =
        admin.send(
            admin
                .request("/outputs/" + protocol.type())
                .header("Content-Type", "application/x-ndjson")
                .POST(HttpRequest.BodyPublishers.ofString(lines)));
    assertThat(reply.error(422, "rows_refused"))
        .isEqualTo("11 of 13 rows failed. Row 1: The line is not valid JSON");
    JsonNode details = reply.json().get("details");
    assertThat(details.get("written").asInt()).isEqualTo(2);
    assertThat(details.findValuesAsText("retryable")).containsOnly("false");
    assertThat(details.get("failures"))
        .extracting(it -> it.get("rows") + " " + it.get("error").asText())
        .zipSatisfy(
            List.of(
                "\\[1] The line is not.*",
                "\\[2,3,8] 'value' must be a number.*",
                "\\[4] 'timestamp' is a key, and has no value",
                "\\[5] 'timestamp' must be a time.*",
                "\\[6] 'colour' is not a column",
                "\\[7] 'value' is given twice",
                "\\[9] 'sensor' must be a string of valid Unicode",
                "\\[10] .*(long|large).*",
                "\\[11] A row must be a JSON object"),
            (actual, pattern) -> assertThat(actual).matches(pattern));
    assertThat(stored("value")).containsExactly(row(10.0), row(1.0));
  }

  @ParameterizedTest
  @EnumSource
  void aRowIsWrittenAsTheApiShowsItAndAnAbsentColumnIsKept(Protocol protocol) {
    String source = "things_" + protocol.type();
    String id = UUID.randomUUID().toString();
    String thing =
        """
        {"id":"%s","big":18446744073709551616,"counts":{"1":0.1},"day":"2024-02-29","ok":true,\
        "place":{"name":"roof","floor":null},"price":0.1000000001,"raw":"00ff","tags":["a","b"],\
        "v_address":"10.0.0.1","v_pair":{"item0":1,"item1":"10:15:30.000000000"},"v_spans":["1h"]}\
        """
            .formatted(id);
    assertThat(write(source, thing, "{\"id\": \"" + id + "\", \"ok\": null}").status())
        .isEqualTo(200);
    assertThat(admin.query("SELECT * FROM " + source + " WHERE id = '" + id + "'").text())
        .contains(thing.replace("true", "null"));
  }

  @Test
  void aVectorTravelsOverTls() {
    assertThat(write("vectors", "{\"id\": 1, \"v\": [0.5, 2]}").status()).isEqualTo(200);
    assertThat(admin.query("SELECT v FROM vectors").data()).hasToString("[{\"v\":[0.5,2.0]}]");
  }

  @Test
  void aBodyThatIsNoArrayOfRowsWritesNothing() {
    String good = reading("1", "1");
    for (String body : List.of("", good, "[" + good, "[" + good + "] x", "[" + good + ", {]")) {
      admin.post("/outputs/cassandra", body).error(400, "invalid_request");
    }
    admin
        .send(
            admin
                .request("/outputs/cassandra", "[" + good + "]")
                .setHeader("Content-Type", "text/plain"))
        .error(415, "invalid_request");
    assertThat(write("tight", good, good, good).error(413, "invalid_request"))
        .contains("at most 2 rows");
    assertThat(stored("value")).isEmpty();
    assertThat(write("cassandra").json().get("rows").asInt()).isZero();
  }

  @Test
  void writingNeedsItsRightAndAWritableSource() {
    String body = "[" + reading("1", "1") + "]";
    server.post("/outputs/tight", body).error(401, "unauthorized");
    server.as(Keys.of("reader")).post("/outputs/tight", body).error(403, "forbidden");
    server.as(Keys.of("sensor")).post("/outputs/cassandra", body).error(403, "forbidden");
    assertThat(admin.post("/outputs/read_only", body).error(403, "read_only_source"))
        .contains("read_write");
    assertThat(admin.post("/outputs/numbers", body).error(403, "read_only_source"))
        .contains("type");
    admin.post("/outputs/absent", body).error(404, "unknown_source");
    assertThat(stored("value")).isEmpty();
    assertThat(server.as(Keys.of("sensor")).post("/outputs/tight", body).status()).isEqualTo(200);
    assertThat(admin.execute("outputs", "{}").data()).hasSize(1);
  }

  @Test
  void concurrentCallersShareABatch() {
    var first = admin.sendAsync(admin.request("/outputs/paired", "[" + reading("1", "1") + "]"));
    assertThat(write("paired", reading("2", "2")).status()).isEqualTo(200);
    assertThat(first.join().status()).isEqualTo(200);
    assertThat(admin.metric("tributary_output_batches_total{source=\"paired\"")).isEqualTo(1);
    assertThat(admin.metric("tributary_output_rows_total{outcome=\"written\",source=\"paired\""))
        .isEqualTo(2);
    assertThat(admin.metric("tributary_output_write_duration_seconds_count{source=\"paired\""))
        .isEqualTo(2);
  }

  @Test
  void aFullQueueAnswers429AndTakesNoRow() {
    CASSANDRA.behave(KEYSPACE, "{\"hold\": true}");
    var held = admin.sendAsync(admin.request("/outputs/tight", "[" + reading("1", "1") + "]"));
    Eventually.holds(() -> admin.metric("tributary_output_queued_rows{source=\"tight\"") == 1);
    Reply full = write("tight", reading("2", "2"), reading("3", "3"));
    full.error(429, "output_full");
    assertThat(full.header("Retry-After")).isNotNull();
    assertThat(admin.metric("tributary_output_rows_total{outcome=\"turned_away\",source=\"tight\""))
        .isEqualTo(2);
    CASSANDRA.behave(KEYSPACE, "{}");
    assertThat(held.join().status()).isEqualTo(200);
    assertThat(stored("value")).containsExactly(row(1.0));
  }

  @Test
  void aRowWhoseRetriesRanOutCanBeSentAgain() {
    CASSANDRA.behave(KEYSPACE, "{\"fail\": \"down\", \"with\": \"UNAVAILABLE\"}");
    String body = "[" + reading("1", "1") + ", " + reading("2", "2").replace(host, "down") + "]";
    Reply reply = server.as(Keys.of("sensor")).post("/outputs/tight", body);
    assertThat(reply.error(503, "rows_not_written")).doesNotContain("127.0.0.1");
    assertThat(reply.json().at("/details/failures/0/rows")).hasToString("[1]");
    assertThat(reply.json().at("/details/failures/0/retryable").asBoolean()).isTrue();
    assertThat(admin.post("/outputs/tight", body).text()).contains("UNAVAILABLE");
    assertThat(admin.metric("tributary_output_retries_total{source=\"tight\"")).isEqualTo(2);
    assertThat(stored("value")).containsExactly(row(1.0));
  }

  @ParameterizedTest
  @EnumSource
  void aJobUpsertsAndABadRowFailsItOnlyAfterTheOthers(Protocol protocol) {
    JsonNode failed = run(protocol.type(), 2);
    assertThat(failed.get("status").asText()).isEqualTo("failed");
    assertThat(failed.get("error").asText()).contains("1 of 3 rows", "row 2: 'host' is a key");
    assertThat(failed.get("rows_written").asInt()).isEqualTo(2);
    assertThat(
            server.as(Keys.of("runner")).get("/jobs/runs/" + failed.get("run_id").asText()).text())
        .contains("shows the cause")
        .doesNotContain("'host'");
    assertThat(stored("value")).containsExactly(row(3.0), row(1.0));

    assertThat(run(protocol.type(), 0).get("status").asText()).isEqualTo("succeeded");
    assertThat(stored("value")).containsExactly(row(3.0), row(2.0), row(1.0));
  }

  @Test
  void aJobsColumnsAreCheckedBeforeItRuns() {
    assertThat(admin.post("/jobs/misfit/run", "{}").error(400, "schema_mismatch"))
        .contains(
            "'sensor' is BIGINT in the query and VARCHAR in the table",
            "no column 'colour'",
            "the key 'metric' is missing");
    assertThat(admin.get("/jobs/runs?job=misfit").json().get("count").asInt()).isZero();
  }

  @Test
  void aRunThatWaitsForItsServerCanBeCancelled() {
    CASSANDRA.behave(KEYSPACE, "{\"hold\": true}");
    String id = submit("datastax", 0);
    Eventually.holds(() -> admin.metric("tributary_output_queued_rows{source=\"datastax\"") == 3);
    admin.post("/jobs/runs/" + id + "/cancel", "{}");
    assertThat(outcome(id).get("status").asText()).isEqualTo("cancelled");
  }

  @Test
  void openApiDescribesTheOutputsThatTheCallerMayUse() {
    JsonNode document = server.as(Keys.of("sensor")).get("/q/openapi").json();
    assertThat(document.get("paths").fieldNames())
        .toIterable()
        .filteredOn(path -> path.startsWith("/outputs"))
        .containsExactly("/outputs/tight");
    assertThat(document.at("/paths/~1outputs~1tight/post/requestBody/content").fieldNames())
        .toIterable()
        .containsExactly("application/json", "application/x-ndjson");
    JsonNode row = document.at("/components/schemas/TightOutputRow");
    assertThat(row.get("required")).hasToString("[\"host\",\"sensor\",\"metric\",\"timestamp\"]");
    assertThat(row.at("/properties/timestamp"))
        .hasToString("{\"type\":\"string\",\"format\":\"date-time\"}");
  }

  @Test
  void rowsThatLingerOutliveAReloadTheirCallerAndAShutdown() throws IOException {
    String queued = "tributary_output_queued_rows{source=\"slow\"";
    Deployment files = new Deployment().pipeline("one", "SELECT 1");
    files.source("slow", entry(Protocol.CASSANDRA, "reading", "linger_ms", "3600000"));
    try (Tributary own =
        files
            .launchAlone()
            .environment(CassandraServer.ENVIRONMENT)
            .set("tributary.reload.interval", "50ms")
            .start()) {
      var waiting = own.sendAsync(own.request("/outputs/slow", "[" + reading("1", "1") + "]"));
      Eventually.holds(() -> own.metric(queued) == 1);
      files.source("slow", entry(Protocol.DATASTAX, "reading", "linger_ms", "3600000")).publish();
      Eventually.holds(() -> own.metric(queued) == 0);
      try (Socket caller = new Socket(InetAddress.getLoopbackAddress(), own.port())) {
        String body = "[" + reading("2", "2") + "]";
        caller
            .getOutputStream()
            .write(
                ("POST /outputs/slow HTTP/1.1\r\nHost: localhost\r\nContent-Type: application/json\r\n"
                        + ("Content-Length: " + body.length() + "\r\n\r\n" + body))
                    .getBytes(UTF_8));
        Eventually.holds(() -> own.metric(queued) == 1);
      }
      assertThat(stored("value")).isEmpty();
      own.terminate();
      assertThat(waiting.join().status()).isEqualTo(200);
      assertThat(own.awaitExit().out()).doesNotContain("unwritten", "ERROR");
      assertThat(stored("value")).containsExactly(row(2.0), row(1.0));
    }
  }

  private static Map<String, Object> entry(Protocol protocol, String table, String... options) {
    return CassandraServer.entry(
        protocol,
        CASSANDRA.port(protocol),
        KEYSPACE,
        CassandraServer.options(protocol, table, options));
  }

  private static void job(Path folder, String name, String sql, String table) throws IOException {
    JsonObject spec = JsonObject.of("query", sql, "destination", JsonObject.of("table", table));
    JsonObject metadata = JsonObject.of("name", name, "version", "1");
    Files.writeString(
        folder.resolve(name + ".yaml"),
        JsonObject.of("kind", "job", "metadata", metadata, "spec", spec).encode());
  }

  private JsonNode run(String job, int bad) {
    return outcome(submit(job, bad));
  }

  private String submit(String job, int bad) {
    Reply reply =
        admin.post("/jobs/" + job + "/run", JsonObject.of("host", host, "bad", bad).encode());
    assertThat(reply.status()).as(reply.text()).isEqualTo(200);
    return reply.json().get("run_id").asText();
  }

  private static JsonNode outcome(String id) {
    Eventually.holds(() -> !admin.get("/jobs/runs/" + id).json().get("finished_at").isNull());
    return admin.get("/jobs/runs/" + id).json();
  }

  private String reading(String timestamp, String value) {
    return "{\"host\": \"%s\", \"sensor\": \"s\", \"metric\": \"m\", \"timestamp\": %s, \"value\": %s}"
        .formatted(host, timestamp, value);
  }

  private static Reply write(String source, String... rows) {
    return admin.post("/outputs/" + source, "[" + String.join(", ", rows) + "]");
  }

  private List<List<Object>> stored(String columns) {
    return CASSANDRA.execute(
        "SELECT %s FROM %s.reading WHERE host = '%s' AND sensor = 's' AND metric = 'm'"
            .formatted(columns, KEYSPACE, host));
  }
}
