package dev.tributary.source.influxdb;

import static dev.tributary.source.influxdb.InfluxFixture.definition;
import static dev.tributary.source.influxdb.InfluxFixture.table;
import static dev.tributary.testing.Rows.row;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowableOfType;
import static org.assertj.core.api.Assertions.tuple;

import dev.tributary.batch.Batch;
import dev.tributary.batch.Memory;
import dev.tributary.batch.QueryException;
import dev.tributary.batch.QueryException.Code;
import dev.tributary.batch.Scope;
import dev.tributary.batch.Type;
import dev.tributary.exec.Observer;
import dev.tributary.plan.BoundQuery;
import dev.tributary.source.Source;
import dev.tributary.source.SourceColumn;
import dev.tributary.source.SourceTable;
import dev.tributary.testing.Certificates;
import dev.tributary.testing.Eventually;
import dev.tributary.testing.FaultProxy;
import dev.tributary.testing.Queries;
import io.smallrye.mutiny.helpers.test.AssertSubscriber;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ForkJoinPool;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class InfluxSourceTest {
  private static final int MANY = 1_000_000;

  private final InfluxFixture influx = new InfluxFixture();
  private final String url = influx.server.url();

  @BeforeEach
  void write() {
    influx.write("m,host=a f=1.5,n=2i,u=3u,ok=true,s=\"x\" 1");
  }

  @AfterEach
  void drop() {
    influx.close();
  }

  static void assertFails(Runnable work, Code code, String... parts) {
    QueryException failure = catchThrowableOfType(QueryException.class, work::run);
    assertThat(failure).hasMessageContainingAll(parts);
    assertThat(failure.code()).as(failure.getMessage()).isEqualTo(code);
  }

  private static boolean answers(Source source) {
    return source
        .probe()
        .replaceWith(true)
        .onFailure()
        .recoverWithItem(false)
        .await()
        .indefinitely();
  }

  private Queries many(String at) {
    influx.server.generate(
        influx.database, "many", MANY, List.of(), "n, to_timestamp_nanos(n) AS time");
    return new Queries(List.of(table(influx.source("many", at, "table", "many"))));
  }

  @Test
  void theSchemaComesWithoutReadingAnyRow() {
    assertThat(influx.measurement("m").columns())
        .extracting(
            SourceColumn::name, SourceColumn::type, SourceColumn::arrowType, SourceColumn::nullable)
        .containsExactly(
            tuple("f", Type.DOUBLE, "Float64", true),
            tuple("host", Type.VARCHAR, "Utf8", true),
            tuple("n", Type.BIGINT, "Int64", true),
            tuple("ok", Type.BOOLEAN, "Boolean", true),
            tuple("s", Type.VARCHAR, "Utf8", true),
            tuple("time", Type.TIMESTAMP, "Timestamp(Nanosecond, None)", false),
            tuple("u", Type.HUGEINT, "UInt64", true));
    assertThat(influx.reads()).isEmpty();
  }

  @Test
  void aQueryIsOneCallWithTheSourcesHeaders() {
    Queries queries =
        new Queries(
            List.of(
                table(influx.source("m", url, "table", "m", "flight.sql.header.x-team", "red"))));
    int before = influx.server.queries(influx.database).size();
    String sent = queries.run("SELECT n FROM m WHERE host = 'a'").statement();
    assertThat(influx.server.queries(influx.database).stream().skip(before))
        .extracting(call -> call.rpc(), call -> call.sql(), call -> call.headers().get("x-team"))
        .containsExactly(tuple("DoGet", sent, "red"));
  }

  @Test
  void connectorsAreEqualOnlyForOneDatabaseAndIdentity() {
    SourceTable plain = influx.measurement("m");
    assertThat(table(influx.source("q", url + "/", "query", "SELECT 1")).connector())
        .isEqualTo(plain.connector());
    assertThat(
            table(
                    influx.source(
                        "m", url, "table", "m", "flight.sql.password", influx.server.token()))
                .connector())
        .isNotEqualTo(plain.connector());
    assertThat(plain.toString()).doesNotContain(influx.server.token());
  }

  @Test
  void aColumnThatIsAddedLaterShiftsNothing() {
    Queries before = influx.measurements("m");
    Queries star = influx.query("SELECT * FROM m");
    influx.write("m,a=new,host=b b=0i,f=2.5 2");
    assertThat(before.run("SELECT * FROM m WHERE host = 'b'").rows())
        .containsExactly(row(2.5, "b", null, null, null, 2L, null));
    assertThat(star.run("SELECT * FROM q").column(0)).containsExactlyInAnyOrder(1.5, 2.5);
    assertThat(influx.measurement("m").columns()).hasSize(9);
  }

  @Test
  void aTableThatWasMadeAgainIsASchemaChange() {
    influx.server.assumeStandIn();
    Queries queries = influx.measurements("m");
    influx.server.dropDatabase(influx.database);
    assertFails(() -> queries.run("SELECT n FROM m"), Code.SOURCE_FAILED, "database not found");
    influx.write("m n=\"text\" 1");
    assertFails(() -> queries.run("SELECT n FROM m"), Code.SCHEMA_CHANGED, "'n'", "Utf8");
    assertFails(() -> queries.run("SELECT f FROM m"), Code.SCHEMA_CHANGED, "No field named");
  }

  @Test
  void whatTheServerLacksIsNamed() {
    assertFails(
        () -> influx.measurement("absent"), Code.SOURCE_FAILED, "Source 'absent'", "not found");
    assertFails(() -> influx.query("SELECT 100%+é FROM m"), Code.SOURCE_FAILED, "Source 'q'", "é");
  }

  @Test
  void framesThatSpanManyTlsRecordsArriveWhole() {
    Certificates certificates = Certificates.shared();
    many(url);
    try (FaultProxy tls = FaultProxy.tls(url, certificates)) {
      Source source =
          influx.source(
              "many", tls.url(), "table", "many", "ca_file", certificates.ca().toString());
      var rows = new Queries(List.of(table(source))).run("SELECT n FROM many").rows();
      assertThat(rows.stream().mapToLong(row -> (Long) row.getFirst()).sorted().toArray())
          .isEqualTo(LongStream.range(0, MANY).toArray());
    }
  }

  @Test
  void tlsChecksTheAuthorityAndTheHostNameAndPresentsACertificate() {
    Certificates good = Certificates.shared();
    Certificates misnamed = Certificates.create("dns:other.test");
    String ca = good.ca().toString();
    try (FaultProxy tls = FaultProxy.tls(url, good);
        FaultProxy mutual = FaultProxy.mutualTls(url, good);
        FaultProxy other = FaultProxy.tls(url, misnamed)) {
      assertThat(answers(influx.source("m", tls.url(), "table", "m", "ca_file", ca))).isTrue();
      assertFails(
          () -> table(influx.source("m", tls.url(), "table", "m")),
          Code.SOURCE_UNAVAILABLE,
          "certification path");
      assertFails(
          () ->
              table(
                  influx.source(
                      "m", other.url(), "table", "m", "ca_file", misnamed.ca().toString())),
          Code.SOURCE_UNAVAILABLE,
          "No subject alternative names");
      assertThat(answers(influx.source("m", mutual.url(), "table", "m", "ca_file", ca))).isFalse();
      Source identified =
          influx.source(
              "m",
              mutual.url(),
              "table",
              "m",
              "ca_file",
              ca,
              "cert_file",
              good.clientCertificate().toString(),
              "key_file",
              good.clientKey().toString());
      assertThat(new Queries(List.of(table(identified))).run("SELECT n FROM m").value())
          .isEqualTo(2L);
    }
  }

  @Test
  void emptyBatchesDoNotEndTheStream() {
    influx.server.delayQueries(influx.database, Duration.ofMillis(300), Duration.ofMillis(30));
    assertThat(influx.measurements("m").run("SELECT n FROM m").value()).isEqualTo(2L);
  }

  @Test
  void aStreamThatFailsOrBreaksNeverCompletes() {
    try (FaultProxy proxy = FaultProxy.to(url)) {
      Queries queries = many(proxy.url());
      proxy.cutAfter(300_000);
      assertFails(() -> queries.run("SELECT n FROM many"), Code.SOURCE_FAILED, "broke off");
      proxy.heal();
      influx.server.failAfterRows(influx.database, 20_000);
      assertFails(() -> queries.run("SELECT n FROM many"), Code.SOURCE_FAILED, "told to fail");
      influx.server.failAfterRows(influx.database, 1);
      assertFails(
          () -> queries.run("SELECT count(*) FROM many"), Code.SOURCE_FAILED, "told to fail");
    }
  }

  @Test
  void theFirstCallAfterAnOutageSucceeds() {
    try (FaultProxy proxy = FaultProxy.to(url)) {
      Source source = influx.source("m", proxy.url(), "table", "m");
      Queries queries = new Queries(List.of(table(source)));
      proxy.down();
      assertFails(() -> queries.run("SELECT n FROM m"), Code.SOURCE_UNAVAILABLE, proxy.url());
      assertThat(answers(source)).isFalse();
      proxy.up();
      assertThat(queries.run("SELECT n FROM m").value()).isEqualTo(2L);
      source.close();
      Eventually.holds(() -> proxy.openConnections() == 0);
    }
  }

  @Test
  void aSilentConnectionFailsTheProbeAndIsDropped() {
    try (FaultProxy proxy = FaultProxy.to(url);
        Source source =
            InfluxFixture.type(Map.of(), Duration.ofMillis(500))
                .create(definition("m", proxy.url(), influx.options("table", "m")))) {
      Eventually.holds(() -> answers(source));
      proxy.stall();
      assertFails(() -> table(source), Code.SOURCE_UNAVAILABLE, "no answer in 500 ms");
      Eventually.holds(() -> proxy.openConnections() == 0);
      proxy.heal();
      Eventually.holds(() -> answers(source));
    }
  }

  @Test
  void stalledStreamsHoldTheServerBackBlockNoOtherAndStopWhenCancelled() {
    try (FaultProxy proxy = FaultProxy.to(url);
        Memory memory = new Memory(1L << 30, 1L << 30, ForkJoinPool.commonPool())) {
      Queries queries = many(proxy.url());
      BoundQuery all = queries.bind("SELECT * FROM many", true);
      Scope scope = memory.open("stalled");
      List<AssertSubscriber<Batch>> stalled =
          Stream.generate(
                  () ->
                      all.run(scope, Observer.NONE)
                          .subscribe()
                          .withSubscriber(AssertSubscriber.create(1)))
              .limit(8)
              .toList();
      Eventually.holds(
          () -> stalled.stream().allMatch(subscriber -> subscriber.getItems().size() == 1));

      assertThat(queries.run("SELECT n FROM many").rows()).hasSize(MANY);
      assertThat(proxy.connections()).isEqualTo(1);
      assertThat(influx.reads().subList(0, 8))
          .allMatch(read -> read.state().equals("running") && read.rows() < MANY / 4);

      stalled.forEach(AssertSubscriber::cancel);
      Eventually.holds(
          () ->
              influx.reads().stream().filter(read -> read.state().equals("cancelled")).count()
                  == 8);
      scope.close();
      Eventually.holds(() -> memory.allocatedBytes() == 0);
    }
  }

  @Test
  void aQueryThatHasSentNothingYetIsStoppedToo() {
    influx.server.delayQueries(influx.database, Duration.ofMinutes(5), Duration.ofMinutes(5));
    try (Memory memory = new Memory(1 << 20, 1 << 20, ForkJoinPool.commonPool());
        Scope scope = memory.open("waiting")) {
      var running =
          influx
              .measurements("m")
              .bind("SELECT n FROM m", true)
              .run(scope, Observer.NONE)
              .subscribe()
              .with(Batch::close);
      Eventually.holds(() -> influx.reads().size() == 1);
      running.cancel();
      Eventually.holds(() -> influx.reads().getFirst().state().equals("cancelled"));
    }
  }
}
