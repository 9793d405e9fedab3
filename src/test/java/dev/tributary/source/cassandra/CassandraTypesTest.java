package dev.tributary.source.cassandra;

import static dev.tributary.testing.Rows.row;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tributary.batch.QueryException;
import dev.tributary.source.Output.Blame;
import dev.tributary.source.Output.Failure;
import dev.tributary.source.OutputTable;
import dev.tributary.source.SourceColumn;
import dev.tributary.testing.CassandraServer.Protocol;
import dev.tributary.testing.Queries;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.time.Instant;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

/** Each type at its extremes, written by one protocol and read by both and by plain CQL. */
class CassandraTypesTest {
  private static final Fixture FIXTURE = new Fixture();
  private static final String NINES = "9".repeat(38);

  /** A column's type, and its least and its greatest value. */
  private static final Map<String, List<Object>> EXTREMES = new LinkedHashMap<>();

  static {
    EXTREMES.put("ascii", row("", "\0~"));
    EXTREMES.put("text", row("", "it's \"日本😀\"\n\\ $r0 }"));
    EXTREMES.put("boolean", row(false, true));
    EXTREMES.put("tinyint", row(-128L, 127L));
    EXTREMES.put("smallint", row(-32768L, 32767L));
    EXTREMES.put("int", row(-2147483648L, 2147483647L));
    EXTREMES.put("bigint", row(Long.MIN_VALUE, Long.MAX_VALUE));
    EXTREMES.put("varint", row(new BigDecimal("-" + NINES), new BigDecimal(NINES)));
    EXTREMES.put("decimal", row(new BigDecimal("-1E-10"), new BigDecimal(NINES + "E-10")));
    EXTREMES.put("float", row((double) Float.MIN_VALUE, (double) Float.MAX_VALUE));
    EXTREMES.put("double", row(Double.MIN_VALUE, -Double.MAX_VALUE));
    EXTREMES.put("timestamp", row(-9223372036854000000L, 9223372036854000000L));
    EXTREMES.put("date", row((long) Integer.MIN_VALUE, (long) Integer.MAX_VALUE));
    EXTREMES.put("time", row("00:00:00.000000000", "23:59:59.999999999"));
    EXTREMES.put("duration", row("-1y2mo", "3d4h5ns"));
    EXTREMES.put(
        "uuid",
        row("00000000-0000-0000-0000-000000000000", "ffffffff-ffff-ffff-ffff-ffffffffffff"));
    EXTREMES.put(
        "timeuuid",
        row("00000000-0000-1000-8000-000000000000", "fe86cad0-1965-11eb-84e6-ab660d2e8c9e"));
    EXTREMES.put("inet", row("0.0.0.0", "2001:db8:0:0:0:0:0:1"));
    EXTREMES.put("blob", row(new byte[0], new byte[] {0, -1, -2}));
    EXTREMES.put("list<timestamp>", row(row(1000000L), row(2000000L, 1000000L, 2000000L)));
    EXTREMES.put("set<text>", row(row(""), row("a", "b")));
    EXTREMES.put(
        "map<int, frozen<list<double>>>",
        row(row(row(1L, row())), row(row(1L, row(0.5)), row(2L, row(1.0, 2.0)))));
    EXTREMES.put("tuple<int, text>", row(row(null, "a"), row(1L, null)));
    EXTREMES.put("frozen<$place>", row(row(null, null), row("roof", row(1L, 2L))));
  }

  @BeforeAll
  static void create() {
    FIXTURE.cql("CREATE TYPE $place (\"the name\" text, floors list<int>)");
    List<String> types = List.copyOf(EXTREMES.keySet());
    String columns =
        IntStream.range(0, types.size())
            .mapToObj(i -> "c%02d %s".formatted(i, types.get(i)))
            .collect(joining(", "));
    FIXTURE.cql("CREATE TABLE $every (id int PRIMARY KEY, " + columns + ")");
  }

  @AfterAll
  static void close() {
    FIXTURE.close();
  }

  @ParameterizedTest
  @EnumSource
  void everyTypeComesBackAsItWasWritten(Protocol writer) {
    List<List<Object>> rows = new ArrayList<>();
    for (int end = 0; end < 3; end++) {
      List<Object> row = new ArrayList<>(List.of(firstId(writer) + end));
      for (List<Object> ends : EXTREMES.values()) {
        row.add(end < 2 ? ends.get(end) : null);
      }
      rows.add(row);
    }
    assertThat(Fixture.write(FIXTURE.table(writer, "every"), rows)).isEmpty();
    for (Protocol reader : Protocol.values()) {
      String sql =
          "SELECT * FROM t WHERE id IN (%d, %<d + 1, %<d + 2) ORDER BY id"
              .formatted(firstId(writer));
      assertThat(FIXTURE.queries(reader, "every").run(sql).rows())
          .as("read by %s", reader)
          .usingRecursiveComparison()
          .isEqualTo(rows);
    }
    assertThat(FIXTURE.cql("SELECT c07, c08, c11 FROM $every WHERE id = " + firstId(writer)))
        .containsExactly(
            row(
                new BigInteger("-" + NINES),
                new BigDecimal("-0.0000000001"),
                Instant.ofEpochMilli(-9223372036854L)));
  }

