package dev.tributary.source.ipc;

import static dev.tributary.source.ipc.Streams.chunks;
import static dev.tributary.source.ipc.Streams.decode;
import static dev.tributary.source.ipc.Streams.fromClickHouse;
import static dev.tributary.testing.Rows.row;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tributary.batch.Batch;
import dev.tributary.batch.Field;
import dev.tributary.batch.Memory;
import dev.tributary.batch.QueryException;
import dev.tributary.batch.Scope;
import dev.tributary.batch.Type;
import dev.tributary.testing.Rows;
import io.smallrye.mutiny.Multi;
import io.smallrye.mutiny.helpers.test.AssertSubscriber;
import io.vertx.core.buffer.Buffer;
import java.io.IOException;
import java.math.BigDecimal;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** The decoder on what a real ClickHouse writes, whole and damaged. */
class ClickHouseStreamsTest {
  private static final String MIXED =
      "SELECT toInt32(number), if(number = 1, NULL, repeat('ab', number * 9)), range(number),"
          + " map('k', toDecimal64(number, 2)) FROM numbers(5) SETTINGS max_block_size = 2";
  private static final Type[] MIXED_TYPES = {
    Type.BIGINT, Type.VARCHAR, Type.list(Type.BIGINT), Type.map(Type.VARCHAR, Type.decimal(10, 3))
  };

  @ParameterizedTest
  @ValueSource(strings = {"lz4_frame", "zstd"})
  void buffersOfManyBlocksDecompressToWhatIsSentPlain(String codec) throws IOException {
    // Runs of each short period, text that repeats across blocks, and noise that does not compress.
    String sql =
        "SELECT number, repeat(substring('abcdefghij', 1, number % 11), number % 50),"
            + " toString(cityHash64(number % 2000)), cityHash64(number), 0 FROM numbers(40000)";
    Type[] types = {Type.BIGINT, Type.VARCHAR, Type.VARCHAR, Type.HUGEINT, Type.BIGINT};
    byte[] plain = fromClickHouse(sql, "none");
    byte[] packed = fromClickHouse(sql, codec);
    assertThat(packed.length).isLessThan(plain.length / 2);
    var rows = decode(Multi.createFrom().iterable(chunks(packed, 20_000, new Random(1))), types);
    assertThat(rows).hasSize(40_000).isEqualTo(decode(plain, types));
  }

