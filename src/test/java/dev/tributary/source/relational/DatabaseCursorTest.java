package dev.tributary.source.relational;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tributary.batch.QueryException;
import dev.tributary.batch.QueryException.Code;
import dev.tributary.source.Source;
import dev.tributary.testing.DatabaseServer;
import dev.tributary.testing.Eventually;
import dev.tributary.testing.FaultProxy;
import dev.tributary.testing.Queries;
import io.smallrye.mutiny.Multi;
import io.smallrye.mutiny.helpers.test.AssertSubscriber;
import java.util.List;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.AfterParameterizedClassInvocation;
import org.junit.jupiter.params.BeforeParameterizedClassInvocation;
import org.junit.jupiter.params.Parameter;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.MethodSource;

/** Results that come through a cursor, as the real servers see them. */
@ParameterizedClass
@MethodSource("dev.tributary.source.relational.Fixture#servers")
class DatabaseCursorTest {
  private static final int ROWS = 4 * CursorRead.FETCH_ROWS;

  private static Fixture fixture;

  @Parameter DatabaseServer server;

  @BeforeParameterizedClassInvocation
  static void create(DatabaseServer server) {
    fixture = new Fixture(server);
    fixture.execute(
        """
        CREATE TABLE t (id int PRIMARY KEY, g int); INSERT INTO t SELECT n, n %% 7 FROM %s WHERE n <= %d;
        CREATE TABLE few AS SELECT * FROM t WHERE id < 9; %3$s t; %3$s few
        """
            .formatted(server.series(5), ROWS, fixture.either("ANALYZE", "ANALYZE TABLE")));
  }

  @AfterParameterizedClassInvocation
  static void drop() {
    fixture.close();
  }

  @Test
  void aResultOfAnyLengthIsWholeAndInOrder() {
    Queries queries = fixture.tables("t");
    int fetch = CursorRead.FETCH_ROWS;
    for (int rows : List.of(0, 1, fetch - 1, fetch, fetch + 1, ROWS)) {
      assertThat(queries.run("SELECT id FROM t WHERE id <= " + rows + " ORDER BY id").column(0))
          .isEqualTo(LongStream.rangeClosed(1, rows).boxed().toList());
    }
  }

  @Test
  void onlyAResultThatMayBeLargeHasACursor() {
    Queries queries = fixture.tables("t", "few");
    for (String sql :
        List.of(
            "SELECT g FROM t WHERE id = 5",
            "SELECT g FROM t WHERE id IN (5, 6) AND g > 0",
            "SELECT b.g FROM t a JOIN t b ON a.g = b.id WHERE a.id = 5",
            "SELECT count(*), avg(g) FROM t",
            "SELECT id FROM t ORDER BY g, id LIMIT 20",
            "SELECT * FROM few")) {
      assertThat(hasCursor(queries, sql)).as(sql).isFalse();
    }
    for (String sql :
        List.of(
            "SELECT id FROM t WHERE g > 5",
            "SELECT id FROM t ORDER BY g",
            "SELECT id FROM t LIMIT 20000")) {
      assertThat(hasCursor(queries, sql)).as(sql).isTrue();
    }
    assertThat(hasCursor(queries, "SELECT g, count(*) FROM t GROUP BY g"))
        .isEqualTo(!server.isPostgres());
    // MySQL would store all that such a join can give.
    assertThat(hasCursor(queries, "SELECT a.id FROM t a JOIN t b ON a.g = b.id"))
        .isEqualTo(server.isPostgres());
    assertThat(hasCursor(fixture.withCursors("never", "t"), "SELECT id FROM t")).isFalse();
    assertThat(hasCursor(fixture.withCursors("always", "few"), "SELECT id FROM few")).isTrue();
  }

