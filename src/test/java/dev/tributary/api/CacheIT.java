package dev.tributary.api;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tributary.testing.ClickHouseServer;
import dev.tributary.testing.Deployment;
import dev.tributary.testing.Eventually;
import dev.tributary.testing.Keys;
import dev.tributary.testing.Reply;
import dev.tributary.testing.Tributary;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import java.util.zip.GZIPInputStream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;

/** Each test has its own values, and so its own entries. */
class CacheIT {
  private static final Map<String, ?> LONG = Map.of("ttl", "1d");
  private static final String COUNT = "SELECT count(*) AS n FROM log WHERE tag = {tag}";

  private static String database;
  private static Deployment files;
  private static Tributary process;
  private static Tributary server;

  @BeforeAll
  static void start() {
    ClickHouseServer clickHouse = ClickHouseServer.shared();
    database = clickHouse.createDatabase();
    clickHouse.execute("CREATE TABLE " + database + ".log (tag String) ENGINE = Memory");
    clickHouse.execute("CREATE VIEW " + database + ".many AS SELECT * FROM numbers(100000)");
    Map<String, ?> claimed = Map.of("tag", Map.of("claim", "team"));
    files =
        SlowTables.endless(new Deployment(), database)
            .clickHouse(clickHouse.url(), database, "log")
            .clickHouse(clickHouse.url(), database, "many")
            .pipeline("plain", COUNT)
            .pipeline("count", COUNT, Map.of("cache", LONG))
            .pipeline("renewed", COUNT, Map.of("cache", Map.of("ttl", "0s", "stale", "1d")))
            .pipeline("own", COUNT, Map.of("cache", LONG, "parameters", claimed))
            .pipeline(
                "share", "SELECT 6 / n AS share FROM (" + COUNT + ") c", Map.of("cache", LONG))
            .pipeline("first", "SELECT * FROM many LIMIT {n}", Map.of("cache", LONG))
            .pipeline("endless", "SELECT max(n) FROM drip", Map.of("cache", LONG));
    Keys keys =
        new Keys()
            .add("red", Map.of("team", "red"), "*")
            .add("blue", Map.of("team", "blue"), "pipeline:own")
            .add("teamless", "pipeline:own");
    process =
        files
            .launch()
            .set("tributary.access.keys-file", keys.writeTo(files))
            .set("tributary.cache.size", "4M")
            .set("tributary.reload.interval", "100ms")
            .set("tributary.query.timeout", "5m")
            .start();
    server = process.as(Keys.of("red"));
  }

  @AfterAll
  static void stop() {
    process.close();
  }

  @AfterEach
  void nothingIsLeftBehind() {
    server.awaitIdle();
    assertThat(server.log()).doesNotContain("ERROR");
  }

  private static void insert(String tag) {
    ClickHouseServer.shared().execute("INSERT INTO " + database + ".log VALUES ('" + tag + "')");
  }

  private static void assertCount(Reply reply, String status, int count) {
    assertThat(reply.data().at("/0/n").asInt()).isEqualTo(count);
    assertThat(reply.header("X-Cache")).isEqualTo(status);
  }

  private static double sourceQueries() {
    return server.metric("tributary_source_query_duration_seconds_count{source=\"log\"");
  }

  @Test
  void onlyAPipelineThatAsksIsCachedAndByItsValuesAndFormat() {
    assertCount(server.get("/count/execute?tag=a"), "MISS", 0);
    assertCount(server.get("/plain/execute?tag=a"), null, 0);
    insert("a");
    assertCount(server.execute("count", "{\"tag\": \"a\", \"extra\": 1}"), "HIT", 0);
    assertCount(server.get("/plain/execute?tag=a"), null, 1);
    assertCount(server.get("/count/execute?tag=b"), "MISS", 0);
    assertCount(server.get("/v1/count/execute?tag=a"), "MISS", 1);
    assertThat(server.get("/count/execute?tag=a&format=csv").text()).isEqualTo("n\r\n1\r\n");
    assertThat(server.metric("tributary_cache_requests_total{pipeline=\"count\",result=\"hit\""))
        .isPositive();
  }

