package dev.tributary.source.cassandra;

import static dev.tributary.testing.Rows.row;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.common.collect.Lists;
import dev.tributary.batch.Field;
import dev.tributary.batch.Type;
import dev.tributary.source.OutputTable;
import dev.tributary.source.SourceColumn;
import dev.tributary.testing.CassandraServer.Protocol;
import dev.tributary.testing.Eventually;
import dev.tributary.testing.MemoryTable;
import dev.tributary.testing.Queries;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.function.Supplier;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class CassandraReadTest {
  private static final Fixture FIXTURE = new Fixture();
  private static final String SERIES = "host = 'a' AND sensor = 's' AND metric = 'm0'";

  @BeforeAll
  static void fill() {
    FIXTURE.server.createReadings(FIXTURE.keyspace, "reading");
    List<List<Object>> rows = new ArrayList<>();
    for (int i = 0; i < 120; i++) {
      rows.add(row(i % 2 == 0 ? "a" : "b", "s", "m" + i % 3, Instant.ofEpochMilli(i), (double) i));
    }
    FIXTURE.server.executeAll(
        "INSERT INTO %s.reading (host, sensor, metric, timestamp, value) VALUES (?, ?, ?, ?, ?)"
            .formatted(FIXTURE.keyspace),
        rows);
    FIXTURE.cql(
        """
        CREATE TABLE $keyed (p text, n tinyint, at timestamp, s text, shared int STATIC, v int,
          PRIMARY KEY (p, n, at, s)) WITH CLUSTERING ORDER BY (n DESC, at ASC, s DESC)
        """);
    rows.clear();
    for (List<Object> key :
        Lists.<Object>cartesianProduct(
            List.of("a", "b"),
            List.of((byte) -128, (byte) 0, (byte) 127),
            LongStream.of(-1, 0, 1).mapToObj(Instant::ofEpochMilli).toList(),
            List.of("", "ｚ", "😀"))) {
      rows.add(Stream.concat(key.stream(), Stream.of(rows.size())).toList());
    }
    FIXTURE.server.executeAll(
        "INSERT INTO %s.keyed (p, n, at, s, v) VALUES (?, ?, ?, ?, ?)".formatted(FIXTURE.keyspace),
        rows);
    FIXTURE.cql("INSERT INTO $keyed (p, shared) VALUES ('only static', 1)");
  }

  @AfterAll
  static void close() {
    FIXTURE.close();
  }

  @ParameterizedTest
  @EnumSource
  void theKeyAndItsPartitionAreLearned(Protocol protocol) {
    FIXTURE.cql("CREATE TABLE IF NOT EXISTS $pair (b uuid, a blob, v int, PRIMARY KEY ((b, a)))");
    FIXTURE.cql("CREATE INDEX IF NOT EXISTS ON $reading (host)");
    Map.of(
            "reading",
            List.of(
                "text partition", "text partition", "text partition", "timestamp key", "double"),
            "keyed",
            List.of("text partition", "tinyint key", "timestamp key", "text key", "int", "int"),
            "pair",
            List.of("uuid partition", "blob partition", "int"))
        .forEach(
            (table, types) ->
                assertThat(FIXTURE.table(protocol, table).columns())
                    .extracting(SourceColumn::nativeType)
                    .isEqualTo(types));
  }

  @ParameterizedTest
  @EnumSource
  void aSeriesItsRangeOrderAndLimitArePushed(Protocol protocol) {
    Queries.Result result =
        FIXTURE
            .queries(protocol, "reading")
            .pushed(
                "SELECT value FROM t WHERE "
                    + SERIES
                    + " AND timestamp >= '1970-01-01T00:00:00.0061Z'"
                    + " AND timestamp < '1970-01-01T00:00:00.060Z' ORDER BY timestamp LIMIT 3");
    assertThat(result.column(0)).containsExactly(12.0, 18.0, 24.0);
    assertThat(
            result
                .statement()
                .replace(FIXTURE.keyspace, "k")
                .replace(protocol == Protocol.CASSANDRA ? "\"" : "'", ""))
        .isEqualTo(
            protocol == Protocol.CASSANDRA
                ? "SELECT value FROM k.reading WHERE host = 'a' AND sensor = 's' AND metric = 'm0'"
                    + " AND timestamp > '1970-01-01T00:00:00.006Z'"
                    + " AND timestamp < '1970-01-01T00:00:00.060Z' ORDER BY timestamp ASC LIMIT 3"
                : """
                reading(filter:$filter orderBy:[timestamp_ASC] options:$options){values{value} \
                pageState} with {"filter":{"host":{"eq":"a"},"sensor":{"eq":"s"},\
                "metric":{"eq":"m0"},"timestamp":{"gt":6,"lt":60}},\
                "options":{"consistency":"LOCAL_QUORUM","limit":3}}\
                """);
  }

  @ParameterizedTest
  @EnumSource
  void listsOfPartitionsArePushedAndTheRestRunsHere(Protocol protocol) {
    Queries queries = FIXTURE.queries(protocol, "reading");
    Queries.Result listed =
        queries.notPushed(
            "SELECT count(*) FROM t WHERE value >= 60 AND host IN ('a', 'b', 'c')"
                + " AND sensor = 's' AND (metric = 'm0' OR metric = 'm1')");
    assertThat(listed.value()).isEqualTo(40L);
    assertThat(listed.statement()).contains("sensor").endsWith("and the same for 5 more keys");

    Queries.Result partial = queries.same("SELECT count(*) FROM t WHERE host = 'a'");
    assertThat(partial.value()).isEqualTo(60L);
    assertThat(partial.statement()).doesNotContain("WHERE", "filter");
  }

  @ParameterizedTest
  @EnumSource
  void aJoinsKeysFindItsPartitions(Protocol protocol) {
    MemoryTable wanted =
        new MemoryTable(
            List.of("wanted"),
            Stream.of("h", "s", "m").map(name -> new Field(name, Type.VARCHAR)).toList(),
            List.of(row("a", "s", "m0"), row("a", "s", "m2")),
            10);
    Queries queries = new Queries(List.of(FIXTURE.table(protocol, "reading"), wanted));
    String sql = "SELECT count(*) FROM t JOIN wanted ON host = h AND sensor = s AND metric = m";
    assertThat(queries.same(sql).value()).isEqualTo(40L);
    assertThat(queries.analysed(sql)).contains("and the same for 1 more keys");
  }

  @ParameterizedTest
  @EnumSource
  void everyPageIsFollowedAndALimitCountsAcrossPartitions(Protocol protocol) {
    Queries queries = FIXTURE.queries(protocol, "reading", "page_size", "7");
    assertThat(queries.run("SELECT count(*), sum(value) FROM t").rows())
        .containsExactly(row(120L, 7140.0));
    Queries.Result some =
        queries.run(
            "SELECT value FROM t WHERE host IN ('a', 'b') AND sensor = 's' AND metric = 'm0'"
                + " LIMIT 30 OFFSET 5");
    assertThat(some.whole()).isTrue();
    assertThat(some.column(0)).hasSize(30).doesNotHaveDuplicates();
  }

  @ParameterizedTest
  @EnumSource
  void randomConditionsOnTheKeyGiveTheRowsOfAScan(Protocol protocol) {
    Map<String, List<String>> constants = new LinkedHashMap<>();
    constants.put("p", List.of("'a'", "'a'", "'b'", "'only static'", "''", "'c'"));
    constants.put("n", List.of("-128", "0", "0", "127", "128", "-129", "0.5"));
    constants.put(
        "\"at\"",
        Stream.of("1969-12-31 23:59:59.9995", "1970-01-01", "1970-01-01 00:00:00.0001")
            .map(time -> "TIMESTAMP '" + time + "'")
            .toList());
    constants.put("s", List.of("''", "'ｚ'", "'😀'", "'a'"));
    constants.put("v", List.of("3", "40"));
    Queries queries = FIXTURE.queries(protocol, "keyed", "page_size", "30");
    Random random = new Random(protocol.name().hashCode());
    int found = 0;
    for (int i = 0; i < 120; i++) {
      List<String> conditions = new ArrayList<>(List.of("TRUE"));
      constants.forEach(
          (column, values) -> {
            Supplier<String> value = () -> values.get(random.nextInt(values.size()));
            for (int n = 0;
                n < 2 && random.nextInt(100) < 90 - 15 * conditions.size() - 40 * n;
                n++) {
              int form = random.nextInt(column.equals("p") ? 5 : 10);
              conditions.add(
                  form < 2
                      ? "%s IN (%s, %s, NULL)".formatted(column, value.get(), value.get())
                      : column
                          + List.of("=", "=", ">", "=", ">=", "<", "<=", "<>").get(form - 2)
                          + " "
                          + value.get());
            }
          });
      Collections.shuffle(conditions, random);
      String where = " FROM t WHERE " + String.join(" AND ", conditions);
      String sql =
          i % 3 == 0
              ? "SELECT n" + where + " ORDER BY n " + (i % 2 == 0 ? "DESC" : "") + " LIMIT 11"
              : (i % 3 == 1 ? "SELECT v, p, v" : "SELECT 1") + where;
      Queries.Result result = queries.same(sql);
      found +=
          !result.rows().isEmpty() && result.sent().toString().matches(".*(WHERE|filter).*")
              ? 1
              : 0;
    }
    assertThat(found).isGreaterThan(20);
  }

  @Test
  void aTokenThatMayOnlyWriteStillLearnsTheTable() {
    FIXTURE.server.behave(
        FIXTURE.keyspace, "{\"fail\": \"SELECT\", \"with\": \"PERMISSION_DENIED\"}");
    OutputTable table = FIXTURE.table(Protocol.DATASTAX, "reading");
    assertThat(table.key()).containsExactly(0, 1, 2, 3);

    FIXTURE.server.behave(FIXTURE.keyspace, "{\"fail\": \"SELECT\", \"with\": \"UNAVAILABLE\"}");
    assertThatThrownBy(() -> FIXTURE.table(Protocol.DATASTAX, "reading"))
        .hasMessageContaining("UNAVAILABLE");
    assertThatThrownBy(() -> new Queries(List.of(table)).run("SELECT value FROM t"))
        .hasMessageContaining("UNAVAILABLE");

    FIXTURE.server.behave(FIXTURE.keyspace, "{}");
    assertThat(new Queries(List.of(table)).same("SELECT count(*) FROM t WHERE " + SERIES).value())
        .isEqualTo(20L);
  }

  @Test
  void aViewIsReadLikeATable() {
    FIXTURE.cql("CREATE TABLE $base (id int PRIMARY KEY, v text)");
    FIXTURE.cql("INSERT INTO $base (id, v) VALUES (1, 'x')");
    FIXTURE.cql(
        "CREATE MATERIALIZED VIEW $by_v AS SELECT * FROM $base"
            + " WHERE id IS NOT NULL AND v IS NOT NULL PRIMARY KEY (v, id)");
    FIXTURE.cql("INSERT INTO $base (id, v) VALUES (2, 'y')");
    Queries queries = FIXTURE.queries(Protocol.CASSANDRA, "by_v");
    Eventually.holds(
        () -> queries.run("SELECT id FROM t WHERE v = 'y'").rows().equals(List.of(row(2L))));
  }
}
