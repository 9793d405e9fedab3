package dev.tributary.source.cassandra;

import static dev.tributary.testing.Rows.row;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.tributary.source.Output;
import dev.tributary.source.Output.Blame;
import dev.tributary.source.Output.Failure;
import dev.tributary.source.OutputTable;
import dev.tributary.source.Source;
import dev.tributary.testing.CassandraServer;
import dev.tributary.testing.CassandraServer.Protocol;
import dev.tributary.testing.Eventually;
import dev.tributary.testing.FaultProxy;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.SortedMap;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.LongStream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

/** What the sources promise as outputs when rows, the server or the network fail. */
class CassandraWriteTest {
  private static final Fixture FIXTURE = new Fixture();
  private static final AtomicInteger SERIES = new AtomicInteger();

  private final String series = "s" + SERIES.incrementAndGet();

  @BeforeAll
  static void create() {
    FIXTURE.cql(
        "CREATE TABLE $kv (k text, n int, v list<int>, PRIMARY KEY (k, n)) WITH default_time_to_live = 1000");
  }

  @AfterEach
  void behave() {
    FIXTURE.server.behave(FIXTURE.keyspace, "{}");
  }

  @AfterAll
  static void close() {
    FIXTURE.close();
  }

  @ParameterizedTest
  @EnumSource
  void aRowThatCassandraRefusesIsNotRetriedAndCostsNoOther(Protocol protocol) {
    OutputTable table = FIXTURE.table(protocol, "kv");
    List<List<Object>> rows = new ArrayList<>(rows(250));
    rows.add(100, row("", 1L, null));
    SortedMap<Integer, Failure> failures = Fixture.write(table, rows);
    assertThat(failures).containsOnlyKeys(100);
    assertThat(failures.get(100).blame()).isEqualTo(Blame.ROW);
    assertThat(failures.get(100).reason())
        .contains("Key may not be empty")
        .doesNotContain("127.0.0.1");
    assertThat(table.output().counts()).isEqualTo(new Output.Counts(0, 250, 1, 0, 0, 2));
    assertStored(250);
  }

  @ParameterizedTest
  @EnumSource
  void theLastRowOfAKeyWins(Protocol protocol) {
    List<List<Object>> rows =
        LongStream.range(0, 60).mapToObj(i -> row(series, i % 3, row(60 - i))).toList();
    assertThat(Fixture.write(FIXTURE.table(protocol, "kv"), rows)).isEmpty();
    assertThat(FIXTURE.cql("SELECT v FROM $kv WHERE k = '" + series + "'"))
        .containsExactly(row(row(3)), row(row(2)), row(row(1)));
  }

  @ParameterizedTest
  @EnumSource
  void theLastRowOfAKeyWinsAcrossAReload(Protocol protocol) {
    OutputTable before = FIXTURE.table(protocol, "kv");
    OutputTable after =
        FIXTURE.table(
            protocol, "kv", "datacenter", protocol == Protocol.CASSANDRA ? "datacenter1" : null);
    var old = Fixture.start(before, Collections.nCopies(20, row(series, 0L, row(9L))));
    assertThat(Fixture.write(after, rows(1))).isEmpty();
    assertThat(old.join()).isEmpty();
    assertStored(1);
  }

  @ParameterizedTest
  @EnumSource
  void theTtlIsTheOptionsOrTheTables(Protocol protocol) {
    FIXTURE.cql(
        "CREATE TABLE IF NOT EXISTS $aging (k text PRIMARY KEY, v int) WITH default_time_to_live = 9000");
    Map<String, Integer> expected = new HashMap<>(Map.of("5000", 5000, "table", 9000, "0", 0));
    expected.put(null, 33_696_000);
    expected.forEach(
        (ttl, seconds) -> {
          Fixture.write(FIXTURE.table(protocol, "aging", "ttl", ttl), List.of(row(series, 1L)));
          Object left =
              FIXTURE
                  .cql("SELECT ttl(v) FROM $aging WHERE k = '" + series + "'")
                  .getFirst()
                  .getFirst();
          assertThat(left == null ? 0 : (Integer) left).as(ttl).isBetween(seconds - 600, seconds);
        });
  }

