package dev.tributary.testing;

import static org.apache.arrow.flight.FlightStatusCode.INTERNAL;
import static org.apache.arrow.flight.FlightStatusCode.INVALID_ARGUMENT;
import static org.apache.arrow.flight.FlightStatusCode.UNAUTHENTICATED;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;

import com.influxdb.v3.client.InfluxDBClient;
import com.influxdb.v3.client.PointValues;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.Stream;
import org.apache.arrow.flight.FlightRuntimeException;
import org.apache.arrow.flight.FlightStatusCode;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

/** The stand-in, as InfluxData's own client sees it. */
@Timeout(120)
class InfluxServerTest {
  private final InfluxServer server = InfluxServer.shared();
  private final String database = server.createDatabase();
  private final InfluxDBClient client = connect(server.token(), database);

  @AfterEach
  void close() throws Exception {
    client.close();
    server.dropDatabase(database);
  }

  @Test
  void officialClientBindsParameters() throws Exception {
    String sql = "SELECT host, usage_user FROM cpu WHERE region = $region AND usage_user > $least";
    Map<String, Object> values = Map.of("region", "us-west", "least", 50);
    try (InfluxDBClient samples = connect(server.token(), SampleData.influxDatabase());
        Stream<Object[]> rows = samples.query(sql, values)) {
      assertThat(rows.map(Arrays::toString))
          .containsExactlyInAnyOrder("[host1, 64.1]", "[host2, 88.7]");
    }
  }

  @Test
  void officialClientTellsTagsFromFields() {
    server.write(database, "a\\ b,room=n\\,1 note=\"x \\\"y\\\"\",count=3i,on=t 7");
    try (Stream<PointValues> points = client.queryPoints("SELECT * FROM \"a b\"")) {
      PointValues point = points.findFirst().orElseThrow();
      assertThat(point.getTagNames()).containsExactly("room");
      assertThat(point.getTag("room")).isEqualTo("n,1");
      assertThat(point.getStringField("note")).isEqualTo("x \"y\"");
      assertThat(point.getIntegerField("count")).isEqualTo(3);
      assertThat(point.getBooleanField("on")).isTrue();
    }
  }

  @Test
  void laterWritesAddSortedColumnsAndOverwriteFields() {
    server.write(database, "m,k=a v=1,w=2 5");
    server.write(database, "m,k=a v=3 5\nm,k=a,b=new v=4 5");
    assertThat(rows("SELECT * FROM m ORDER BY v"))
        .containsExactly("[null, a, 5, 3.0, 2.0]", "[new, a, 5, 4.0, null]");
  }

  @Test
  void measurementsCanBeJoined() {
    server.write(database, "a,k=x v=1 1\na,k=y v=2 1\nb,k=x w=3 1");
    assertThat(rows("SELECT a.k, w FROM a LEFT JOIN b ON a.k = b.k ORDER BY 1"))
        .containsExactly("[x, 3.0]", "[y, null]");
  }

  @Test
  void refusalsHaveTheServersCodes() throws Exception {
    assertFails(() -> rows("SELECT * FROM t"), INVALID_ARGUMENT, "table 'public.iox.t' not found");
    assertFails(() -> rows("SELECT 1 / 0"), INVALID_ARGUMENT, "Divide by zero");
    server.assumeStandIn();
    try (InfluxDBClient stranger = connect("wrong", database);
        InfluxDBClient lost = connect(server.token(), "absent")) {
      assertFails(() -> rows(stranger, "SELECT 1"), UNAUTHENTICATED, "Unauthenticated");
      assertFails(() -> rows(lost, "SELECT 1"), INTERNAL, "database not found: absent");
    }
  }

  @Test
  void onlyTimeBoundsKeepAScanUnderTheFileLimit() {
    server.generate(database, "m", 433, List.of(), "n * 600000000000 AS time, n AS v");
    String limit = "file limit of 432";
    assertFails(() -> rows("SELECT v FROM m WHERE v = 1 LIMIT 1"), INTERNAL, limit);
    assertFails(() -> rows("SELECT v FROM m WHERE time <= '1970-01-04'"), INTERNAL, limit);
    assertThat(rows("SELECT count(*) FROM m WHERE time < '1970-01-04'")).containsExactly("[432]");
  }

  @Test
  void silenceIsFilledWithEmptyBatches() {
    server.delayQueries(database, Duration.ofMillis(500), Duration.ofMillis(50));
    try (Stream<VectorSchemaRoot> batches = client.queryBatches("SELECT 1")) {
      assertThat(batches.map(VectorSchemaRoot::getRowCount).toList()).startsWith(0).endsWith(1);
    }
  }

  @Test
  void failureCanFollowRows() {
    server.generate(database, "m", 50_000, List.of("k"), "n AS time, 'a' AS k, n AS v");
    server.failAfterRows(database, 1);
    AtomicLong received = new AtomicLong();
    try (Stream<VectorSchemaRoot> batches = client.queryBatches("SELECT v FROM m")) {
      assertFails(
          () -> batches.forEach(batch -> received.addAndGet(batch.getRowCount())),
          INTERNAL,
          "told to fail");
    }
    InfluxServer.Query query = server.queries(database).getFirst();
    assertThat(query.state()).isEqualTo("failed");
    assertThat(query.rows()).isPositive().isGreaterThanOrEqualTo(received.get());
  }

  @Test
  void callerLeavingCancelsTheQuery() throws InterruptedException {
    server.delayQueries(database, Duration.ofMinutes(10), Duration.ofMillis(50));
    try (Stream<VectorSchemaRoot> batches = client.queryBatches("SELECT 1")) {
      assertThat(batches.findFirst()).isPresent();
      assertThat(server.queries(database).getFirst().state()).isEqualTo("running");
    }
    while (server.queries(database).getFirst().state().equals("running")) {
      Thread.sleep(20);
    }
    assertThat(server.queries(database))
        .singleElement()
        .extracting("rpc", "sql", "state")
        .containsExactly("DoGet", "SELECT 1", "cancelled");
  }

  private InfluxDBClient connect(String token, String name) {
    return InfluxDBClient.getInstance(server.url(), token.toCharArray(), name);
  }

  private List<String> rows(String sql) {
    return rows(client, sql);
  }

  private static List<String> rows(InfluxDBClient from, String sql) {
    try (Stream<Object[]> rows = from.query(sql)) {
      return rows.map(Arrays::toString).toList();
    }
  }

  private static void assertFails(ThrowingCallable call, FlightStatusCode code, String text) {
    assertThatExceptionOfType(FlightRuntimeException.class)
        .isThrownBy(call)
        .withMessageContaining(text)
        .satisfies(failure -> assertThat(failure.status().code()).isEqualTo(code));
  }
}
