package dev.tributary.api;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import dev.tributary.testing.ClickHouseServer;
import dev.tributary.testing.Deployment;
import dev.tributary.testing.Eventually;
import dev.tributary.testing.FaultProxy;
import dev.tributary.testing.RawCall;
import dev.tributary.testing.Reply;
import dev.tributary.testing.Tributary;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Too many requests, too slow and too large, for a process with 96 MiB of heap. */
class OverloadIT {
  private static final int PLACES = 16;

  /** Three quarters of a source's three quarters. */
  private static final int OF_ONE_PIPELINE = 9;

  private static FaultProxy proxy;
  private static Tributary server;

  @BeforeAll
  static void start() {
    ClickHouseServer clickHouse = ClickHouseServer.shared();
    String database = clickHouse.createDatabase();
    String view =
        "CREATE VIEW %s.%s AS SELECT toInt64(number) AS n, throwIf(n = %d) AS flaw FROM numbers(%d)";
    clickHouse.execute(view.formatted(database, "far", -1, 10));
    clickHouse.execute(view.formatted(database, "many", 900_000, 1_000_000));
    proxy = FaultProxy.to(clickHouse.url());
    server =
        new Deployment()
            .clickHouse(proxy.url(), database, "far")
            .clickHouse(clickHouse.url(), database, "many")
            .pipeline("far", "SELECT n FROM far")
            .pipeline("among", "SELECT n FROM far WHERE n IN ({ns})")
            .pipeline("large", "SELECT n, repeat('x', 10) AS text FROM many WHERE n < {below}")
            .pipeline("flawed", "SELECT n, flaw FROM many")
            .pipeline("lookup", "SELECT n FROM many WHERE n = 7")
            .pipeline("greedy", "SELECT regexp_like(repeat('a', {n}) || '!', {p}) AS found")
            .launch()
            .runtimeOptions("-Xmx96m")
            .set("tributary.memory.arrow", "128M")
            .set("tributary.query.max-running", PLACES)
            .set("tributary.query.max-queued", PLACES)
            .set("tributary.query.timeout", "5m")
            .set("tributary.sources.probe-interval", 0)
            .start();
  }

  @AfterAll
  static void stop() {
    server.close();
    proxy.close();
  }

  @AfterEach
  void nothingIsLeftBehind() {
    proxy.heal();
    server.awaitIdle();
    assertThat(server.log()).doesNotContain("ERROR");
  }

  @Test
  void atTenTimesTheCapacityTheExcessIsRefusedWhileOthersAreServed() {
    proxy.stall();
    int requests = 10 * 2 * PLACES;
    List<CompletableFuture<Reply>> replies = send(requests, "/far/execute", "{}");
    Eventually.holds(() -> done(replies).size() == requests - 2 * OF_ONE_PIPELINE);
    done(replies).forEach(OverloadIT::assertRefused);
    assertThat(server.metric("tributary_queries_running")).isEqualTo(OF_ONE_PIPELINE);
    assertOthersAreServed();

    proxy.heal();
    assertThat(replies.stream().map(CompletableFuture::join).filter(reply -> reply.status() == 200))
        .hasSize(2 * OF_ONE_PIPELINE)
        .allSatisfy(reply -> assertThat(reply.data()).hasSize(10));
  }

  @Test
  void adHocSqlCountsAgainstItsSourceAndHoldsUpNoOtherSql() {
    proxy.stall();
    List<CompletableFuture<Reply>> replies = new ArrayList<>();
    for (int i = 1; i <= OF_ONE_PIPELINE + 2; i++) {
      replies.addAll(send(1, "/query", "{\"sql\": \"SELECT n FROM far\"}"));
      Eventually.holds(() -> server.get("/queries").json().get("count").asInt() == replies.size());
    }
    Eventually.holds(() -> server.metric("tributary_queries_queued") == 2);
    assertThat(server.query("SELECT n FROM many WHERE n = 7").data()).hasSize(1);
    proxy.heal();
    replies.forEach(reply -> assertThat(reply.join().data()).hasSize(10));
  }

  @Test
  void slowReadersHoldLittleMemoryAndStarveNoLookupOnTheirSource() {
    List<RawCall> readers =
        Stream.generate(() -> RawCall.post(server, "/large/execute", "{\"below\": 800000}"))
            .limit(OF_ONE_PIPELINE)
            .toList();
    try {
      readers.forEach(reader -> assertThat(reader.status()).isEqualTo(200));
      assertOthersAreServed();
      // The lookup gives up its place only after its answer has left.
      Eventually.holds(() -> server.metric("tributary_queries_running") == readers.size());
      assertThat(server.metric("tributary_memory_response_used_bytes"))
          .isLessThan(readers.size() * (2 << 20));
      assertThat(server.metric("tributary_memory_arrow_used_bytes"))
          .isLessThan(readers.size() * (8 << 20));
    } finally {
      readers.forEach(RawCall::close);
    }
  }

