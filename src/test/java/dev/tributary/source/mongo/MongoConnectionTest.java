package dev.tributary.source.mongo;

import static dev.tributary.source.mongo.MongoFixture.PATIENCE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tributary.algebra.Plan;
import dev.tributary.batch.Batch;
import dev.tributary.batch.Memory;
import dev.tributary.batch.QueryException;
import dev.tributary.batch.Scope;
import dev.tributary.config.ConfigException;
import dev.tributary.exec.Observer;
import dev.tributary.source.Source;
import dev.tributary.source.SourceQuery;
import dev.tributary.source.SourceTable;
import dev.tributary.testing.Certificates;
import dev.tributary.testing.Eventually;
import dev.tributary.testing.FaultProxy;
import dev.tributary.testing.Queries;
import io.smallrye.mutiny.helpers.test.AssertSubscriber;
import io.smallrye.mutiny.subscription.Cancellable;
import io.vertx.core.Vertx;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.ForkJoinPool;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.bson.BsonDocument;
import org.bson.BsonString;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

@TestInstance(TestInstance.Lifecycle.PER_CLASS)
class MongoConnectionTest {
  private static final String[] DECLARED = {"schema_infer_max_records", "0", "column.v", "VARCHAR"};

  @AutoClose private final MongoFixture mongo = new MongoFixture();