  @Test
  void callersShareOnlyWhatTheirClaimsAndRightsAllow() {
    insert("red");
    assertCount(server.get("/own/execute"), "MISS", 1);
    Tributary blue = process.as(Keys.of("blue"));
    assertCount(blue.get("/own/execute?tag=red"), "MISS", 0);
    assertCount(server.get("/own/execute?tag=blue"), "HIT", 1);
    process.as(Keys.of("teamless")).get("/own/execute?tag=red").error(403, "forbidden");
    assertThat(server.get("/count/execute?tag=red").header("Cache-Control")).contains("private");
    blue.get("/count/execute?tag=red").error(403, "forbidden");
  }

  @Test
  void manyIdenticalRequestsMakeOneSourceQuery() {
    double before = sourceQueries();
    List<Reply> replies =
        Stream.generate(() -> server.sendAsync(server.request("/count/execute?tag=crowd")))
            .limit(50)
            .toList()
            .stream()
            .map(CompletableFuture::join)
            .toList();
    assertThat(replies).extracting(Reply::text).containsOnly(replies.getFirst().text());
    assertThat(replies).extracting(reply -> reply.header("X-Cache")).containsOnlyOnce("MISS");
    Eventually.holds(() -> sourceQueries() > before);
    assertThat(sourceQueries()).isEqualTo(before + 1);
  }

  @Test
  void aStaleResultIsServedWhileItIsRenewedAndItsTagFollowsTheRows() {
    String path = "/renewed/execute?tag=stale";
    Reply first = server.get(path);
    assertCount(first, "MISS", 0);
    Eventually.holds(() -> !server.get(path).text().equals(first.text()));
    HttpRequest.Builder known = server.request(path).header("If-None-Match", first.header("ETag"));
    Reply same = server.send(known);
    assertThat(same.status()).isEqualTo(304);
    assertThat(same.header("X-Cache")).isEqualTo("STALE");
    insert("stale");
    Eventually.holds(() -> server.send(known).status() == 200);
    assertCount(server.get(path), "STALE", 1);
  }

  @Test
  void aFailureIsNotKept() {
    server.get("/share/execute?tag=zero").error(400, "query_execution_error");
    insert("zero");
    assertThat(server.get("/share/execute?tag=zero").data()).hasToString("[{\"share\":6}]");
  }

  @Test
  void aReloadClearsIt() {
    assertCount(server.get("/count/execute?tag=reload"), "MISS", 0);
    insert("reload");
    files.pipeline("added", "SELECT 1").publish();
    Eventually.holds(() -> server.get("/count/execute?tag=reload").data().at("/0/n").asInt() == 1);
    assertThat(server.get("/added/execute").data()).hasSize(1);
  }

  @Test
  void aLongResultIsKeptForEveryEncodingAndOneTooLongIsStreamed() throws IOException {
    Reply first = server.get("/first/execute?n=20000");
    assertThat(first.data()).hasSize(20_000);
    HttpRequest.Builder again = server.request("/first/execute?n=20000");
    assertThat(server.send(again.copy().version(HttpClient.Version.HTTP_2)).text())
        .isEqualTo(first.text());
    byte[] compressed = Served.bytes(server, again.header("Accept-Encoding", "gzip"));
    assertThat(new GZIPInputStream(new ByteArrayInputStream(compressed))).hasContent(first.text());

    Reply large = server.get("/first/execute?n=100000");
    assertThat(large.data()).hasSize(100_000);
    assertThat(large.header("X-Cache")).isEqualTo("BYPASS");
    assertThat(server.metric("tributary_cache_used_bytes")).isBetween(300_000.0, 1_000_000.0);
  }

  @Test
  void theQueryStopsWhenItsLastCallerLeaves() {
    try (HttpClient client = HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build()) {
      HttpRequest request =
          server.request("/endless/execute").header("X-Request-Id", database).build();
      var _ = client.sendAsync(request, HttpResponse.BodyHandlers.discarding());
      Eventually.holds(() -> SlowTables.isRunning(database));
      client.shutdownNow();
    }
    Eventually.holds(() -> !SlowTables.isRunning(database));
  }
}
