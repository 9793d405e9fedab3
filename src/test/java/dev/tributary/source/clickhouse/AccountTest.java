package dev.tributary.source.clickhouse;

import static dev.tributary.source.clickhouse.Fixture.assertFails;
import static dev.tributary.source.clickhouse.Sources.definition;
import static dev.tributary.source.clickhouse.Sources.tablesOf;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import dev.tributary.batch.QueryException.Code;
import dev.tributary.source.Source;
import dev.tributary.source.SourceTable;
import dev.tributary.source.clickhouse.Sources.Role;
import dev.tributary.testing.Certificates;
import dev.tributary.testing.ClickHouseServer;
import dev.tributary.testing.ClickHouseServer.User;
import dev.tributary.testing.Eventually;
import dev.tributary.testing.FaultProxy;
import dev.tributary.testing.Queries;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Credentials, TLS and the user's profile. */
class AccountTest {
  private static final ClickHouseServer SERVER = ClickHouseServer.shared();

  @Test
  void sourcesShareAConnectorOnlyWithTheSameCredentials() {
    User one = SERVER.user();
    User other = SERVER.readOnlyUser();
    ClickHouseSourceType type =
        Sources.type(
            Map.of(
                "A",
                one.name(),
                "B",
                one.name(),
                "C",
                other.name(),
                "PA",
                one.password(),
                "PB",
                one.password(),
                "PC",
                other.password()));
    List<Source> sources = new ArrayList<>();
    List<SourceTable> tables = new ArrayList<>();
    for (String name : List.of("A", "B", "C")) {
      String[] options = {
        "database", Fixture.database(), "table", "n", "user_env", name, "pass_env", "P" + name
      };
      sources.add(type.create(definition(name, SERVER.url(), false, options)));
      tables.addAll(tablesOf(sources.getLast()));
    }
    Queries queries = new Queries(tables);
    assertThat(queries.pushed("SELECT count(*) FROM a JOIN b USING (id)").value()).isEqualTo(3L);
    assertThat(queries.notPushed("SELECT count(*) FROM a JOIN c USING (id)").value()).isEqualTo(3L);
    sources.getFirst().close();
    sources.getFirst().close();
    assertThat(queries.run("SELECT count(*) FROM b").value()).isEqualTo(3L);
    sources.forEach(Source::close);
    assertFails(Code.SOURCE_UNAVAILABLE, "", () -> queries.run("SELECT count(*) FROM b"));
  }

  @Test
  void aWrongPasswordIsReportedWithoutTheCredentials() {
    try (Sources sources = new Sources(SERVER.url(), new User("some:body", "hunter2"))) {
      assertThatThrownBy(() -> sources.tables("default", "t"))
          .hasMessageContaining("the user name or the password was not accepted")
          .hasMessageNotContainingAny("some:body", "hunter2");
    }
  }

  @Test
  void aPasswordFileIsReadAgainWhenItChanges(@TempDir Path directory) throws IOException {
    User user = SERVER.readOnlyUser();
    Path name = Files.writeString(directory.resolve("user"), user.name() + "\n");
    Path password = Files.writeString(directory.resolve("password"), "outdated");
    String[] options = {"user_file", name.toString(), "pass_file", password.toString()};
    try (Source source =
        Sources.type(Map.of()).create(definition("ch", SERVER.url(), true, options))) {
      assertFails(Code.SOURCE_FAILED, "not accepted", () -> source.probe().await().indefinitely());
      Files.writeString(password, user.password());
      Eventually.holds(() -> catchThrowable(() -> source.probe().await().indefinitely()) == null);
    }
  }

  @Test
  void tlsNeedsThePrivateAuthorityAndTheClientCertificate() {
    Certificates files = Certificates.shared();
    List<String> table = List.of("database", Fixture.database(), "table", "n");
    List<String> authority = List.of("ca_file", files.ca().toString());
    List<String> identity =
        List.of(
            "cert_file",
            files.clientCertificate().toString(),
            "key_file",
            files.clientKey().toString());
    try (FaultProxy proxy = FaultProxy.mutualTls(SERVER.url(), files);
        Sources sources = new Sources(proxy.url(), Role.READ_ONLY)) {
      Queries queries = new Queries(tablesOf(open(sources, List.of(table, authority, identity))));
      assertThat(queries.pushed("SELECT count(*) FROM n").value()).isEqualTo(3L);
      for (List<String> half : List.of(authority, identity)) {
        Source source = open(sources, List.of(table, half));
        assertFails(Code.SOURCE_UNAVAILABLE, "cannot be reached", () -> tablesOf(source));
      }
    }
  }

  @Test
  void aProfileThatCutsResultsShortIsOverriddenOrRefused() {
    try (Sources free = new Sources(SERVER.url(), SERVER.restricted("tributary_truncating"));
        Sources fixed =
            new Sources(SERVER.url(), SERVER.restricted("tributary_readonly_truncating"))) {
      Queries queries = free.queries(Fixture.database(), "n");
      assertThat(queries.run("SELECT w FROM n").rows()).hasSize(3);
      assertFails(
          Code.SOURCE_FAILED,
          "TOO_MANY_ROWS",
          () -> queries.run("SELECT i, count(*) FROM n GROUP BY i"));
      assertFails(
          Code.SOURCE_FAILED, "fixes limit or offset", () -> fixed.tables(Fixture.database(), "n"));
    }
  }

  @Test
  void aProfileCannotLeaveOutShardsOrDistinctRows() {
    String database = SERVER.createDatabase();
    SERVER.createDistributedTable(database, "t", "id Int64", "id");
    SERVER.execute(
        "INSERT INTO %s.t SETTINGS distributed_foreground_insert = 1 VALUES (1), (2), (3), (4)"
            .formatted(database));
    SERVER.execute("CREATE VIEW %s.v AS SELECT DISTINCT id FROM %<s.t".formatted(database));
    try (Sources sources = new Sources(SERVER.url(), SERVER.restricted("tributary_truncating"))) {
      Queries table = sources.queries(database, "t");
      assertThat(table.run("SELECT count(*) FROM t").column(0)).containsExactly(4L);
      assertFails(
          Code.SOURCE_FAILED,
          "DISTINCT",
          () -> sources.queries(database, "v").run("SELECT id FROM v"));

      SERVER.execute("DROP TABLE shard_2." + database + "_t");
      assertThatThrownBy(() -> table.run("SELECT id FROM t")).hasMessageContaining("ClickHouse: ");
    }
  }

  private static Source open(Sources sources, List<List<String>> options) {
    return sources.open("n", false, options.stream().flatMap(List::stream).toArray(String[]::new));
  }
}