  @Test
  void aReaderThatWaitsIsSentOneFetchAndOneThatLeavesClosesTheCursor() {
    try (FaultProxy proxy = FaultProxy.to("http://127.0.0.1:" + server.port())) {
      Server connector =
          (Server) Fixture.read(fixture.table("t", proxy.port())).getFirst().connector();
      Multi<Rows> rows = connector.fetch(List.of(), "SELECT id FROM " + fixture.schema + ".t");
      long start = proxy.responseBytes();
      rows.collect().last().await().atMost(Fixture.PATIENCE);
      long all = proxy.responseBytes() - start;
      Eventually.holds(this::isAtRest);

      // The first part has only the columns.
      AssertSubscriber<Rows> reader = rows.subscribe().withSubscriber(AssertSubscriber.create(2));
      Eventually.holds(() -> reader.getItems().size() == 2);
      // All of it would fit the sockets' buffers, so only the cursor holds it back.
      Eventually.holds(() -> !isAtRest() && server.running(fixture.schema) == 0);
      assertThat(proxy.responseBytes() - start - all).isLessThan(all / 2);
      reader.cancel();
      Eventually.holds(this::isAtRest);
    }
  }

  @Test
  void aSessionMayIdleBetweenFetchesWhateverTheServersLimit() {
    fixture.execute(
        fixture.either(
            "ALTER USER reader SET idle_in_transaction_session_timeout = '100s'",
            "SET GLOBAL wait_timeout = 100"));
    try {
      // Other options make for new sessions, which have that setting.
      Source source = fixture.table("t", server.port(), "ssl_mode", "required");
      Multi<Rows> rows =
          ((Server) Fixture.read(source).getFirst().connector())
              .fetch(
                  List.of(),
                  fixture.either(
                      "SELECT setting::int / 1000 FROM pg_settings WHERE name ~ '^idle_in_trans'",
                      "SELECT CONCAT(@@wait_timeout)"));
      List<Rows> parts = rows.collect().asList().await().atMost(Fixture.PATIENCE);
      assertThat(Rows.texts(parts, parts.getLast().result())).containsExactly(List.of("86400"));
    } finally {
      fixture.execute(
          fixture.either("ALTER USER reader RESET ALL", "SET GLOBAL wait_timeout = DEFAULT"));
    }
  }

  @Test
  void aSessionThatIsEndedWhileItsReaderWaitsIsAFailure() {
    Server connector =
        (Server) Fixture.read(fixture.table("t", server.port())).getFirst().connector();
    String id = fixture.either("pg_backend_pid()", "CONCAT(CONNECTION_ID())");
    AssertSubscriber<Rows> reader =
        connector
            .fetch(List.of(), "SELECT " + id + " FROM " + fixture.schema + ".t")
            .subscribe()
            .withSubscriber(AssertSubscriber.create(2));
    Eventually.holds(() -> reader.getItems().size() == 2);
    Rows first = reader.getLastItem();
    String session = Rows.texts(List.of(first), first.result()).getFirst().getFirst();
    server.execute(fixture.either("SELECT pg_terminate_backend(%s)", "KILL %s").formatted(session));
    Eventually.holds(this::isAtRest);
    assertThat(reader.request(Long.MAX_VALUE).awaitFailure(Fixture.PATIENCE).getFailure())
        .isInstanceOfSatisfying(
            QueryException.class, e -> assertThat(e.code()).isEqualTo(Code.SOURCE_UNAVAILABLE));
  }

  @Test
  void aConnectionThatHasGoneStaleIsReplaced() {
    try (FaultProxy proxy = FaultProxy.to("http://127.0.0.1:" + server.port())) {
      Queries queries = new Queries(Fixture.read(fixture.table("t", proxy.port())));
      proxy.forgetConnections();
      assertThat(queries.run("SELECT id FROM t").rows().size()).isEqualTo(ROWS);
    }
  }

