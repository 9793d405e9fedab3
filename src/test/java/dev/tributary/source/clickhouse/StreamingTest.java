package dev.tributary.source.clickhouse;

import static dev.tributary.source.clickhouse.Fixture.assertFails;
import static org.assertj.core.api.Assertions.assertThat;

import dev.tributary.batch.Batch;
import dev.tributary.batch.Memory;
import dev.tributary.batch.QueryException;
import dev.tributary.batch.QueryException.Code;
import dev.tributary.batch.Scope;
import dev.tributary.exec.Observer;
import dev.tributary.plan.BoundQuery;
import dev.tributary.source.clickhouse.Sources.Role;
import dev.tributary.testing.ClickHouseServer;
import dev.tributary.testing.Eventually;
import dev.tributary.testing.FaultProxy;
import dev.tributary.testing.Queries;
import io.smallrye.mutiny.helpers.test.AssertSubscriber;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ForkJoinPool;
import java.util.concurrent.atomic.AtomicLong;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** How results arrive, break off and are left. */
class StreamingTest {
  private static final ClickHouseServer SERVER = ClickHouseServer.shared();
  private static final Duration PATIENCE = Duration.ofMinutes(1);
  private static String database;

  private final String id = UUID.randomUUID().toString();
  private final Memory memory = new Memory(1L << 28, 1L << 28, ForkJoinPool.commonPool());
  private final Scope scope = memory.open(id);
  private final FaultProxy proxy = FaultProxy.to(SERVER.url());
  private final List<Sources> opened = new ArrayList<>();
  private final AtomicLong rows = new AtomicLong();

  @BeforeAll
  static void createViews() {
    database =
        Fixture.create(
            """
            CREATE VIEW {db}.small AS SELECT toInt64(number) AS n FROM numbers(5);
            CREATE VIEW {db}.large AS SELECT toInt64(number) AS n, toInt64(sipHash64(number)) AS h FROM numbers(1000000);
            CREATE VIEW {db}.endless AS SELECT toInt64(sipHash64(number)) AS n FROM system.numbers;
            CREATE VIEW {db}.slow AS SELECT toInt64(number + sleep(0.05)) AS n FROM system.numbers""");
  }

  @AfterEach
  void nothingIsLeft() {
    opened.forEach(Sources::close);
    scope.close();
    Eventually.holds(() -> memory.allocatedBytes() == 0 && proxy.openConnections() == 0);
    proxy.close();
    memory.close();
  }

  @ParameterizedTest
  @EnumSource(names = {"NORMAL", "READ_ONLY", "READ_ONLY_UNUSUAL"})
  void aLargeResultArrivesWholeInEachCompression(Role role) {
    start(queries(role), "SELECT n, h FROM large", Long.MAX_VALUE).awaitCompletion(PATIENCE);
    assertThat(rows).hasValue(1_000_000);
  }

  @ParameterizedTest
  @EnumSource(names = {"NORMAL", "READ_ONLY_COMPATIBLE"})
  void anErrorAfterTheFirstRowsFailsTheStream(Role role) {
    var stream = start(queries(role), "SELECT h, 7 / (n - 900000) FROM large", Long.MAX_VALUE);
    assertFailed(stream, Code.INVALID_VALUE, "ClickHouse: Division by zero (ILLEGAL_DIVISION 153)");
    assertThat(rows).hasPositiveValue();
  }

  @Test
  void aResultThatIsCutAnywhereFails() {
    Queries queries = queries(Role.NORMAL);
    long before = proxy.responseBytes();
    queries.run("SELECT n FROM small");
    long length = proxy.responseBytes() - before;
    // The headers vary in length by a few digits.
    for (long cut = 1; cut < length - 16; cut += 37) {
      proxy.cutAfter(cut);
      var stream = start(queries, "SELECT n FROM small", Long.MAX_VALUE);
      assertThat(stream.awaitFailure(PATIENCE).getFailure()).isInstanceOf(QueryException.class);
      proxy.heal();
    }
    assertThat(queries.run("SELECT n FROM small").rows()).hasSize(5);
  }

  @Test
  void aQueryWhoseConnectionBreaksIsStopped() {
    Queries queries = queries(Role.READ_ONLY);
    proxy.cutAfter(3_000_000);
    assertFailed(
        start(queries, "SELECT n FROM endless", Long.MAX_VALUE), Code.SOURCE_FAILED, "broke off");
    Eventually.holds(() -> !isRunning());
  }

  @ParameterizedTest
  @EnumSource(names = {"NORMAL", "READ_ONLY"})
  void cancellingStopsAQueryThatHasSentNothing(Role role) {
    var stream = start(queries(role), "SELECT max(n) FROM slow", 1);
    Eventually.holds(this::isRunning);
    stream.cancel();
    Eventually.holds(() -> !isRunning());
    Eventually.holds(() -> kills() > 0);
  }

