package dev.tributary.format;

import static dev.tributary.testing.Rows.row;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.core.io.NumberOutput;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.tributary.batch.Batch;
import dev.tributary.batch.Field;
import dev.tributary.batch.Memory;
import dev.tributary.batch.Scope;
import dev.tributary.batch.Type;
import dev.tributary.testing.Rows;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import java.io.IOException;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.function.BiConsumer;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

class JsonRowsTest {
  private static final ObjectMapper JACKSON = new ObjectMapper();
  private static final int CASES = 20_000;

  private final Memory memory = new Memory(1 << 28, 1 << 28, Runnable::run);
  private final Scope scope = memory.open("json");
  private final Random random = new Random(6);

  @AfterEach
  void close() {
    scope.close();
    memory.close();
  }

  /** The JSON of each value. */
  private List<String> json(Type type, @Nullable Object... values) {
    Batch batch =
        Rows.batch(List.of(type), Arrays.stream(values).map(v -> row(v)).toList(), scope.arena());
    ByteBuf out = Unpooled.buffer();
    Rows.encode(new JsonRows(List.of(new Field("@", type)), Style.PLAIN, false), batch, out);
    String text = out.toString(UTF_8);
    return List.of(text.substring(5, text.length() - 1).split("},\\{\"@\":"));
  }

  private <T> void forAll(Type type, Supplier<T> generator, BiConsumer<T, String> check) {
    List<T> values = Stream.generate(generator).limit(CASES).toList();
    List<String> texts = json(type, values.toArray());
    for (int i = 0; i < CASES; i++) {
      check.accept(values.get(i), texts.get(i));
    }
  }

  private long anyLong() {
    return random.nextLong() >> random.nextInt(64);
  }

  private double anyDecimal() {
    return BigDecimal.valueOf(anyLong(), random.nextInt(-4, 14)).doubleValue();
  }

  @Test
  void commasSeparateRowsAcrossCallsAndRepeatedNamesAreKept() {
    List<Field> fields =
        Stream.of("a\"é", "id", "id", "id_1").map(n -> new Field(n, Type.BIGINT)).toList();
    Batch batch =
        Rows.batch(
            Collections.nCopies(4, Type.BIGINT),
            List.of(row(1L, 2L, 3L, 4L), row(null, 6L, 7L, 8L)),
            scope.arena());
    JsonRows rows = new JsonRows(fields, Style.PLAIN, false);
    ByteBuf out = Unpooled.buffer();
    rows.write(batch, 0, 0, out, scope.arena());
    rows.write(batch, 1, 2, out, scope.arena());
    rows.write(batch, 0, 1, out, scope.arena());
    assertThat(out.toString(UTF_8))
        .isEqualTo(
            """
            {"a\\"é":null,"id":6,"id_2":7,"id_1":8},{"a\\"é":1,"id":2,"id_2":3,"id_1":4}""");
  }

  @Test
  void integersAndDecimalsAreExact() {
    assertThat(json(Type.BIGINT, 0L, Long.MIN_VALUE, Long.MAX_VALUE))
        .containsExactly("0", "-9223372036854775808", "9223372036854775807");
    BigDecimal least = new BigDecimal(BigInteger.ONE.shiftLeft(127).negate());
    assertThat(json(Type.HUGEINT, least)).containsExactly(least.toPlainString());
    forAll(Type.BIGINT, this::anyLong, (value, text) -> assertThat(text).isEqualTo("" + value));
    for (int scale : new int[] {0, 2, 38}) {
      forAll(
          Type.decimal(38, scale),
          () ->
              new BigDecimal(
                  BigInteger.valueOf(anyLong()).multiply(BigInteger.valueOf(anyLong())), scale),
          (value, text) -> assertThat(text).isEqualTo(value.toPlainString()));
    }
  }

  @Test
  void floatsKeepTheirPointAndTakeAnExponentOnlyWhenExtreme() {
    assertThat(
            json(Type.DOUBLE, 41.0, -0.0, 0.1 + 0.2, 1e15, 1e16, 12345678.12345679, 1.25e-5, 1e-7))
        .containsExactly(
            "41.0",
            "-0.0",
            "0.30000000000000004",
            "1000000000000000.0",
            "1.0E16",
            "12345678.12345679",
            "0.0000125",
            "1.0E-7");
    assertThat(json(Type.REAL, (double) 0.1f, (double) 1e10f))
        .containsExactly("0.1", "10000000000.0");
    for (Type type : List.of(Type.REAL, Type.DOUBLE)) {
      assertThat(json(type, Double.NaN, Double.NEGATIVE_INFINITY)).containsExactly("null", "null");
    }
  }

