package dev.tributary.source.cassandra;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tributary.batch.QueryException;
import dev.tributary.batch.QueryException.Code;
import dev.tributary.config.ConfigException;
import dev.tributary.testing.CassandraServer.Protocol;
import dev.tributary.testing.Certificates;
import dev.tributary.testing.FaultProxy;
import java.util.Map;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

class CassandraOptionsTest {
  private static final Fixture FIXTURE = new Fixture();

  @BeforeAll
  static void create() {
    FIXTURE.cql("CREATE TABLE $t (k int PRIMARY KEY)");
    FIXTURE.cql("CREATE TABLE $hits (k int PRIMARY KEY, n counter)");
  }

  @AfterAll
  static void close() {
    FIXTURE.close();
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          DATASTAX  |                              | ttl           | 1       | is required, unless DATASTAX_URL is set
          DATASTAX  | http://u:hunter2@h/graphql/k | ttl           | 1       | must not hold credentials
          DATASTAX  | http://h/graphql/k           | table         |         | options.table: is required
          DATASTAX  | http://h/graphql/k           | token:hunter2 | x       | options.token...: is not known
          DATASTAX  | http://h/graphql/k           | token_env     | UNSET   | variable UNSET is not set
          DATASTAX  | http://h/graphql/k           | ttl           | 1d      | from 0 to 630720000
          DATASTAX  | http://h/graphql/k           | batch_size    | 501     | from 1 to 500
          DATASTAX  | http://h/graphql/k           | consistency   | QUORUM  | LOCAL_ONE, LOCAL_QUORUM, ALL
          DATASTAX  | http://h/graphql/k           | keyspace      | k       | is not known
          CASSANDRA | h:9042                       | keyspace      | k       | must start with cassandra://
          CASSANDRA | cassandra://h                | ttl           | 1       | options.keyspace: is required
          CASSANDRA | cassandra://h/a              | keyspace      | b       | differs from
          CASSANDRA | cassandra://h/k              | pass_env      |         | both a user and a password
          CASSANDRA | cassandra://h/k              | token_env     | WRONG   | not both
          CASSANDRA | cassandra://h/k              | ca_file       | pom.xml | needs tls: true
          CASSANDRA | cassandra://h/k              | secure_bundle | b.zip   | takes the place of
          CASSANDRA |                              | secure_bundle | pom.xml | cannot be read as a zip
          """)
  void aBadDefinitionIsRefusedWithItsKey(
      Protocol protocol, String url, String option, String value, String reason) {
    assertThatThrownBy(() -> FIXTURE.source(protocol, url, "t", option, value))
        .isInstanceOf(ConfigException.class)
        .hasMessageContaining(reason)
        .hasMessageNotContaining("hunter2");
  }

  @ParameterizedTest
  @EnumSource
  void whatOnlyTheServerKnowsToBeWrongIsNamedAndIsNoOutage(Protocol protocol) {
    String secret = protocol == Protocol.CASSANDRA ? "pass_env" : "token_env";
    Map.of(
            FIXTURE.source(protocol, FIXTURE.url(protocol), "absent"), "has no table",
            FIXTURE.source(protocol, FIXTURE.url(protocol) + "x", "t"), "keyspace '",
            FIXTURE.source(protocol, FIXTURE.url(protocol), "t", secret, "WRONG"), "check the")
        .forEach(
            (source, reason) ->
                assertThatThrownBy(() -> Fixture.tableOf(source))
                    .hasMessageContaining(reason)
                    .hasMessageNotContaining("hunter2")
                    .extracting(failure -> ((QueryException) failure).code())
                    .isEqualTo(Code.SOURCE_FAILED));
    assertThatThrownBy(() -> FIXTURE.table(protocol, "hits"))
        .hasMessageContaining("must be read_only: counters");
  }

  @Test
  void cqlOverTlsChecksTheAuthority() {
    String ca = Certificates.shared().ca().toString();
    assertThat(FIXTURE.table(Protocol.CASSANDRA, "t", "tls", "true", "ca_file", ca).columns())
        .hasSize(1);
    assertThatThrownBy(() -> FIXTURE.table(Protocol.CASSANDRA, "t", "tls", "true"))
        .hasMessageContaining("certification path");
  }

  @Test
  void graphqlOverTlsChecksTheAuthority() {
    String plain = "http://127.0.0.1:" + FIXTURE.server.port(Protocol.DATASTAX);
    try (FaultProxy proxy = FaultProxy.tls(plain, Certificates.shared())) {
      String url = proxy.url() + "/graphql/" + FIXTURE.keyspace;
      String ca = Certificates.shared().ca().toString();
      assertThat(
              Fixture.tableOf(FIXTURE.source(Protocol.DATASTAX, url, "t", "ca_file", ca)).columns())
          .hasSize(1);
      assertThatThrownBy(() -> Fixture.tableOf(FIXTURE.source(Protocol.DATASTAX, url, "t")))
          .hasMessageContaining("certification path");
    }
  }

  @Test
  void aWrongDatacenterIsNamed() {
    assertThatThrownBy(() -> FIXTURE.table(Protocol.CASSANDRA, "t", "datacenter", "moon"))
        .hasMessageContainingAll("moon", "datacenter1");
  }
}