  @Test
  void graphqlSendsAliasesWithVariablesAndRetriesOnlyTheOneThatFailed() {
    OutputTable table = FIXTURE.table(Protocol.DATASTAX, "kv");
    FIXTURE.server.behave(
        FIXTURE.keyspace, "{\"fail\": \"slow\", \"with\": \"DEADLINE_EXCEEDED\", \"times\": 1}");
    assertThat(Fixture.write(table, List.of(row(series, 0L, null), row("slow", 1L, null))))
        .isEmpty();
    JsonNode requests = FIXTURE.server.behave(FIXTURE.keyspace, "{}");
    assertThat(requests.findValuesAsText("query"))
        .containsExactly(
            "mutation($o:MutationOptions $r0:kvInput! $r1:kvInput!){"
                + "r0:insertkv(value:$r0 options:$o){applied}"
                + "r1:insertkv(value:$r1 options:$o){applied}}",
            "mutation($o:MutationOptions $r0:kvInput!){r0:insertkv(value:$r0 options:$o){applied}}");
    assertThat(requests.at("/1/variables/r0/k").asText()).isEqualTo("slow");
    assertThat(FIXTURE.cql("SELECT n FROM $kv WHERE k = 'slow'")).containsExactly(row(1));
  }

  @ParameterizedTest
  @CsvSource({"429, , 2", "500, , 2", "503, , 2", "413, , 3", "401, SETUP, 1", "404, SETUP, 1"})
  void anHttpStatusIsRetriedOnlyIfThatCanHelp(int status, Blame blame, long batches) {
    OutputTable table = FIXTURE.table(Protocol.DATASTAX, "kv");
    FIXTURE.server.behave(FIXTURE.keyspace, "{\"statuses\": [" + status + "]}");
    assertThat(Fixture.write(table, rows(2)).values())
        .extracting(Failure::blame)
        .isEqualTo(Collections.nCopies(blame == null ? 0 : 2, blame));
    assertThat(table.output().counts().batches()).isEqualTo(batches);
    assertStored(blame == null ? 2 : 0);
  }

  @Test
  void theLargestBatchFitsTheServersParser() {
    OutputTable table = FIXTURE.table(Protocol.DATASTAX, "kv", "batch_size", "500");
    assertThat(Fixture.write(table, rows(500))).isEmpty();
    assertThat(table.output().counts().batches()).isOne();
  }

  @ParameterizedTest
  @EnumSource
  void rowsOutliveBrokenStaleAndRefusedConnections(Protocol protocol) {
    try (FaultProxy proxy = proxy(protocol)) {
      OutputTable table = through(proxy, protocol, "timeout_ms", "120000", "max_attempts", "100");
      Random random = new Random(1);
      List<Runnable> faults =
          new ArrayList<>(List.of(proxy::forgetConnections, proxy::dropConnections));
      for (FaultProxy.Break how : FaultProxy.Break.values()) {
        faults.add(() -> proxy.breakOnce(1 + random.nextInt(1500), how));
      }
      int count = 200;
      for (Runnable fault : faults) {
        fault.run();
        assertThat(Fixture.write(table, rows(++count))).isEmpty();
        assertStored(count);
        proxy.heal();
      }

      proxy.down();
      long retried = table.output().counts().retried();
      var write = Fixture.start(table, rows(++count));
      Eventually.holds(() -> table.output().counts().retried() > retried);
      proxy.up();
      assertThat(write.join()).isEmpty();
      assertStored(count);
    }
  }

  @ParameterizedTest
  @EnumSource
  void aServerThatStaysDownOrHangsFailsTheRowsAndNothingSticks(Protocol protocol) {
    try (FaultProxy proxy = proxy(protocol)) {
      OutputTable few = through(proxy, protocol, "max_attempts", "3");
      proxy.down();
      assertThat(Fixture.write(few, rows(2)).values())
          .hasSize(2)
          .allMatch(it -> it.blame() == Blame.TIME && it.reason().contains("cannot be reached"));
      proxy.up();
      Eventually.holds(() -> Fixture.write(few, rows(2)).isEmpty());

      // The table is learned with patience, and its rows go to a writer without any.
      Source source =
          source(proxy, protocol, "timeout_ms", "300", "max_in_flight", "1", "batch_size", "10");
      Output impatient = ((CassandraSource) source).writer();
      BitSet given = BitSet.valueOf(new long[] {0b111});
      List<Output.Row> rows = rows(1000).stream().map(it -> few.row(it.toArray(), given)).toList();
      Eventually.holds(() -> impatient.put(rows.subList(0, 1)).join().isEmpty());
      proxy.stall();
      assertThat(impatient.put(rows).join().values())
          .hasSize(1000)
          .allMatch(it -> it.blame() == Blame.TIME && it.reason().contains("did not answer"));
      assertThat(impatient.counts().queued()).isZero();
      proxy.heal();
      Eventually.holds(() -> impatient.put(rows.subList(0, 1)).join().isEmpty());
    }
  }