  @Test
  void largeBodiesAreRefusedBeforeTheyFillTheHeap() {
    proxy.stall();
    String list = IntStream.range(0, 100_000).mapToObj(n -> "" + n).collect(joining(",", "[", "]"));
    List<CompletableFuture<Reply>> replies = send(30, "/among/execute", "{\"ns\": " + list + "}");
    Eventually.holds(() -> done(replies).size() == replies.size() - 1);
    done(replies).forEach(OverloadIT::assertRefused);
    assertOthersAreServed();
    proxy.heal();
    assertThat(replies.stream().map(CompletableFuture::join).filter(reply -> reply.status() == 200))
        .singleElement()
        .satisfies(reply -> assertThat(reply.data()).hasSize(10));
  }

  static Stream<Excess> excesses() {
    String deep = "(".repeat(20_000) + "1" + ")".repeat(20_000);
    return Stream.of(
        new Excess("/far/execute", "{\"a\": \"" + "x".repeat(2 << 20) + "\"}", "larger than"),
        new Excess("/far/execute", "{\"a\": " + "[".repeat(1 << 20), "too deep"),
        new Excess("/far/execute", "{\"a\": " + "9".repeat(1 << 20) + "}", "too long"),
        new Excess("/among/execute", "{\"ns\": [" + "1,".repeat(900_000) + "1]}", "100000 items"),
        new Excess("/among/execute", "{\"ns\": [1e999999999]}", "exponent"),
        new Excess("/among/execute", "{\"ns\": [1e400]}", "too large"),
        new Excess("/greedy/execute", "{\"n\": 1, \"p\": \"((a{999}){999}){999}\"}", "too large"),
        new Excess("/greedy/execute", "{\"n\": 2000000000, \"p\": \"a\"}", "longer than"),
        Excess.sql("SELECT 1" + " ".repeat(1 << 16), "65536"),
        Excess.sql("SELECT " + deep, "200 levels"),
        Excess.sql("SELECT 1" + "+1".repeat(20_000), "200 levels"),
        Excess.sql("SELECT 1" + " UNION SELECT 1".repeat(4000), "200 levels"),
        Excess.sql("SELECT 1" + ",1".repeat(30_000), "2000 items"),
        Excess.sql(doubling(40), "too large"));
  }

  @ParameterizedTest
  @MethodSource("excesses")
  void whatIsPastALimitIsRefusedWithItsReason(Excess excess) {
    Reply reply = server.post(excess.path(), excess.body());
    assertThat(reply.status()).as(reply.text()).isIn(400, 413);
    assertThat(reply.text()).contains(excess.reason());
  }

  @Test
  void aPatternThatMakesOtherEnginesBacktrackTakesOnePass() {
    Reply reply = server.execute("greedy", "{\"n\": 100000, \"p\": \"^(a+)+$\"}");
    assertThat(reply.data()).hasToString("[{\"found\":false}]");
  }

  @Test
  void theCostliestBodyWithinTheLimitsFits() {
    String lists =
        IntStream.range(0, 10)
            .mapToObj(i -> "\"a" + i + "\": [" + "1,".repeat(99_999) + "1]")
            .collect(joining(",", "{", "}"));
    assertThat(server.execute("far", lists).data()).hasSize(10);
  }

  @Test
  void anHttp10CallerGetsALengthOrAnError() {
    for (int rows : new int[] {1, 50_000}) {
      String[] response = asHttp10("/large/execute?below=" + rows);
      assertThat(response[0]).containsIgnoringCase("content-length: " + response[1].length());
      assertThat(Reply.parse(response[1]).get("data").size()).isEqualTo(rows);
    }
    String[] failure = asHttp10("/flawed/execute?format=csv");
    assertThat(failure[0]).startsWith("HTTP/1.0 400");
    assertThat(failure[1]).contains("throwIf");
  }

  record Excess(String path, String body, String reason) {
    static Excess sql(String sql, String reason) {
      return new Excess("/query", "{\"sql\": \"" + sql + "\"}", reason);
    }

    @Override
    public String toString() {
      return body.substring(0, Math.min(body.length(), 30));
    }
  }

  private static String doubling(int times) {
    return IntStream.range(0, times)
        .mapToObj(
            i -> "t%d AS (SELECT n FROM t%d UNION ALL SELECT n FROM t%<d)".formatted(i + 1, i))
        .collect(joining(", ", "WITH t0 AS (SELECT n FROM far), ", " SELECT n FROM t" + times));
  }

  /** The head and the body. */
  private static String[] asHttp10(String target) {
    try (RawCall call =
        new RawCall(server, "GET " + target + " HTTP/1.0\r\nHost: localhost\r\n\r\n")) {
      return call.read(Integer.MAX_VALUE).split("\r\n\r\n", 2);
    }
  }

  private static List<CompletableFuture<Reply>> send(int count, String path, String body) {
    return Stream.generate(() -> server.sendAsync(server.request(path, body)))
        .limit(count)
        .toList();
  }

  private static List<Reply> done(List<CompletableFuture<Reply>> replies) {
    return replies.stream().filter(CompletableFuture::isDone).map(CompletableFuture::join).toList();
  }

  private static void assertRefused(Reply reply) {
    reply.error(429, "too_many_queries");
    assertThat(reply.header("Retry-After")).isEqualTo("1");
  }

  private static void assertOthersAreServed() {
    assertThat(server.get("/q/health/ready").status()).isEqualTo(200);
    assertThat(server.execute("lookup", "{}").data()).hasToString("[{\"n\":7}]");
  }
}