  @Test
  void typesConvertAtTheirExtremes() throws IOException {
    String sql =
        "SELECT toInt8(-128), toUInt8(255), toInt16(-32768), toUInt16(65535), toInt32(-2147483648), toUInt32(4294967295),"
            + " toUInt64(18446744073709551615), toInt64(-5), toInt128('-170141183460469231731687303715884105728'), 2 > 1, false, toFloat32(0.1),"
            + " toUInt16(19000), toDate32('1900-01-01'), toDateTime(4294967295), toDateTime64('1969-12-31 23:59:59.999', 3, 'UTC'),"
            + " toDecimal256('-12345678901234567890123.5', 40), toDecimal128('-7', 0), toFixedString('ab', 2), NULL, (1, 'a'), toLowCardinality('low')"
            + " SETTINGS output_format_arrow_low_cardinality_as_dictionary = 1";
    Type pair = Type.struct(List.of(new Field("a", Type.BIGINT), new Field("b", Type.VARCHAR)));
    assertThat(
            decode(
                fromClickHouse(sql, "lz4_frame"),
                Type.BIGINT,
                Type.BIGINT,
                Type.BIGINT,
                Type.BIGINT,
                Type.BIGINT,
                Type.BIGINT,
                Type.HUGEINT,
                Type.decimal(5, 2),
                Type.HUGEINT,
                Type.BOOLEAN,
                Type.BOOLEAN,
                Type.REAL,
                Type.DATE,
                Type.DATE,
                Type.TIMESTAMP,
                Type.TIMESTAMPTZ,
                Type.decimal(38, 2),
                Type.BIGINT,
                Type.VARCHAR,
                Type.DOUBLE,
                pair,
                Type.VARCHAR))
        .containsExactly(
            row(
                -128L,
                255L,
                -32768L,
                65535L,
                -2147483648L,
                4294967295L,
                new BigDecimal("18446744073709551615"),
                new BigDecimal("-5.00"),
                new BigDecimal("-170141183460469231731687303715884105728"),
                true,
                false,
                (double) 0.1f,
                19000L,
                -25567L,
                4294967295_000_000_000L,
                -1_000_000L,
                new BigDecimal("-12345678901234567890123.50"),
                -7L,
                "ab",
                null,
                row(1L, "a"),
                "low"));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
          toUInt64(9223372036854775808) | BIGINT | INVALID_VALUE | column 'c0' overflows BIGINT
          toDecimal128('9223372036854775808', 0) | BIGINT | INVALID_VALUE | column 'c0' overflows BIGINT
          toDecimal256('1e39', 0) | HUGEINT | INVALID_VALUE | column 'c0' overflows HUGEINT
          toDateTime64('2299-01-01', 3, 'UTC') | TIMESTAMP | INVALID_VALUE | column 'c0' overflows TIMESTAMP
          toDecimal64('1.5', 1) | BIGINT | SCHEMA_CHANGED | column 'c0' has more fraction digits
          'text' | BIGINT | SCHEMA_CHANGED | column 'c0' as Utf8
          [1.5] | DOUBLE | SCHEMA_CHANGED | as List(Float64)
          now64(3, 'UTC') | DATE | SCHEMA_CHANGED | as Timestamp(Millisecond, Some("UTC"))
          1, 2 | BIGINT | SCHEMA_CHANGED | 2 columns where 1
          """)
  void whatDoesNotConvertIsNamed(
      String value, Type.Kind kind, QueryException.Code code, String text) throws IOException {
    byte[] stream = fromClickHouse("SELECT " + value, "none");
    assertThatThrownBy(() -> decode(stream, Type.of(kind)))
        .hasMessageContaining(text)
        .isInstanceOfSatisfying(QueryException.class, e -> assertThat(e.code()).isEqualTo(code));
  }

  @Test
  void textIsRepairedAsClickHouseRepairsIt() throws IOException {
    String sql =
        "WITH ['61', '7f', '80', '8f', '90', '9f', 'a0', 'bf', 'c0', 'c2', 'df', 'e0', 'e2', 'ed', 'ef', 'f0', 'f4', 'f5', 'f8', 'fc', 'ff',"
            + " 'c3a9', 'e697a5', 'f09f9880', '6162636465666768'] AS parts,"
            + " unhex(arrayStringConcat(arrayMap(i -> parts[1 + cityHash64(number, i) % length(parts)], range(number % 7)))) AS bytes"
            + " SELECT bytes, toValidUTF8(bytes) FROM numbers(20000) SETTINGS max_block_size = 3";
    var rows = decode(fromClickHouse(sql, "none"), Type.VARCHAR, Type.BINARY);
    assertThat(rows)
        .hasSize(20_000)
        .allSatisfy(row -> assertThat(((String) row.get(0)).getBytes(UTF_8)).isEqualTo(row.get(1)));
  }

  @Test
  void withNoPlannedColumnsRowsAreCounted() throws IOException {
    assertThat(decode(fromClickHouse(MIXED, "lz4_frame"))).hasSize(5).containsOnly(row());
  }

  @Test
  void chunksMaySplitAnywhere() throws IOException {
    byte[] stream = fromClickHouse(MIXED, "lz4_frame");
    var expected = decode(stream, MIXED_TYPES);
    assertThat(expected.get(1))
        .isEqualTo(row(1L, null, row(0L), List.of(row("k", new BigDecimal("1.000")))));
    Random random = new Random(2);
    for (int most = 1; most < 200; most++) {
      assertThat(decode(Multi.createFrom().iterable(chunks(stream, most, random)), MIXED_TYPES))
          .isEqualTo(expected);
    }
  }

  @Test
  void aStreamCutAtAnyByteFailsWithTheErrorThatFollowsAndGivesNoFalseRow() throws IOException {
    byte[] stream = fromClickHouse(MIXED, "none");
    var whole = decode(stream, MIXED_TYPES);
    for (int length = 0; length <= stream.length; length++) {
      for (String error :
          length < stream.length ? List.of("", "Code: 241. DB::Exception") : List.of("C")) {
        try (Memory memory = new Memory(1L << 32, 1L << 32, Runnable::run);
            Scope scope = memory.open("cut")) {
          Multi<Buffer> bytes =
              Multi.createFrom()
                  .items(Buffer.buffer(Arrays.copyOf(stream, length)), Buffer.buffer(error));
          AssertSubscriber<Batch> result =
              ArrowStream.read(scope, bytes, Streams.fields(MIXED_TYPES), Streams::broken)
                  .subscribe()
                  .withSubscriber(AssertSubscriber.create(Long.MAX_VALUE));
          assertThat(result.getFailure())
              .as("cut at %d", length)
              .hasMessageStartingWith("broken")
              .hasMessageEndingWith(error);
          var rows = result.getItems().stream().flatMap(batch -> Rows.of(batch).stream()).toList();
          assertThat(rows).isEqualTo(whole.subList(0, rows.size()));
        }
      }
    }
  }

  @Test
  void aBrokenConnectionIsExplainedWithTheBytesBeforeIt() throws IOException {
    IOException reset = new IOException("reset");
    Multi<Buffer> bytes =
        Multi.createBy()
            .concatenating()
            .streams(
                Multi.createFrom().item(Buffer.buffer(fromClickHouse(MIXED, "none"))),
                Multi.createFrom().failure(reset));
    assertThatThrownBy(() -> decode(bytes, MIXED_TYPES))
        .hasMessageStartingWith("broken")
        .hasCause(reset);
  }

  @ParameterizedTest
  @ValueSource(strings = {"none", "lz4_frame", "zstd"})
  void aDamagedByteNeverLeadsOutsideABuffer(String codec) throws IOException {
    Streams.assertDamageIsContained(fromClickHouse(MIXED, codec), MIXED_TYPES);
  }
}
