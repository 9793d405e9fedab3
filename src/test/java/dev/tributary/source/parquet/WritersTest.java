package dev.tributary.source.parquet;

import static dev.tributary.testing.FileSources.columns;
import static dev.tributary.testing.Rows.row;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.tributary.batch.Field;
import dev.tributary.batch.Type;
import dev.tributary.format.parquet.Codec;
import dev.tributary.format.parquet.RandomValues;
import dev.tributary.source.SourceTable;
import dev.tributary.testing.ClickHouseServer;
import dev.tributary.testing.Command;
import dev.tributary.testing.FileSources;
import dev.tributary.testing.Queries;
import java.io.IOException;
import java.math.BigDecimal;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.util.HexFormat;
import java.util.List;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Files from other people's writers read as pyarrow reads them. */
class WritersTest {
  @TempDir Path directory;
  @AutoClose final FileSources sources = new FileSources();

  static String python(String script, Object... arguments) {
    String python =
        Command.of("bash", "-c", "source scripts/lib.sh && find_backend_python").output().strip();
    return Command.of(python, "-B", "src/test/resources/parquet/" + script)
        .with(arguments)
        .output();
  }

  static List<Path> files(Path directory) throws IOException {
    try (Stream<Path> files = Files.list(directory)) {
      return files.sorted().toList();
    }
  }

  /** A value as {@code parquet/rows.py} prints it. */
  private static Object plain(Object value) {
    return switch (value) {
      case Double real -> HexFormat.of().toHexDigits(Double.doubleToLongBits(real));
      case BigDecimal decimal -> decimal.toPlainString();
      case byte[] bytes -> HexFormat.of().formatHex(bytes);
      case List<?> list -> list.stream().map(WritersTest::plain).toList();
      case null, default -> value;
    };
  }

  private static List<?> expected(Path file) throws IOException {
    return new ObjectMapper()
        .enable(DeserializationFeature.USE_LONG_FOR_INTS)
        .readValue(python("rows.py", file), List.class);
  }

  private void assertRows(Path file, List<?> expected, FileSources from) {
    List<List<Object>> rows = from.rows(from.parquet(file));
    assertThat(rows.size()).as("%s", file).isEqualTo(expected.size()).isPositive();
    for (int i = 0; i < rows.size(); i++) {
      if (!plain(rows.get(i)).equals(expected.get(i))) {
        assertThat(plain(rows.get(i))).as("row %d of %s", i, file).isEqualTo(expected.get(i));
      }
    }
  }

  /** A value of each flat column is found, and so is what lies on either side of it. */
  private void assertStatisticsLoseNoRow(Path file) {
    SourceTable table = sources.parquet(file);
    for (Field field : table.fields()) {
      if (!field.type().isNested() && !field.type().equals(Type.NULL)) {
        for (String test : List.of("= (SELECT max(%1$s) FROM t)", "<= (SELECT min(%1$s) FROM t)")) {
          String sql =
              ("SELECT count(*) FROM t WHERE %1$s " + test).formatted('"' + field.name() + '"');
          assertThat((Long) new Queries(List.of(table)).same(sql).value()).as(sql).isPositive();
        }
      }
    }
  }

  /** With little memory, so that wide columns follow the narrow ones in several batches. */
  private static void assertDroppingRowsEarlyChangesNone(Path file) {
    try (FileSources tight = new FileSources(6 << 20)) {
      SourceTable table = tight.parquet(file);
      for (String condition :
          List.of(
              "required % 701 = 700",
              "required % 5 > 0 AND i8 >= 0",
              "text LIKE '%5' AND flag",
              "text IS NULL AND f64 > 0",
              "coalesce(u8, 0) IN (0, 255) AND required > 1500",
              // The division fails on values in rows that the condition before it drops.
              "i16 + required <> required AND 100 / i16 > 0")) {
        String sql = "SELECT * FROM t WHERE " + condition;
        List<List<Object>> all = new Queries(List.of(table)).run(sql, false).rows();
        assertThat(plain(tight.read(sql, table).rows()).equals(plain(all)) && !all.isEmpty())
            .as("%s in %s", condition, file)
            .isTrue();
      }
    }
  }