  @AutoClose
  private final Memory memory = new Memory(1L << 28, 1L << 28, ForkJoinPool.commonPool());

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          http://127.0.0.1                               |                          |       | must start with mongodb://
          mongodb://me:hunter2@127.0.0.1                 |                          |       | must not hold credentials
          mongodb://127.0.0.1/?tlsInsecure=true          |                          |       | only these parameters
          mongodb://127.0.0.1/?tls=ture                  |                          |       | tls must be true or false
          mongodb://127.0.0.1/?readPreference=far        |                          |       | far
          mongodb://127.0.0.1/?authMechanism=MONGODB-AWS |                          |       | must be SCRAM-SHA-256
          mongodb://127.0.0.1/?authMechanism=MONGODB-X509|                          |       | needs cert_file
          mongodb+srv://127.0.0.1:1                      |                          |       | neither a port
          mongodb://127.0.0.1                            | colection                | a     | is not known
          mongodb://127.0.0.1                            | collection               |       | collection: needs a name
          mongodb://127.0.0.1                            | database                 | a.b   | not a name that MongoDB allows
          mongodb://127.0.0.1                            | pass_env                 |       | both a user and a password
          mongodb://127.0.0.1                            | ca_file                  | a.pem | needs tls=true
          mongodb://127.0.0.1                            | column.a                 | INT9  | must be one of BOOLEAN
          mongodb://127.0.0.1                            | column.a..b              | ANY   | is not a path
          mongodb://127.0.0.1                            | schema_infer_max_records | 0     | no column is declared
          """)
  void aBadDefinitionIsRefusedAtLoad(String url, String option, String value, String message) {
    assertThatThrownBy(() -> mongo.source(url, "c", option, value))
        .isInstanceOf(ConfigException.class)
        .hasMessageContaining(message)
        .hasMessageNotContaining("hunter2");
  }

  @Test
  void aWrongOrMissingLoginIsNamedAndNeverShown() {
    String name = mongo.collection("{v: 1}");
    assertThatThrownBy(() -> mongo.table(name, "pass_env", "WRONG"))
        .hasMessageEndingWith("refused the login")
        .hasNoCause();
    Source anonymous = mongo.source(mongo.server.url(), name, "user_env", null, "pass_env", null);
    assertThatThrownBy(() -> anonymous.probe().await().atMost(PATIENCE))
        .hasMessageContaining("needs a login to read");
  }

  @Test
  void theRightToFindInOneCollectionIsEnough() {
    String name = mongo.collection("{v: 'a'}", "{v: 'b'}");
    mongo.run(
        "{createRole: 'one', roles: [], privileges: [{resource: {db: '%s', collection: '%s'}, actions: ['find']}]}",
        mongo.database, name);
    mongo.run(
        "{createUser: '%s', pwd: 'hunter2', roles: ['one'], mechanisms: ['SCRAM-SHA-1']}",
        mongo.database);
    Source source =
        mongo.source(
            mongo.server.url() + "/" + mongo.database,
            name,
            "database",
            null,
            "user_env",
            "NARROW",
            "pass_env",
            "WRONG");
    source.probe().await().atMost(PATIENCE);
    Queries table = new Queries(List.of(MongoFixture.read(source)));
    assertThat(table.same("SELECT v FROM t WHERE v = 'b'").value()).isEqualTo("b");
  }

  @Test
  void aServerThatRefusesIsUnavailableWithTheReason() {
    try (FaultProxy proxy = FaultProxy.to("http://127.0.0.1:" + mongo.server.port());
        MongoFixture brief = new MongoFixture(mongo.server, Vertx.vertx(), Duration.ofSeconds(1))) {
      proxy.down();
      Source source = brief.source("mongodb://127.0.0.1:" + proxy.port(), "c");
      assertThat(MongoFixture.problem(source).code())
          .isEqualTo(QueryException.Code.SOURCE_UNAVAILABLE);
      Eventually.holds(
          () ->
              MongoFixture.problem(source)
                  .getMessage()
                  .matches("(?i).*cannot be read: (the )?connection .*"));
    }
  }

  @Test
  void aReadFollowsDemandAndItsCursorEndsWithIt() {
    BsonString text = new BsonString("x".repeat(1 << 20));
    mongo.server.insert(
        mongo.database,
        "wide",
        Stream.generate(() -> new BsonDocument("v", text)).limit(40).toList());
    SourceTable table = MongoFixture.read(mongo.source(mongo.server.url(), "wide", DECLARED));
    SourceQuery scan = (SourceQuery) table.connector().offer(new Plan.Scan(table, List.of(0)));
    try (Scope scope = memory.open("demand")) {
      AtomicLong received = new AtomicLong();
      AssertSubscriber<Batch> reader =
          scan.read(scope, received::addAndGet)
              .subscribe()
              .withSubscriber(AssertSubscriber.create(1));
      reader.awaitItems(1, PATIENCE);
      assertThat(mongo.server.isReading(mongo.database)).isTrue();
      assertThat(received.get()).isBetween(1L << 20, 6L << 20);
      reader.cancel();
      Eventually.holds(() -> !mongo.server.isReading(mongo.database));
    }
    assertThat(new Queries(List.of(table)).run("SELECT sum(length(v)) FROM t").value())
        .hasToString("" + (40 << 20));
  }

  /** The fixture's pool has two connections, so two of the reads wait for one. */
  @Test
  void cancellingStopsReadsThatHaveGivenNothingYet() {
    String name =
        mongo.collection(
            IntStream.range(0, 20_000).mapToObj(i -> "{_id: " + i + "}").toArray(String[]::new));
    mongo.run(
        "{create: 'slow', viewOn: '%s', pipeline: [{$match: {$expr: {$in: [-1, {$range: ['$_id', 1000000]}]}}}]}",
        name);
    Queries table = mongo.table("slow", DECLARED);
    try (Scope scope = memory.open("slow")) {
      List<Cancellable> reads =
          Stream.of("v", "count(*)", "v", "v")
              .map(select -> table.bind("SELECT " + select + " FROM t", true))
              .map(query -> query.run(scope, Observer.NONE).subscribe().with(Batch::close))
              .toList();
      Eventually.holds(() -> mongo.server.operations(mongo.database) == 2);
      reads.forEach(Cancellable::cancel);
      Eventually.holds(() -> !mongo.server.isReading(mongo.database));
    }
    assertThat(mongo.table(name).run("SELECT count(*) FROM t").value()).isEqualTo(20_000L);
  }

  @Test
  void aCertificateForAnotherHostOrFromAnotherAuthorityIsRefused() {
    Certificates other = Certificates.create("dns:other.test");
    try (FaultProxy proxy = FaultProxy.tls("http://127.0.0.1:" + mongo.server.port(), other);
        MongoFixture brief = new MongoFixture(mongo.server, Vertx.vertx(), Duration.ofSeconds(1))) {
      String url = "mongodb://127.0.0.1:" + proxy.port() + "/?tls=true";
      refuses(
          brief.source(url, "c", "ca_file", other.ca().toString()), "subject alternative names");
      refuses(brief.source(url, "c"), "certification path");
    }
  }

  /** The first handshake may outlast the short timeout. */
  private static void refuses(Source source, String reason) {
    Eventually.holds(() -> MongoFixture.problem(source).getMessage().contains(reason));
  }
}