  @ParameterizedTest
  @EnumSource(names = {"NORMAL", "READ_ONLY"})
  void cancellingStopsTheQueryOnEveryShard(Role role) {
    String table = "sharded_" + role;
    SERVER.createDistributedTable(
        database, table, "id Int64, n Int64 ALIAS id + sleepEachRow(0.00003)", "id");
    SERVER.execute(
        "INSERT INTO %s.%s SETTINGS distributed_foreground_insert = 1 SELECT * FROM numbers(8e6)"
            .formatted(database, table));
    opened.add(new Sources(proxy.url(), role));
    var stream = start(opened.getLast().queries(database, table), "SELECT max(n) FROM " + table, 1);
    String parts =
        "SELECT count() FROM system.processes WHERE startsWith(initial_query_id, '" + id + "')";
    Eventually.holds(() -> SERVER.query(parts).equals("3"));
    stream.cancel();
    Eventually.holds(() -> SERVER.query(parts).equals("0"));
  }

  @Test
  void aFinishedQueryIsNotKilledAndKeepsItsConnection() {
    Queries queries = queries(Role.NORMAL);
    int before = proxy.connections();
    for (int i = 0; i < 5; i++) {
      start(queries, "SELECT n FROM small", Long.MAX_VALUE).awaitCompletion(PATIENCE).cancel();
      start(queries, "SELECT 1 / n FROM small", Long.MAX_VALUE).awaitFailure(PATIENCE).cancel();
    }
    assertThat(kills()).isZero();
    assertThat(proxy.connections() - before).isLessThanOrEqualTo(6);
  }

  @Test
  void aSubscriberWithoutDemandHoldsTheServerBack() {
    var stream = start(queries(Role.NORMAL), "SELECT n FROM endless", 1).awaitItems(1, PATIENCE);
    List<String> progress = new ArrayList<>(List.of(""));
    Eventually.holds(
        () -> {
          String read = "SELECT sum(read_rows + sleep(0.2)) FROM system.processes WHERE ";
          progress.add(SERVER.query(read + ours()));
          return progress.getLast().equals(progress.get(progress.size() - 2));
        });
    assertThat(isRunning()).isTrue();
    assertThat(scope.allocatedBytes()).isLessThan(8 << 20);
    stream.request(100).awaitItems(101, PATIENCE).cancel();
    Eventually.holds(() -> !isRunning());
  }

  @Test
  void aServerThatIsDownIsUnavailableUntilItReturns() {
    Queries queries = queries(Role.NORMAL);
    var source = opened.getLast().open("ch", true);
    proxy.down();
    assertFails(Code.SOURCE_UNAVAILABLE, proxy.url(), () -> queries.run("SELECT n FROM small"));
    assertFails(Code.SOURCE_UNAVAILABLE, proxy.url(), () -> source.probe().await().indefinitely());
    assertFails(Code.SOURCE_UNAVAILABLE, proxy.url(), () -> Sources.tablesOf(source));
    proxy.up();
    assertThat(queries.run("SELECT n FROM small").rows()).hasSize(5);
  }

  @Test
  void aSmallResultArrivesOnTheEventLoopThatAskedForIt() {
    BoundQuery query = queries(Role.NORMAL).bind("SELECT n FROM small", true);
    CompletableFuture<String> done = new CompletableFuture<>();
    Sources.VERTX.runOnContext(
        _ ->
            query
                .run(scope, Observer.NONE)
                .subscribe()
                .with(
                    Batch::close,
                    done::completeExceptionally,
                    () -> done.complete(Thread.currentThread().getName())));
    assertThat(done.join()).contains("eventloop");
  }

  private Queries queries(Role role) {
    opened.add(new Sources(proxy.url(), role));
    return opened.getLast().queries(database, "small", "large", "endless", "slow");
  }

  private AssertSubscriber<Batch> start(Queries queries, String sql, long demand) {
    return queries
        .bind(sql, true)
        .run(scope, Observer.NONE)
        .invoke(batch -> rows.addAndGet(batch.rows()))
        .invoke(Batch::close)
        .subscribe()
        .withSubscriber(AssertSubscriber.create(demand));
  }

  private static void assertFailed(AssertSubscriber<Batch> stream, Code code, String message) {
    assertFails(
        code,
        message,
        () -> {
          throw stream.awaitFailure(PATIENCE).getFailure();
        });
  }

  private String ours() {
    return "startsWith(query_id, '" + id + "')";
  }

  private boolean isRunning() {
    return !SERVER.query("SELECT count() FROM system.processes WHERE " + ours()).equals("0");
  }

  private long kills() {
    SERVER.execute("SYSTEM FLUSH LOGS");
    String logged = "SELECT count() FROM system.query_log WHERE query LIKE 'KILL%" + id + "%'";
    return Long.parseLong(SERVER.query(logged));
  }
}
