package dev.tributary.source.clickhouse;

import static dev.tributary.testing.Rows.row;
import static org.assertj.core.api.Assertions.assertThat;

import dev.tributary.batch.Field;
import dev.tributary.batch.Type;
import dev.tributary.source.SourceTable;
import dev.tributary.source.clickhouse.Sources.Role;
import dev.tributary.testing.ClickHouseServer;
import dev.tributary.testing.MemoryTable;
import dev.tributary.testing.Queries;
import io.vertx.core.http.HttpClient;
import io.vertx.core.http.HttpServer;
import io.vertx.core.http.HttpServerRequest;
import io.vertx.core.http.RequestOptions;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.LongStream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

/** Rows of another source go to ClickHouse with the statement, and change no answer. */
class ExternalTableTest {
  private static final String EXTERNAL = "_tributary_0";
  private static final String TOP =
      "SELECT s.*, f.id FROM facts f JOIN small s ON f.id = s.id ORDER BY f.v, f.id, s.huge LIMIT 700";
  private static final SourceTable SMALL =
      new MemoryTable(
          List.of("small"),
          List.of(
              new Field("id", Type.BIGINT),
              new Field("name", Type.VARCHAR),
              new Field("huge", Type.HUGEINT),
              new Field("price", Type.decimal(9, 2)),
              new Field("x", Type.DOUBLE),
              new Field("r", Type.REAL),
              new Field("day", Type.DATE),
              new Field("at", Type.TIMESTAMP),
              new Field("ok", Type.BOOLEAN)),
          LongStream.range(0, 800)
              .mapToObj(
                  i ->
                      i % 100 == 1
                          ? row(
                              i % 200 == 1 ? null : 0L,
                              null,
                              null,
                              null,
                              null,
                              null,
                              null,
                              null,
                              null)
                          : row(
                              i * 7,
                              "日\\'\r\n--".repeat((int) i % 40) + i,
                              BigDecimal.TEN.pow(30).negate().add(BigDecimal.valueOf(i)),
                              BigDecimal.valueOf(-i, 2),
                              i == 2 ? Double.NaN : i / 3.0,
                              (double) (i / 3f),
                              i * 50 - 20_000,
                              -i * 1_000_000_000_000_001L,
                              i % 2 == 0))
              .toList(),
          300);

  private static final HttpClient CLIENT = Sources.VERTX.createHttpClient();

  private static String database;

  @BeforeAll
  static void load() {
    database = ClickHouseServer.shared().createDatabase();
    ClickHouseServer.shared()
        .execute(
            "CREATE TABLE %s.facts ENGINE = MergeTree ORDER BY id AS SELECT toUInt32(number) AS id, toFloat64(number %% 17) AS v FROM numbers(20000)"
                .formatted(database));
  }

  private static Queries queries(Sources sources, String table, String... options) {
    List<String> all = new ArrayList<>(List.of("database", database, "table", table));
    all.addAll(List.of(options));
    SourceTable facts =
        Sources.tablesOf(sources.open("facts", false, all.toArray(String[]::new))).getFirst();
    return new Queries(List.of(facts, SMALL));
  }

  private static void assertShipped(Queries queries) {
    for (String sql :
        List.of(
            "SELECT f.v, s.name FROM facts f JOIN small s USING (id)",
            "SELECT count(*), sum(v) FROM facts WHERE id IN (SELECT id FROM small)",
            "SELECT ok, stddev(v * price) FROM facts JOIN small USING (id) GROUP BY ok",
            TOP)) {
      assertThat(queries.same(sql).rows()).isNotEmpty();
      assertThat(queries.analysed(sql)).contains(EXTERNAL);
    }
    assertThat(queries.analysed(TOP)).doesNotContain("Join INNER");
  }

  @ParameterizedTest
  @EnumSource
  void keysAndRowsOfEveryTypeAreShipped(Role role) {
    try (Sources sources = new Sources(role)) {
      assertShipped(queries(sources, "facts"));
    }
  }