  private static long firstId(Protocol writer) {
    return writer == Protocol.CASSANDRA ? 10 : 20;
  }

  @ParameterizedTest
  @CsvSource({
    "c00, é, ascii",
    "c13, 25:00, time",
    "c14, soon, duration",
    "c15, 1-1-1-1-1, uuid",
    "c15, uuid(), uuid",
    "c16, 00000000-0000-4000-8000-000000000000, timeuuid",
    "c17, localhost, inet"
  })
  void aTextThatIsNoValueOfItsTypeIsRefusedHere(String column, String text, String type) {
    OutputTable table = FIXTURE.table(Protocol.CASSANDRA, "every");
    Object[] values = new Object[table.columns().size()];
    values[0] = 1L;
    values[1 + Integer.parseInt(column.substring(1))] = text;
    assertThat(table.row(values, new BitSet()))
        .isEqualTo(new Failure(Blame.ROW, "'" + column + "' does not fit the type " + type));
  }

  @ParameterizedTest
  @EnumSource
  void aStoredValueThatDoesNotFitIsAnErrorAndNeverRounded(Protocol protocol) {
    FIXTURE.cql(
        "INSERT INTO $every (id, c07, c08, c11) VALUES (1, 1%s, 0.12345678901, '9999-01-01')"
            .formatted(NINES));
    Queries queries = FIXTURE.queries(protocol, "every");
    Map.of("c07", "38 digits", "c08", "decimal_scale", "c11", "1678 to 2261")
        .forEach(
            (column, hint) ->
                assertThatThrownBy(() -> queries.run("SELECT " + column + " FROM t WHERE id = 1"))
                    .hasMessageContainingAll(column, hint));
    assertThat(
            FIXTURE
                .queries(protocol, "every", "decimal_scale", "11")
                .run("SELECT c08 FROM t WHERE id = 1")
                .value())
        .isEqualTo(new BigDecimal("0.12345678901"));
  }

  @Test
  void onlyCqlCarriesNaNAndGraphqlNeverGivesANullForIt() {
    FIXTURE.cql("CREATE TABLE $floats (id int PRIMARY KEY, f double)");
    List<List<Object>> rows = List.of(row(1L, Double.NaN), row(2L, 1.0));
    assertThat(Fixture.write(FIXTURE.table(Protocol.DATASTAX, "floats"), rows))
        .isEqualTo(Map.of(0, new Failure(Blame.ROW, "GraphQL cannot carry NaN or an infinity")));
    assertThat(FIXTURE.cql("SELECT id FROM $floats")).containsExactly(row(2));

    assertThat(Fixture.write(FIXTURE.table(Protocol.CASSANDRA, "floats"), rows)).isEmpty();
    String sql = "SELECT f FROM t WHERE id = 1";
    assertThat(FIXTURE.queries(Protocol.CASSANDRA, "floats").run(sql).value())
        .isEqualTo(Double.NaN);
    assertThatThrownBy(() -> FIXTURE.queries(Protocol.DATASTAX, "floats").run(sql))
        .isInstanceOf(QueryException.class);
  }

  @Test
  void aVectorIsAListOfItsLength() {
    try (Fixture own = new Fixture()) {
      own.cql("CREATE TABLE $vectors (id int PRIMARY KEY, v vector<float, 2>)");
      OutputTable table = own.table(Protocol.CASSANDRA, "vectors");
      assertThat(Fixture.write(table, List.of(row(1L, row(0.5, 2.0)), row(2L, row(1.0)))))
          .isEqualTo(Map.of(1, new Failure(Blame.ROW, "'v': a vector must have 2 elements")));
      assertThat(new Queries(List.of(table)).run("SELECT v FROM t").value())
          .isEqualTo(row(0.5, 2.0));
    }
  }

  @ParameterizedTest
  @EnumSource
  void namesStayNames(Protocol protocol) {
    FIXTURE.cql(
        """
        CREATE TABLE IF NOT EXISTS $"2Odd" ("select" text, "a ""b"" }" int, "x5f_" int, "温度" int,
          PRIMARY KEY ("select", "a ""b"" }"))
        """);
    OutputTable table = FIXTURE.table(protocol, "2Odd");
    assertThat(table.columns())
        .extracting(SourceColumn::name)
        .containsExactly("select", "a \"b\" }", "x5f_", "温度");
    List<Object> row = row(protocol + "' OR \"", 1L, 2L, 3L);
    assertThat(Fixture.write(table, List.of(row))).isEmpty();
    assertThat(
            new Queries(List.of(table))
                .with(Map.of("key", row.getFirst()))
                .pushed("SELECT * FROM t WHERE \"select\" = {key} ORDER BY 2 DESC")
                .rows())
        .containsExactly(row);
  }
}
