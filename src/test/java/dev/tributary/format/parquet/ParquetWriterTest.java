package dev.tributary.format.parquet;

import static dev.tributary.testing.ParquetReaders.clickHouse;
import static dev.tributary.testing.ParquetReaders.duckDb;
import static dev.tributary.testing.ParquetReaders.pyarrow;
import static dev.tributary.testing.Rows.row;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.google.common.collect.Lists;
import dev.tributary.batch.Arena;
import dev.tributary.batch.Batch;
import dev.tributary.batch.Field;
import dev.tributary.batch.Memory;
import dev.tributary.batch.QueryException;
import dev.tributary.batch.Scope;
import dev.tributary.batch.Type;
import dev.tributary.format.parquet.ParquetOptions.Precision;
import dev.tributary.testing.Rows;
import java.io.IOException;
import java.io.OutputStream;
import java.math.BigDecimal;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class ParquetWriterTest {
  private static final ParquetOptions USUAL =
      new ParquetOptions(Codec.ZSTD, ParquetOptions.Precision.NANOS, 16 << 20, Set.of(), Map.of());

  private static final Type POINT =
      Type.struct(List.of(new Field("x", Type.BIGINT), new Field("y", Type.list(Type.VARCHAR))));

  private static final List<Type> TYPES =
      List.of(
          Type.NULL,
          Type.BOOLEAN,
          Type.BIGINT,
          Type.HUGEINT,
          Type.decimal(9, 2),
          Type.decimal(38, 10),
          Type.REAL,
          Type.DOUBLE,
          Type.VARCHAR,
          Type.BINARY,
          Type.DATE,
          Type.TIMESTAMP,
          Type.TIMESTAMPTZ,
          Type.INTERVAL,
          Type.MONTHS,
          Type.list(Type.list(Type.DOUBLE)),
          Type.map(Type.VARCHAR, Type.TIMESTAMP),
          Type.list(POINT),
          POINT);

  @TempDir Path directory;

  @ParameterizedTest
  @EnumSource
  void pyarrowReadsBackRandomValuesOfEveryTypeAndTheirStatistics(Codec codec) throws IOException {
    List<List<Object>> rows = random(TYPES, codec.name().hashCode(), 3_000);
    long groupBytes = codec == Codec.ZSTD ? 16 << 20 : 500_000;
    Path file =
        write(
            TYPES,
            rows,
            new ParquetOptions(codec, Precision.NANOS, groupBytes, Set.of(), Map.of()));

    List<JsonNode> read = pyarrow(file);

    assertThat(read.getFirst())
        .map(JsonNode::asText)
        .startsWith("null", "bool", "int64", "decimal128(38, 0)", "decimal128(9, 2)")
        .containsSequence("float", "double", "string", "binary", "date32[day]", "timestamp[ns]")
        .containsSequence("timestamp[ns, tz=UTC]", "int64", "int64");
    assertThat(read).hasSize(rows.size() + 1);
    ObjectMapper json = new ObjectMapper();
    for (int i = 0; i < rows.size(); i++) {
      assertThat(read.get(i + 1).toString())
          .isEqualTo(json.writeValueAsString(RandomValues.plain(rows.get(i))));
    }
  }

  @Test
  void duckDbAndClickHouseReadEveryEncodingOverManyPagesAndRowGroups() throws IOException {
    List<Type> types = List.of(Type.BIGINT, Type.TIMESTAMP, Type.VARCHAR, Type.BOOLEAN);
    List<List<Object>> rows = random(types, 7, 60_000);
    Path file =
        write(
            types,
            rows,
            new ParquetOptions(
                Codec.ZSTD, Precision.MICROS_TRUNCATED, 300_000, Set.of(), Map.of()));
    List<String> expected =
        rows.stream()
            .map(
                row ->
                    "%s|%s|%s|%s"
                        .formatted(
                            row.get(0),
                            row.get(1) instanceof Long nanos ? Math.floorDiv(nanos, 1000) : null,
                            row.get(2),
                            row.get(3)))
            .toList();

    assertThat(duckDb("SELECT c0, epoch_us(c1), c2, c3 FROM '" + file + "'")).isEqualTo(expected);
    assertThat(
            clickHouse(
                "SELECT c0, toUnixTimestamp64Micro(c1), c2, c3 FROM file('%s') ORDER BY _row_number"
                        .formatted(file)
                    + " SETTINGS format_tsv_null_representation = 'null'"))
        .isEqualTo(expected);
    assertThat(duckDb("SELECT max(row_group_id) > 1 FROM parquet_metadata('" + file + "')"))
        .containsExactly("true");
  }

  @Test
  void pagesOfNoiseThatAreStoredRawAreStillZstd() throws IOException {
    long[] noise = new Random(4).longs(200_000).toArray();
    List<List<Object>> rows = LongStream.of(noise).mapToObj(value -> row(value)).toList();
    Path file = write(List.of(Type.BIGINT), rows, USUAL);
    String all = Long.toString(LongStream.of(noise).reduce(0, (a, b) -> a ^ b));

    assertThat(duckDb("SELECT bit_xor(c0) FROM '" + file + "'")).containsExactly(all);
    assertThat(clickHouse("SELECT groupBitXor(c0) FROM file('" + file + "')")).containsExactly(all);
  }

  @Test
  void duckDbAndClickHouseSeeTheSameTypesAndExtremeValues() throws IOException {
    List<Type> types =
        List.of(
            Type.HUGEINT,
            Type.decimal(38, 10),
            Type.REAL,
            Type.DATE,
            Type.TIMESTAMP,
            Type.list(Type.BIGINT),
            Type.map(Type.VARCHAR, Type.BIGINT));
    String decimal = "-9999999999999999999999999999.9999999999";
    List<Object> values =
        row(
            new BigDecimal("18446744073709551615"),
            new BigDecimal(decimal),
            1.5,
            -1L,
            1_700_000_000_123_456_789L,
            row(Long.MIN_VALUE, null),
            row(row("k", 1L)));
    Path file =
        write(
            types,
            List.of(values),
            new ParquetOptions(
                Codec.ZSTD, Precision.NANOS, 1 << 20, Set.of("c0"), Map.of("a", "b")));
    String common = "18446744073709551615|" + decimal + "|1.5|1969-12-31|";

    assertThat(duckDb("SELECT typeof(COLUMNS(*)) FROM '" + file + "'"))
        .containsExactly(
            "UBIGINT|DECIMAL(38,10)|FLOAT|DATE|TIMESTAMP_NS|BIGINT[]|MAP(VARCHAR, BIGINT)");
    assertThat(duckDb("SELECT COLUMNS(*)::VARCHAR FROM '" + file + "'"))
        .containsExactly(
            common + "2023-11-14 22:13:20.123456789|[-9223372036854775808, NULL]|{k=1}");
    assertThat(duckDb("SELECT decode(key), decode(value) FROM parquet_kv_metadata('" + file + "')"))
        .containsExactly("a|b");
    assertThat(clickHouse("SELECT * APPLY toTypeName FROM file('" + file + "')"))
        .containsExactly(
            "Nullable(UInt64)|Nullable(Decimal(38, 10))|Nullable(Float32)|Nullable(Date32)"
                + "|Nullable(DateTime64(9, 'UTC'))|Array(Nullable(Int64))"
                + "|Map(String, Nullable(Int64))");
    assertThat(clickHouse("SELECT * FROM file('" + file + "')"))
        .containsExactly(
            common + "2023-11-14 22:13:20.123456789|[-9223372036854775808,NULL]|{'k':1}");
  }

  @Test
  void statisticsNeverHideNaNOrALongValue() throws IOException {
    String longText = "z".repeat(2000);
    Path file =
        write(
            List.of(Type.DOUBLE, Type.VARCHAR, Type.DOUBLE),
            List.of(row(1.0, "a", 0.0), row(Double.NaN, longText, 0.0)),
            USUAL);

    assertThat(duckDb("SELECT count(*) FROM '%s' WHERE c0 > 5 AND c1 > 'y'".formatted(file)))
        .containsExactly("1");
    assertThat(
            duckDb("SELECT stats_min_value, stats_max_value FROM parquet_metadata('" + file + "')"))
        .containsExactly("null|null", "null|null", "-0.0|0.0");
  }

  @Test
  void aFileWithoutRowsKeepsItsColumns() throws IOException {
    Path file = write(List.of(Type.BIGINT, Type.VARCHAR), List.of(), USUAL);

    assertThat(pyarrow(file)).map(JsonNode::toString).containsExactly("[\"int64\",\"string\"]");
    assertThat(duckDb("SELECT count(c1) FROM '" + file + "'")).containsExactly("0");
  }

  @Test
  void aValueThatWouldNotComeBackTheSameIsRefused() {
    ParquetOptions options =
        new ParquetOptions(Codec.NONE, Precision.MICROS, 1 << 20, Set.of("c0"), Map.of());
    Map.of(
            "1970-01-01T00:00:00.000001001 is finer than a microsecond",
            Map.entry(Type.TIMESTAMP, 1001L),
            "-1 is not an unsigned",
            Map.entry(Type.HUGEINT, BigDecimal.ONE.negate()),
            "more than 38 digits",
            Map.entry(Type.list(Type.HUGEINT), row(BigDecimal.TEN.pow(38))),
            "NULL key",
            Map.entry(Type.map(Type.VARCHAR, Type.BIGINT), List.of(row(null, 1L))))
        .forEach(
            (message, bad) ->
                assertThatThrownBy(
                        () -> write(List.of(bad.getKey()), List.of(row(bad.getValue())), options))
                    .isInstanceOf(QueryException.class)
                    .hasMessageContainingAll("'c0'", message));
  }

  @Test
  void twoColumnsOfOneNameAreRefused() {
    Field field = new Field("id", Type.BIGINT);

    assertThatThrownBy(() -> new ParquetWriter(List.of(field, field), USUAL))
        .hasMessageContainingAll("'id'", "alias");
  }

  private static List<List<Object>> random(List<Type> types, long seed, int count) {
    RandomValues values = new RandomValues(seed);
    List<List<Object>> columns = types.stream().map(type -> values.column(type, count)).toList();
    return IntStream.range(0, count)
        .mapToObj(i -> columns.stream().map(column -> column.get(i)).toList())
        .toList();
  }

  private Path write(List<Type> types, List<List<Object>> rows, ParquetOptions options)
      throws IOException {
    List<Field> fields =
        Stream.iterate(0, i -> i < types.size(), i -> i + 1)
            .map(i -> new Field("c" + i, types.get(i)))
            .toList();
    ParquetWriter writer = new ParquetWriter(fields, options);
    Path file = directory.resolve("rows.parquet");
    try (Memory memory = new Memory(1 << 28, 1 << 28, Runnable::run);
        Scope scope = memory.open("test");
        OutputStream out = Files.newOutputStream(file)) {
      for (List<List<Object>> some : Lists.partition(rows, 777)) {
        try (Arena arena = scope.arena();
            Batch batch = Rows.batch(types, some, arena)) {
          writer.write(batch, 0, batch.rows() / 3, out);
          writer.write(batch, batch.rows() / 3, batch.rows(), out);
        }
      }
      writer.finish(out);
    }
    assertThat(Files.size(file)).isEqualTo(writer.fileBytes());
    return file;
  }
}
