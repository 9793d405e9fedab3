package dev.tributary.source.relational;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tributary.algebra.Plans;
import dev.tributary.batch.Batch;
import dev.tributary.batch.Memory;
import dev.tributary.batch.QueryException;
import dev.tributary.batch.QueryException.Code;
import dev.tributary.batch.Scope;
import dev.tributary.source.Source;
import dev.tributary.source.SourceTable;
import dev.tributary.testing.Certificates;
import dev.tributary.testing.DatabaseServer;
import dev.tributary.testing.Eventually;
import dev.tributary.testing.FaultProxy;
import dev.tributary.testing.Queries;
import io.smallrye.mutiny.Uni;
import io.smallrye.mutiny.helpers.test.AssertSubscriber;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Connections, requests and the catalog, on the real servers. */
class DatabaseSessionTest {
  @Retention(RetentionPolicy.RUNTIME)
  @ParameterizedTest
  @MethodSource("dev.tributary.source.relational.Fixture#servers")
  @interface OnEachServer {}

  private Fixture fixture;

  private void create(DatabaseServer server) {
    fixture = new Fixture(server);
    fixture.execute(
        "CREATE TABLE t (id int NOT NULL, v varchar(9)); INSERT INTO t VALUES (1, 'a')");
  }

  @AfterEach
  void drop() {
    fixture.close();
  }

  @OnEachServer
  void aLookupIsOneRoundTrip(DatabaseServer server) {
    create(server);
    try (FaultProxy proxy = FaultProxy.to("http://127.0.0.1:" + server.port())) {
      Queries queries = new Queries(Fixture.read(fixture.table("t", proxy.port())));
      String sql = "SELECT v FROM t WHERE id = 1";
      long start = proxy.requestBytes();
      assertThat(queries.run(sql).value()).isEqualTo("a");
      long all = proxy.requestBytes() - start;

      // Every byte of the next one is sent before the first byte of an answer comes back.
      proxy.stallAfter(0);
      try (Memory memory = Fixture.memory();
          Scope scope = memory.open("test")) {
        AssertSubscriber<Batch> reader = Fixture.subscribe(queries, sql, scope);
        Eventually.holds(() -> proxy.requestBytes() == start + 2 * all);
        assertThat(proxy.connections()).isEqualTo(1);
        reader.cancel();
      }
    }
  }

  @OnEachServer
  void aReaderThatWaitsHoldsTheServerBackAndOneThatLeavesStopsIt(DatabaseServer server) {
    create(server);
    fixture.execute(
        """
        CREATE TABLE k AS SELECT n FROM %s;
        CREATE VIEW endless AS SELECT a.n, repeat('x', 200) AS v FROM k a, k b, k c
        """
            .formatted(server.series(3)));
    Queries queries = fixture.withCursors("never", "endless", "t");
    try (Memory memory = Fixture.memory();
        Scope scope = memory.open("test")) {
      AssertSubscriber<Batch> reader = Fixture.subscribe(queries, "SELECT * FROM endless", scope);
      reader.awaitItems(1, Fixture.PATIENCE);
      String states =
          fixture.either(
              "SELECT wait_event FROM pg_stat_activity WHERE usename = 'reader'",
              "SELECT state FROM information_schema.processlist WHERE user = 'reader'");
      Eventually.holds(
          () ->
              server
                  .execute(states)
                  .toString()
                  .matches(".*(ClientWrite|Sending to client|Writing to net).*"));
      assertThat(queries.run("SELECT v FROM t").value()).isEqualTo("a");
      reader.awaitNextItems(60, Fixture.PATIENCE).cancel();
      Eventually.holds(() -> server.running("endless") == 0);

      // This one sends nothing, so only a request to the server can stop it.
      for (Queries reading : List.of(queries, fixture.withCursors("always", "endless"))) {
        reader = Fixture.subscribe(reading, "SELECT sum(n) FROM endless", scope);
        Eventually.holds(() -> server.running("endless") > 0);
        reader.cancel();
        Eventually.holds(() -> server.running("endless") == 0);
      }
    }
  }

  @OnEachServer
  void requestsTakeTurnsWhereTheServerAllowsNoMoreConnections(DatabaseServer server) {
    create(server);
    String user = "one" + fixture.schema.substring(20);
    fixture.execute(
        fixture
            .either(
                "CREATE USER %s PASSWORD 'reader' CONNECTION LIMIT 1 IN ROLE pg_read_all_data",
                "CREATE USER %1$s IDENTIFIED BY 'reader' WITH MAX_USER_CONNECTIONS 1; GRANT SELECT ON t TO %1$s")
            .formatted(user));
    Source source =
        fixture.table("t", server.port(), "user_file", DatabaseServer.file(user).toString());
    Server connector = (Server) Fixture.read(source).getFirst().connector();
    String slow = fixture.either("SELECT 7 FROM pg_sleep(0.05)", "SELECT 7 + sleep(0.05)");
    Uni<List<Rows>> request = connector.stream(slow).collect().asList();
    assertThat(
            Uni.join()
                .all(List.of(request, request, request))
                .andFailFast()
                .await()
                .atMost(Fixture.PATIENCE))
        .extracting(parts -> Rows.texts(parts, 0).toString())
        .containsExactly("[[7]]", "[[7]]", "[[7]]");
  }