  @Test
  void theyReachEveryShardOfADistributedTable() {
    ClickHouseServer server = ClickHouseServer.shared();
    server.createDistributedTable(database, "sharded", "id UInt32, v Float64", "id");
    server.execute(
        "INSERT INTO %1$s.sharded SETTINGS distributed_foreground_insert = 1 SELECT * FROM %1$s.facts"
            .formatted(database));
    try (Sources sources = new Sources(Role.NORMAL)) {
      assertShipped(queries(sources, "sharded"));
    }
  }

  @ParameterizedTest
  @CsvSource({"450, 40, true", "450, 150, false", "600, 30, true", "600, 100, false"})
  void textKeysLeaveTheirStatementRoomForTheJoin(int keys, int length, boolean listed) {
    String facts =
        Fixture.create(
            """
            CREATE TABLE {db}.facts (k LowCardinality(String), v UInt8) ENGINE = MergeTree ORDER BY ();
            INSERT INTO {db}.facts SELECT '', 0 FROM numbers(1200000);
            INSERT INTO {db}.facts SELECT concat(repeat('日', %s), toString(number)), number %% 7 FROM numbers(700)"""
                .formatted(length));
    SourceTable small =
        new MemoryTable(
            List.of("small"),
            List.of(new Field("k", Type.VARCHAR)),
            LongStream.range(0, keys).mapToObj(i -> row("日".repeat(length) + i)).toList(),
            300);
    try (Sources sources = new Sources(Role.READ_ONLY)) {
      Queries queries = new Queries(List.of(sources.tables(facts, "facts").getFirst(), small));
      String sql = "SELECT count(*), count(DISTINCT v) FROM facts JOIN small USING (k)";
      assertThat(queries.run(sql).rows()).containsExactly(row((long) keys, 7L));
      String plan = queries.analysed(sql);
      assertThat(plan).contains(EXTERNAL).doesNotContain("Join INNER");
      assertThat(plan.contains("日")).isEqualTo(listed);
    }
  }

  @Test
  void aSourceThatOptsOutSeesNoValueOfAnother() {
    try (Sources sources = new Sources(Role.NORMAL)) {
      Queries queries = queries(sources, "facts", "receive_rows", "false");
      for (String sql :
          List.of(TOP, "SELECT v FROM facts WHERE id = (SELECT max(id) FROM small)")) {
        queries.same(sql);
        assertThat(queries.analysed(sql)).doesNotContain(EXTERNAL, "WHERE", "5593");
      }
    }
  }

  @Test
  void whereRowsAreRefusedTheQueryStillAnswersAndStopsSendingThem() {
    AtomicInteger refusals = new AtomicInteger();
    HttpServer proxy =
        Sources.VERTX
            .createHttpServer()
            .requestHandler(
                request -> {
                  if (String.valueOf(request.getHeader("Content-Type")).startsWith("multipart")) {
                    refusals.incrementAndGet();
                    request.body().onSuccess(_ -> request.response().setStatusCode(415).end());
                  } else {
                    forward(request);
                  }
                })
            .listen(0, "127.0.0.1")
            .toCompletionStage()
            .toCompletableFuture()
            .join();
    try (Sources sources = new Sources("http://127.0.0.1:" + proxy.actualPort(), Role.NORMAL)) {
      Queries queries = queries(sources, "facts");
      assertThat(queries.same(TOP).rows()).hasSize(700);
      assertThat(queries.analysed(TOP)).doesNotContain(EXTERNAL).contains(" IN (");
      assertThat(refusals).hasValue(1);
    } finally {
      proxy.close();
    }
  }

  private static void forward(HttpServerRequest request) {
    RequestOptions options =
        new RequestOptions()
            .setMethod(request.method())
            .setAbsoluteURI(ClickHouseServer.shared().url() + request.uri())
            .putHeader("Authorization", request.getHeader("Authorization"));
    request
        .body()
        .compose(body -> CLIENT.request(options).compose(next -> next.send(body)))
        .compose(
            answer ->
                answer.body().compose(request.response().setStatusCode(answer.statusCode())::end));
  }
}