  @Test
  void floatsHaveJacksonsShortestDigits() {
    forAll(
        Type.DOUBLE,
        () ->
            random.nextBoolean()
                ? anyDecimal()
                : Math.scalb(random.nextDouble(), random.nextInt(-1074, 1024)),
        (value, text) -> assertSameNumber(text, NumberOutput.toString(value, true)));
    forAll(
        Type.REAL,
        () -> (double) (float) anyDecimal(),
        (value, text) -> assertSameNumber(text, NumberOutput.toString(value.floatValue(), true)));
  }

  private static void assertSameNumber(String text, String expected) {
    assertThat(text).matches("-?(0|[1-9]\\d*)\\.(0|\\d*[1-9])(E-?\\d+)?");
    assertThat(new BigDecimal(text)).isEqualByComparingTo(expected);
  }

  @Test
  void jacksonReadsEveryStringBack() throws IOException {
    int[] alphabet = "abcdefgh !#[]/\"\\\n\r\t\b\f\0\037\177¢Ü日😀".codePoints().toArray();
    Object[] values = new Object[CASES];
    for (int i = 0; i < CASES; i++) {
      int length = random.nextInt(i % 1000 == 0 ? 20_000 : 30);
      int[] text = random.ints(length, 0, 1 + i % alphabet.length).map(c -> alphabet[c]).toArray();
      values[i] = new String(text, 0, length);
    }
    values[0] = "\0".repeat(5000);
    assertThat(JACKSON.readValue(json(Type.VARCHAR, values).toString(), Object[].class))
        .isEqualTo(values);
  }

  @Test
  void datesAndTimesAreThoseOfJavaTime() {
    forAll(
        Type.DATE,
        () -> (long) random.nextInt() >> random.nextInt(32),
        (day, text) -> assertThat(text).isEqualTo("\"" + LocalDate.ofEpochDay(day) + "\""));
    Supplier<Long> nanos =
        () -> {
          long value = anyLong();
          return value - value % Math.powExact(10L, random.nextInt(12));
        };
    forAll(
        Type.TIMESTAMPTZ,
        nanos,
        (value, text) -> assertThat(text).isEqualTo("\"" + Instant.EPOCH.plusNanos(value) + "\""));
    forAll(
        Type.INTERVAL,
        nanos,
        (value, text) -> assertThat(Duration.parse(text.replace("\"", ""))).hasNanos(value));
    assertThat(json(Type.TIMESTAMP, 1_700_000_000_000_000_000L, Long.MIN_VALUE))
        .containsExactly("\"2023-11-14T22:13:20\"", "\"1677-09-21T00:12:43.145224192\"");
    assertThat(json(Type.INTERVAL, 0L, -5_400_500_000_000L))
        .containsExactly("\"PT0S\"", "\"-PT1H30M0.500S\"");
    assertThat(json(Type.MONTHS, 0L, 14L, -24L))
        .containsExactly("\"P0M\"", "\"P1Y2M\"", "\"-P2Y\"");
  }

  @Test
  void nestedValuesAreArraysAndObjects() {
    Type struct = Type.struct(List.of(new Field("on", Type.BOOLEAN), new Field("id", Type.BINARY)));
    assertThat(
            json(
                Type.list(struct),
                row(row(true, new byte[] {0, -1}), null, row(false, null)),
                row(),
                null))
        .containsExactly(
            "[{\"on\":true,\"id\":\"00ff\"},null,{\"on\":false,\"id\":null}]", "[]", "null");
    assertThat(json(Type.map(Type.VARCHAR, Type.BIGINT), row(row("a", 1L), row("b", null))))
        .containsExactly("{\"a\":1,\"b\":null}");
    assertThat(json(Type.map(Type.BIGINT, Type.NULL), row(row(7L, null), row(8L, null))))
        .containsExactly("{\"7\":null,\"8\":null}");
    assertThat(json(Type.list(Type.BIGINT), Collections.nCopies(999, Long.MIN_VALUE)))
        .containsExactly(Collections.nCopies(999, Long.MIN_VALUE).toString().replace(" ", ""));
  }
}