  @OnEachServer
  void aViewCannotWrite(DatabaseServer server) {
    create(server);
    fixture.execute(
        fixture.either(
                "CREATE FUNCTION f() RETURNS int SECURITY DEFINER LANGUAGE sql AS 'DELETE FROM %s.t RETURNING 1'"
                    .formatted(fixture.schema),
                "CREATE FUNCTION f() RETURNS int BEGIN DELETE FROM t; RETURN 1; END")
            + "; CREATE VIEW writer AS SELECT f() AS n");
    for (String cursors : List.of("never", "always")) {
      assertThatThrownBy(() -> fixture.withCursors(cursors, "writer").run("SELECT n FROM writer"))
          // MariaDB does not even list it to a read-only session.
          .hasMessageMatching(
              server.isMariaDb() ? ".*has no table.*" : "(?i).*read.only transaction.*");
    }
    assertThat(fixture.execute("SELECT id FROM t")).containsExactly("1");
  }

  @OnEachServer
  void aColumnThatChangedIsNoticedEvenIfOnlyAConditionReadsIt(DatabaseServer server) {
    create(server);
    List<String> changes =
        server.isPostgres()
            ? List.of("ALTER id TYPE numeric(5, 2)", "ALTER v TYPE citext", "DROP v")
            : List.of(
                "MODIFY id int NULL",
                "MODIFY id decimal(5, 2)",
                "MODIFY v varchar(9) COLLATE utf8mb4_bin",
                "DROP v");
    for (String change : changes) {
      Queries planned = fixture.tables("t");
      fixture.execute("ALTER TABLE t " + change);
      assertThatThrownBy(() -> planned.run("SELECT count(*) FROM t WHERE id > 0 AND v = 'a'"))
          .as(change)
          .isInstanceOfSatisfying(
              QueryException.class, e -> assertThat(e.code()).isEqualTo(Code.SCHEMA_CHANGED));
    }
  }

  @OnEachServer
  void aCatalogHasWhatTheUserMayReadUnderAnyName(DatabaseServer server) {
    create(server);
    String user = "u" + fixture.schema.substring(20);
    fixture.execute(
        """
        CREATE TABLE "Odd `'"" \\" ("a `'""\\b" int, hidden int); INSERT INTO "Odd `'"" \\" VALUES (7, 8);
        CREATE TABLE denied (a int); CREATE VIEW seen AS SELECT v FROM t;
        CREATE USER %1$s %2$s 'päß'; %3$s GRANT SELECT ON seen TO %1$s;
        GRANT SELECT ("a `'""\\b") ON "Odd `'"" \\" TO %1$s
        """
            .formatted(
                user,
                fixture.either("PASSWORD", "IDENTIFIED BY"),
                fixture.either(
                    "GRANT USAGE ON SCHEMA " + fixture.schema + " TO " + user + ";", "")));
    Map<String, Object> entry =
        server.source(
            server.port(),
            "user_file",
            DatabaseServer.file(user).toString(),
            "pass_file",
            DatabaseServer.file("päß").toString());
    List<SourceTable> tables = Fixture.read(fixture.open("db", true, entry));
    assertThat(tables)
        .extracting(table -> table.path().getLast())
        .containsExactlyInAnyOrder("Odd `'\" \\", "seen");
    Queries queries = new Queries(tables);
    String sql = "SELECT * FROM db.%1$s.\"Odd `'\"\" \\\", db.%1$s.seen".formatted(fixture.schema);
    assertThat(queries.run(sql).rows()).containsExactly(List.of(7L, "a"));

    fixture.execute("REVOKE SELECT ON seen FROM " + user);
    assertThatThrownBy(() -> queries.run(sql))
        .hasMessageContaining("denied")
        .hasMessageNotContaining(user + "'");
  }

  @OnEachServer
  void aCatalogKeepsToItsSchemasAndEstimatesRows(DatabaseServer server) {
    create(server);
    fixture.execute(
        "CREATE TABLE k AS SELECT n FROM %s; %s k"
                .formatted(server.series(3), fixture.either("ANALYZE", "ANALYZE TABLE"))
            + fixture.either(
                "",
                "; CREATE TABLE gone (a int); CREATE VIEW broken AS SELECT a FROM gone; DROP TABLE gone"));
    Map<String, Object> entry =
        server.source(server.port(), "allowed_schemas", "absent, " + fixture.schema);
    List<SourceTable> tables = Fixture.read(fixture.open("db", true, entry));
    assertThat(tables)
        .extracting(SourceTable::path)
        .containsExactly(List.of("db", fixture.schema, "k"), List.of("db", fixture.schema, "t"));
    assertThat(tables.getFirst().estimatedRows()).isBetween(500L, 2000L);
    assertThatThrownBy(() -> fixture.tables("absent"))
        .hasMessageContaining("has no table 'absent'");
  }

