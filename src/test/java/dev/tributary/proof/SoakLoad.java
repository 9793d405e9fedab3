package dev.tributary.proof;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.tributary.testing.ClickHouseServer;
import dev.tributary.testing.Deployment;
import dev.tributary.testing.Eventually;
import dev.tributary.testing.FaultProxy;
import dev.tributary.testing.Influx1Server;
import dev.tributary.testing.InfluxServer;
import dev.tributary.testing.LineProtocol;
import dev.tributary.testing.RawCall;
import dev.tributary.testing.Reply;
import dev.tributary.testing.Tributary;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import java.util.stream.LongStream;

/** A process over ClickHouse, both InfluxDBs and a file, and what {@link SoakIT} asks of it. */
final class SoakLoad implements AutoCloseable {
  private static final int ROWS = 5000;

  final Tributary server;

  /** Each must succeed. */
  final List<Consumer<Random>> work =
      List.of(this::lookUp, this::join, this::adHoc, this::download, this::spill, this::callTool);

  /** Each ends a query in some other way. */
  final List<Consumer<Random>> faults =
      List.of(
          this::timeOut,
          this::leaveEarly,
          this::leaveMidway,
          this::cancel,
          this::fail,
          this::breakOff);

  private final ClickHouseServer clickHouse = ClickHouseServer.shared();
  private final InfluxServer influx = InfluxServer.shared();
  private final Influx1Server influx1 = Influx1Server.shared();
  private final String database = clickHouse.createDatabase();
  private final String points = influx.createDatabase();
  private final String latePoints = influx.createDatabase();
  private final String oldPoints = influx1.createDatabase();

  /** By the name of the source behind each, which is a pipeline's too. */
  private final Map<String, FaultProxy> proxies = new LinkedHashMap<>();

  SoakLoad(Path spillDirectory) {
    Map.of(
            "numbers", "toInt64(number) AS id, id AS v FROM numbers(" + ROWS + ")",
            "endless", "toInt64(sipHash64(number)) AS id FROM system.numbers",
            "drip",
                "number AS id FROM system.numbers WHERE sleepEachRow(0.05) = 0 SETTINGS max_block_size = 1")
        .forEach(
            (name, rest) ->
                clickHouse.execute("CREATE VIEW " + database + "." + name + " AS SELECT " + rest));
    List<Long> values = LongStream.range(0, ROWS).boxed().toList();
    influx.write(points, LineProtocol.of("m", "v", values));
    influx.write(latePoints, LineProtocol.of("late", "v", List.of(1L)));
    influx1.write(oldPoints, LineProtocol.of("m", "v", values));
    Deployment files =
        new Deployment()
            .clickHouse(clickHouse.url(), database, "numbers")
            .clickHouse(clickHouse.url(), database, "endless")
            .clickHouse(clickHouse.url(), database, "drip")
            .influx(influx.url(), points, "m")
            .influx(influx.url(), latePoints, "late")
            .source("old", "influxdb1", influx1.url(), Influx1Server.options(oldPoints, "m"))
            .csv("names", "id,name\n1,one\n2,two\n");
    String[] login = {"user_env", "CLICKHOUSE_USER", "pass_env", "CLICKHOUSE_PASSWORD"};
    shaky(
        files,
        "clickhouse",
        clickHouse.url(),
        "database",
        database,
        "table",
        "numbers",
        login[0],
        login[1],
        login[2],
        login[3]);
    shaky(
        files,
        "influxdb",
        influx.url(),
        "database",
        points,
        "table",
        "m",
        "token_env",
        "INFLUXDB_TOKEN");
    shaky(files, "influxdb1", influx1.url(), Influx1Server.options(oldPoints, "m"));
    Map<String, String> brief = Map.of("timeout", "40ms");
    server =
        files
            .pipeline(
                "lookup",
                "SELECT v FROM numbers WHERE id = {id}",
                Map.of("cache", Map.of("ttl", "1s")))
            .pipeline(
                "join",
                "SELECT count(*) AS n FROM names JOIN numbers USING (id) JOIN m USING (id) JOIN old USING (id)")
            .pipeline("all", "SELECT id, v FROM numbers")
            .pipeline(
                "sorted",
                "SELECT v, repeat(a.name || b.name, 40) AS text FROM numbers, names a, names b ORDER BY text, v LIMIT 1 OFFSET {skip}")
            .pipeline("flawed", "SELECT sum(10 / (m.v - numbers.v)) FROM m JOIN numbers USING (id)")
            .pipeline("endless", "SELECT id FROM endless")
            .pipeline("drip", "SELECT max(id) FROM drip")
            .pipeline("brief_drip", "SELECT max(id) FROM drip", brief)
            .pipeline("brief_late", "SELECT v FROM late", brief)
            .pipeline("brief_sort", "SELECT e.id, name FROM endless e, names ORDER BY 1", brief)
            .launch()
            .environment(Influx1Server.ENVIRONMENT)
            .runtimeOptions("-Xmx128m")
            .set("tributary.memory.arrow", "128M")
            .set("tributary.memory.query", "8M")
            .set("tributary.cache.size", "256K")
            .set("tributary.query.cached-plans", 16)
            .set("tributary.query.timeout", "2m")
            .set("tributary.spill.directory", spillDirectory)
            .start();
    influx.delayQueries(latePoints, Duration.ofHours(1), Duration.ofSeconds(1));
  }