  @Test
  void aResultThatIsCutOffIsAFailure() {
    try (FaultProxy proxy = FaultProxy.to("http://127.0.0.1:" + server.port())) {
      Queries queries = new Queries(Fixture.read(fixture.table("t", proxy.port())));
      proxy.cutAfter(200_000);
      assertThatThrownBy(() -> queries.run("SELECT id, g FROM t"))
          .hasMessageContaining("broke off");
      proxy.heal();
      assertThat(queries.run("SELECT id FROM t").rows()).hasSize(ROWS);
    }
  }

  @Test
  void aStatementThatFailsLeavesNothingOpen() {
    fixture.execute("CREATE TABLE changing AS SELECT id, g FROM few");
    Queries queries = fixture.withCursors("always", "t", "changing");
    assertThatThrownBy(() -> queries.run("SELECT id * 230584300921370 FROM t ORDER BY id"))
        .isInstanceOfSatisfying(
            QueryException.class, e -> assertThat(e.code()).isEqualTo(Code.INVALID_VALUE));
    for (String change : List.of(fixture.either("ALTER g TYPE text", "MODIFY g text"), "DROP g")) {
      fixture.execute("ALTER TABLE changing " + change);
      assertThatThrownBy(() -> queries.run("SELECT id FROM changing WHERE g > 0"))
          .isInstanceOfSatisfying(
              QueryException.class, e -> assertThat(e.code()).isEqualTo(Code.SCHEMA_CHANGED));
    }
    Eventually.holds(this::isAtRest);
    assertThat(queries.run("SELECT id FROM t").rows()).hasSize(ROWS);
  }

  @Test
  void aCursorCostsNeitherParallelWorkersNorAnAnswer() {
    if (server.isPostgres()) {
      // The view has only the rows that a worker made, and the leader is told to make none.
      fixture.execute(
          """
          CREATE FUNCTION in_worker(int) RETURNS boolean PARALLEL SAFE COST 9999 LANGUAGE plpgsql
            AS 'BEGIN RETURN inet_client_port() IS NULL; END';
          ALTER TABLE t SET (parallel_workers = 2);
          CREATE VIEW made AS SELECT id FROM t WHERE in_worker(id) AND id % 1000 = 0;
          ALTER USER reader SET parallel_leader_participation = off
          """);
      try {
        // Other options make for new sessions, which have that setting.
        Source made = fixture.table("made", server.port(), "ssl_mode", "disabled");
        assertThat(new Queries(Fixture.read(made)).run("SELECT id FROM made").rows())
            .hasSize(ROWS / 1000);
      } finally {
        fixture.execute("ALTER USER reader RESET ALL; ALTER TABLE t RESET (parallel_workers)");
      }
    } else {
      fixture.execute("SET GLOBAL max_prepared_stmt_count = 0");
      try {
        assertThat(fixture.tables("t").run("SELECT id FROM t").rows()).hasSize(ROWS);
      } finally {
        fixture.execute("SET GLOBAL max_prepared_stmt_count = DEFAULT");
      }
    }
  }

  /** Whether the server saw one. */
  private boolean hasCursor(Queries queries, String sql) {
    if (!server.isPostgres()) {
      long before = status("Com_stmt_fetch");
      queries.run(sql);
      return status("Com_stmt_fetch") > before;
    }
    Eventually.holds(this::isAtRest);
    String before = fixture.execute("SELECT clock_timestamp()::text").getFirst();
    queries.run(sql);
    Eventually.holds(this::isAtRest);
    return sessions("query = 'ROLLBACK' AND query_start > '" + before + "'") > 0;
  }

  /** Whether no cursor is open. */
  private boolean isAtRest() {
    return (server.isPostgres() ? sessions("state <> 'idle'") : status("Prepared_stmt_count")) == 0;
  }

  private long sessions(String condition) {
    return server
        .execute("SELECT pid FROM pg_stat_activity WHERE usename = 'reader' AND " + condition)
        .size();
  }

  private long status(String name) {
    return Long.parseLong(
        server.execute("SHOW GLOBAL STATUS LIKE '" + name + "'").getFirst().split(" ", -1)[1]);
  }
}