  @OnEachServer
  void aLockedTableKeepsItsDescriptionAndDelaysNoOther(DatabaseServer server) {
    create(server);
    Source catalog =
        fixture.open("db", true, server.source(server.port(), "allowed_schemas", fixture.schema));
    SourceTable before = Fixture.read(catalog).getFirst();
    fixture.execute(
        "CREATE TABLE u (a int); "
            + fixture.either("COMMIT; BEGIN; LOCK t", "LOCK TABLES t WRITE"));
    try {
      Uni<List<SourceTable>> first = fixture.table("t", server.port()).tables();
      var failing = first.subscribeAsCompletionStage();
      List<SourceTable> tables = Fixture.read(catalog);
      assertThat(tables).extracting(table -> table.path().getLast()).containsExactly("t", "u");
      assertThat(tables.getFirst()).isSameAs(before);
      assertThatThrownBy(failing::join)
          .cause()
          .hasMessageEndingWith("has a lock on " + fixture.schema + ".t")
          .isInstanceOfSatisfying(
              QueryException.class, e -> assertThat(e.code()).isEqualTo(Code.SOURCE_UNAVAILABLE));
    } finally {
      server.execute(fixture.either("ROLLBACK", "UNLOCK TABLES"));
    }
    // A query still waits for a lock as long as the server lets it.
    String patience = fixture.either("SHOW lock_timeout", "SELECT @@lock_wait_timeout");
    List<Rows> answer =
        ((Server) before.connector())
            .stream(patience).collect().asList().await().atMost(Fixture.PATIENCE);
    assertThat(Rows.texts(answer, 0).getFirst()).isEqualTo(server.execute(patience));
  }

  @OnEachServer
  void theTlsModeSaysWhetherToEncryptAndWhomToTrust(DatabaseServer server) {
    create(server);

    String ca = Certificates.shared().ca().toString();
    assertThat(isEncrypted("ssl_mode", "disabled")).isFalse();
    assertThat(isEncrypted()).isTrue();
    assertThat(isEncrypted("ssl_mode", "required")).isTrue();
    assertThat(isEncrypted("ca_file", ca)).isTrue();
    // The JVM's own authorities, and one that did not sign the server's certificate.
    assertThatThrownBy(() -> isEncrypted("ssl_mode", "verify_full")).hasMessageContaining("certif");
    String stranger = Certificates.shared().clientCertificate().toString();
    assertThatThrownBy(() -> isEncrypted("ssl_mode", "required", "ca_file", stranger))
        .hasMessageContaining("cannot be reached");
    assertThat(Fixture.read(at("localhost", "ca_file", ca))).hasSize(1);
    assertThat(Fixture.read(at("other.test", "ca_file", ca, "ssl_mode", "verify_ca"))).hasSize(1);
    assertThatThrownBy(() -> Fixture.read(at("other.test", "ca_file", ca)))
        .hasMessageContaining("cannot be reached");
  }

  @Test
  void aPostgresDatabaseInAnotherEncodingGivesTheSameRows() {
    create(DatabaseServer.POSTGRES);
    String name = fixture.schema;
    fixture.server.execute(
        "CREATE DATABASE "
            + name
            + " ENCODING WIN1252 LOCALE_PROVIDER libc LOCALE 'C' TEMPLATE template0");
    Map<String, Object> entry =
        new HashMap<>(fixture.server.source(fixture.server.port(), "table", "t"));
    entry.put(
        "connection_string",
        entry.get("connection_string").toString().replaceFirst("postgres$", name));
    // Its byte for the euro sign is less than that for é.
    fixture.server.executeIn(name, "CREATE TABLE t AS SELECT unnest(ARRAY['€', 'é', 'z']) AS v");
    Queries queries = new Queries(Fixture.read(fixture.open("t", false, entry)));
    assertThat(queries.same("SELECT v FROM t ORDER BY v").column(0)).containsExactly("z", "é", "€");
    assertThat(queries.same("SELECT v FROM t WHERE v IN ('é', '日本')").value()).isEqualTo("é");
    assertThat(queries.pushed("SELECT count(*) FROM t WHERE v = 'z' GROUP BY v").value())
        .isEqualTo(1L);
  }

  private Source at(String host, String... options) {
    List<String> all =
        Plans.concat(List.of("schema", fixture.schema, "table", "t"), List.of(options));
    Map<String, Object> entry =
        new HashMap<>(fixture.server.source(fixture.server.port(), all.toArray(String[]::new)));
    entry.put(
        "connection_string", entry.get("connection_string").toString().replace("127.0.0.1", host));
    return fixture.open("t", false, entry);
  }

  /** What the server says of the session. */
  private boolean isEncrypted(String... options) {
    Source source = fixture.table("t", fixture.server.port(), options);
    String sql =
        fixture.either(
            "SELECT 1, version FROM pg_stat_ssl WHERE pid = pg_backend_pid()",
            "SHOW STATUS LIKE 'Ssl_version'");
    Server connector = (Server) Fixture.read(source).getFirst().connector();
    return Rows.texts(connector.ask(sql).await().atMost(Fixture.PATIENCE), 0)
        .getFirst()
        .getLast()
        .startsWith("TLS");
  }
}