  /** Whether any of the servers still works on one of these tables. */
  boolean sourcesAreBusy() {
    return clickHouse.isReading(database)
        || influx1.isReading(oldPoints)
        || influx.isReading(points)
        || influx.isReading(latePoints);
  }

  @Override
  public void close() {
    server.close();
    proxies.values().forEach(FaultProxy::close);
  }

  private void shaky(Deployment files, String type, String url, String... options) {
    FaultProxy proxy = FaultProxy.to(url);
    proxies.put(type, proxy);
    files.source(type, type, proxy.url(), options).pipeline(type, "SELECT id, v FROM " + type);
  }

  private void lookUp(Random random) {
    int id = random.nextInt(ROWS);
    assertThat(server.get("/lookup/execute?id=" + id).data()).hasToString("[{\"v\":" + id + "}]");
  }

  private void join(Random random) {
    assertThat(server.execute("join", "{}").data()).hasToString("[{\"n\":2}]");
  }

  private void adHoc(Random random) {
    int below = random.nextInt(ROWS);
    String sql =
        "SELECT count(*) AS n FROM %s WHERE v < %d"
            .formatted(any(random, "m", "old", "numbers"), below);
    assertThat(server.query(sql).data()).hasToString("[{\"n\":" + below + "}]");
  }

  private void download(Random random) {
    String path = "/all/execute?format=" + any(random, "json", "ndjson", "csv", "arrow", "parquet");
    Reply reply =
        server.send(
            server.request(path).header("Accept-Encoding", any(random, "gzip", "identity")));
    assertThat(reply.status()).as(path).isEqualTo(200);
  }

  private void spill(Random random) {
    int id = random.nextInt(ROWS);
    assertThat(server.get("/sorted/execute?skip=" + (ROWS + id)).data().at("/0/v").asInt())
        .isEqualTo(id);
  }

  private void callTool(Random random) {
    String call =
        "{\"jsonrpc\": \"2.0\", \"id\": 1, \"method\": \"tools/call\", \"params\": {\"name\": \"join\"}}";
    assertThat(server.post("/mcp", call).text()).contains("\"isError\":false");
  }

  private void timeOut(Random random) {
    server
        .execute(any(random, "brief_drip", "brief_late", "brief_sort"), "{}")
        .error(504, "query_timeout");
  }

  private void leaveEarly(Random random) {
    String id = UUID.randomUUID().toString();
    try (RawCall _ = RawCall.post(server, "/drip/execute", "{}", "X-Request-Id: " + id)) {
      awaitQuery(id);
    }
  }

  private void leaveMidway(Random random) {
    try (RawCall call =
        RawCall.post(server, "/endless/execute?format=" + any(random, "csv", "arrow"), "{}")) {
      assertThat(call.status()).isEqualTo(200);
    }
  }

  private void cancel(Random random) {
    String id = UUID.randomUUID().toString();
    CompletableFuture<Reply> reply =
        server.sendAsync(server.request("/drip/execute").header("X-Request-Id", id));
    server.send(server.request("/queries/" + awaitQuery(id)).DELETE());
    reply.join().error(409, "query_cancelled");
  }

  private void fail(Random random) {
    server.execute("flawed", "{}").error(400, "query_execution_error");
  }

  private void breakOff(Random random) {
    String source = any(random, proxies.keySet().toArray(String[]::new));
    proxies.get(source).breakOnce(random.nextInt(20_000), any(random, FaultProxy.Break.values()));
    try {
      Reply reply = server.execute(source, "{}");
      if (reply.status() == 200) {
        assertThat(reply.data().size()).isEqualTo(ROWS);
      } else {
        assertThat(reply.status()).as(reply.text()).isIn(500, 503);
      }
    } catch (UncheckedIOException aborted) {
      // That is an error too.
    }
  }

  /** The id of the query of a request, once it is listed. */
  private String awaitQuery(String requestId) {
    String[] id = {null};
    Eventually.holds(
        () -> {
          for (JsonNode query : server.get("/queries").json().get("queries")) {
            id[0] =
                query.get("request_id").asText().equals(requestId)
                    ? query.get("id").asText()
                    : id[0];
          }
          return id[0] != null;
        });
    return id[0];
  }

  @SafeVarargs
  private static <T> T any(Random random, T... choices) {
    return choices[random.nextInt(choices.length)];
  }
}