  @Test
  void pyarrowsEncodingsPageVersionsAndCodecsAllGiveTheSameRows() throws IOException {
    python("write.py", directory, 2500);
    Path small = directory.resolve("dictionary-v1-small.parquet");
    List<?> expected = expected(small);

    assertThat(files(directory)).hasSize(35);
    for (Path file : files(directory)) {
      assertRows(file, expected, sources);
    }
    // With so little memory, batches end within pages and windows slide.
    try (FileSources tight = new FileSources(6 << 20)) {
      for (String name :
          List.of("delta-v2-whole", "fallback-v1-small", "plain-v1-whole", "split-v2-small")) {
        assertRows(directory.resolve(name + ".parquet"), expected, tight);
      }
    }
    assertThat(columns(sources.parquet(small)))
        .contains(
            "u32 BIGINT",
            "u64 HUGEINT",
            "f32 REAL",
            "d4 DECIMAL(4, 1)",
            "d50 DECIMAL(38, 3)",
            "f16 REAL",
            "fixed BINARY",
            "day DATE",
            "ms TIMESTAMP",
            "us TIMESTAMPTZ",
            "clock VARCHAR",
            "lists VARCHAR[][]",
            "map MAP(VARCHAR, DOUBLE)",
            "points STRUCT(x BIGINT, tags VARCHAR[])[]");
    assertStatisticsLoseNoRow(small);
    for (String name :
        List.of("dictionary-v2-small", "fallback-v1-small", "delta-v1-small", "plain-v2-whole")) {
      assertDroppingRowsEarlyChangesNone(directory.resolve(name + ".parquet"));
    }
  }

  private static void duckDb(String sql) {
    try (Connection connection = DriverManager.getConnection("jdbc:duckdb:");
        java.sql.Statement statement = connection.createStatement()) {
      statement.execute(sql);
    } catch (SQLException e) {
      throw new IllegalStateException(e);
    }
  }

  @Test
  void duckDbsVersionsAndCodecsAllGiveTheSameRows() throws IOException {
    StringBuilder sql =
        new StringBuilder(
            """
            CREATE TABLE t AS SELECT n, n % 3 = 0 AS flag, (n % 200 - 100)::TINYINT AS i8, (hash(n) >> 32)::UINTEGER AS u32,
              hash(n) AS u64, (hash(n) >> 1)::BIGINT * (1 - n % 2 * 2) AS i64, nullif(n % 7, 0) AS few, (n / 7)::FLOAT AS f32,
              CASE WHEN n = 2500 THEN 'nan'::DOUBLE ELSE sin(n) END AS f64, (n / 100)::DECIMAL(8, 2) AS d8,
              (-n * 1e9)::DECIMAL(18, 3) AS d18, (hash(n)::DECIMAL(38, 9) * -1000000)::DECIMAL(38, 9) AS d38,
              md5(n::VARCHAR) || 'é' AS text, 'host' || nullif(n % 5, 0) AS host, unhex(md5(n::VARCHAR)) AS bytes,
              md5(n::VARCHAR)::UUID AS id, DATE '1969-01-01' + n::INT AS day, TIME '00:00' + n * INTERVAL 1 SECOND AS clock,
              make_timestamp(n * 1000003) AS us, make_timestamp_ns(n * 1000000007) AS ns, to_timestamp(n) AS zoned,
              CASE WHEN n % 9 > 0 THEN range(n % 4) END AS list, MAP {'a': n, 'b': NULL} AS map,
              CASE WHEN n % 5 > 0 THEN {'x': n, 'inner': [{'y': nullif(n % 3, 0)}, NULL]} END AS nested
            FROM range(5000) r(n);
            """);
    for (String version : List.of("V1", "V2")) {
      for (String codec : List.of("uncompressed", "snappy", "gzip", "zstd", "lz4", "brotli")) {
        sql.append(
            "COPY t TO '%s/%s-%s.parquet' (COMPRESSION '%3$s', PARQUET_VERSION %2$s, ROW_GROUP_SIZE 2048);"
                .formatted(directory, version, codec));
      }
    }
    duckDb(sql.toString());
    List<?> expected = expected(files(directory).getFirst());

    for (Path file : files(directory)) {
      assertRows(file, expected, sources);
    }
    assertStatisticsLoseNoRow(files(directory).getLast());
  }