  @ParameterizedTest
  @EnumSource
  void aRotatedSecretIsUsedAndNeverShown(Protocol protocol, @TempDir Path directory)
      throws IOException {
    boolean cql = protocol == Protocol.CASSANDRA;
    String right = cql ? CassandraServer.PASSWORD : CassandraServer.TOKEN;
    Path file = Files.writeString(directory.resolve("secret"), right);
    try (FaultProxy proxy = proxy(protocol)) {
      OutputTable table =
          through(
              proxy, protocol, "pass_env", null, cql ? "pass_file" : "token_file", file.toString());
      Files.writeString(file, "hunter2");
      Eventually.holds(
          () -> {
            proxy.dropConnections();
            Failure failure = Fixture.write(table, rows(1)).get(0);
            assertThat(String.valueOf(failure)).doesNotContain("hunter2");
            return failure != null && failure.blame() == Blame.SETUP;
          });
      Files.writeString(file, right);
      Eventually.holds(() -> Fixture.write(table, rows(1)).isEmpty());
    }
  }

  @ParameterizedTest
  @EnumSource
  void aTableThatHasChangedIsNeverWrittenWrongly(Protocol protocol) {
    String name = "changing_" + protocol.type();
    FIXTURE.cql("CREATE TABLE $" + name + " (k text PRIMARY KEY, v bigint)");
    OutputTable table = FIXTURE.table(protocol, name);
    List<List<Object>> rows = List.of(row("a", 7L), row("b", 8L));
    assertThat(Fixture.write(table, rows)).isEmpty();
    for (String column : List.of("w bigint", "v double", "v timestamp", "v text", "")) {
      FIXTURE.cql("DROP TABLE $" + name);
      if (!column.isEmpty()) {
        FIXTURE.cql("CREATE TABLE $" + name + " (k text PRIMARY KEY, " + column + ")");
      }
      SortedMap<Integer, Failure> failures = Fixture.write(table, rows);
      assertThat(failures.values()).as(column).noneMatch(it -> it.blame() == Blame.TIME);
      if (!column.startsWith("v")) {
        assertThat(failures.values())
            .extracting(Failure::blame)
            .as(column)
            .containsExactly(Blame.SETUP, Blame.SETUP);
      }
      if (failures.isEmpty()) {
        assertThat(FIXTURE.cql("SELECT v FROM $" + name + " WHERE k = 'a'").getFirst().getFirst())
            .isIn(7.0, Instant.ofEpochMilli(7));
      }
    }
  }

  private List<List<Object>> rows(int count) {
    return LongStream.range(0, count).mapToObj(n -> row(series, n, row((long) count))).toList();
  }

  /** A list that was written twice must not have grown. */
  private void assertStored(int count) {
    assertThat(FIXTURE.cql("SELECT v FROM $kv WHERE k = '" + series + "'"))
        .isEqualTo(Collections.nCopies(count, row(row(count))));
  }

  private static FaultProxy proxy(Protocol protocol) {
    return FaultProxy.to("http://127.0.0.1:" + FIXTURE.server.port(protocol));
  }

  private static OutputTable through(FaultProxy proxy, Protocol protocol, String... options) {
    return Fixture.tableOf(source(proxy, protocol, options));
  }

  private static Source source(FaultProxy proxy, Protocol protocol, String... options) {
    String url = CassandraServer.url(protocol, proxy.port(), FIXTURE.keyspace);
    return FIXTURE.source(protocol, url, "kv", options);
  }
}