  @Test
  void duckDbsPartitionsAndIntervalsAreRead() {
    duckDb(
        """
        COPY (FROM (VALUES ('a/b=c %%é', 1, INTERVAL '1 day 2 seconds'), (NULL, NULL, INTERVAL '0 days')) v(host, n, span))
        TO '%s/out' (FORMAT parquet, PARTITION_BY (host, n));
        COPY (SELECT INTERVAL '1 month' AS span, TIMESTAMP '9999-12-31' AS never) TO '%1$s/odd.parquet'
        """
            .formatted(directory));

    assertThat(sources.rows(sources.parquet(directory.resolve("out"))))
        .containsExactlyInAnyOrder(row(86_402_000_000_000L, "a/b=c %é", 1L), row(0L, null, null));
    SourceTable odd = sources.parquet(directory.resolve("odd.parquet"));
    assertThatThrownBy(() -> sources.read("SELECT span FROM t", odd))
        .hasMessageContaining("odd.parquet: column 'span': an interval has months");
    assertThatThrownBy(() -> sources.read("SELECT never FROM t", odd))
        .hasMessageContaining("column 'never': a value is outside the range of timestamps");
  }

  @Test
  void clickHousesCodecsAllGiveTheSameRows() throws IOException {
    for (String codec : List.of("none", "snappy", "gzip", "zstd", "lz4", "brotli")) {
      ClickHouseServer.shared()
          .execute(
              """
              INSERT INTO FUNCTION file('%s/%s.parquet', Parquet)
              SELECT number AS n, toBool(n %% 3) AS flag, toInt8(n) AS i8, toUInt32(intHash32(n)) AS u32, intHash64(n) AS u64,
                toInt64(u64) AS i64, nullIf(n %% 7, 0) AS few, toFloat32(n / 7) AS f32, if(n = 2500, nan, sin(n)) AS f64,
                toDecimal32(n / 100, 2) AS d9, toDecimal128(i64, 9) AS d38, hex(MD5(toString(n))) || 'é' AS text,
                toLowCardinality('host' || toString(n %% 5)) AS host, MD5(toString(n)) AS fixed, toDate32(n) AS day,
                toDateTime(n, 'UTC') AS second, fromUnixTimestamp64Nano(i64, 'UTC') AS ns, range(n %% 4) AS list,
                map('a', toNullable(n), 'b', NULL) AS map, CAST((n, [few]), 'Tuple(x Int32, y Array(Nullable(UInt8)))') AS nested
              FROM numbers(5000)
              SETTINGS output_format_parquet_compression_method = '%2$s', output_format_parquet_row_group_size = 2000,
                output_format_parquet_data_page_size = 4000
              """
                  .formatted(directory, codec));
    }
    List<?> expected = expected(files(directory).getFirst());

    assertThat(files(directory)).hasSize(6);
    for (Path file : files(directory)) {
      assertRows(file, expected, sources);
    }
    assertStatisticsLoseNoRow(files(directory).getLast());
  }

  @Test
  void aTextThatIsNotUtf8IsAnErrorUnlessItIsDeclaredAsBytes() {
    Path file = directory.resolve("f.parquet");
    ClickHouseServer.shared()
        .execute("INSERT INTO FUNCTION file('" + file + "', Parquet) SELECT unhex('61ff') AS s");

    assertThatThrownBy(() -> sources.rows(sources.parquet(file)))
        .hasMessageContaining("column 's': a text is not valid UTF-8");
    assertThat(plain(sources.rows(sources.parquet(file, "columns", "s BINARY"))))
        .isEqualTo(List.of(List.of("61ff")));
  }

  @Test
  void whatWeWriteReadsBack() throws IOException {
    Type point =
        Type.struct(List.of(new Field("x", Type.REAL), new Field("tags", Type.list(Type.VARCHAR))));
    List<Type> types =
        List.of(
            Type.BOOLEAN,
            Type.BIGINT,
            Type.decimal(9, 2),
            Type.decimal(38, 7),
            Type.REAL,
            Type.DOUBLE,
            Type.VARCHAR,
            Type.BINARY,
            Type.DATE,
            Type.TIMESTAMP,
            Type.TIMESTAMPTZ,
            Type.NULL,
            Type.list(Type.list(Type.BIGINT)),
            Type.map(Type.VARCHAR, point),
            point);
    List<Field> fields =
        types.stream().map(type -> new Field("c" + types.indexOf(type), type)).toList();
    RandomValues values = new RandomValues(1);
    List<List<Object>> columns = types.stream().map(type -> values.column(type, 20_000)).toList();
    List<List<Object>> rows =
        IntStream.range(0, 20_000)
            .mapToObj(row -> columns.stream().map(it -> it.get(row)).toList())
            .toList();

    Path file =
        Files.write(
            directory.resolve("f"),
            FileSources.parquet(fields, rows, 17_000, Codec.ZSTD, Set.of()));

    assertThat(sources.parquet(file).fields()).isEqualTo(fields);
    assertRows(file, (List<?>) plain(rows), sources);
  }
}
