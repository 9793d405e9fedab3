package dev.tributary.format;

import static dev.tributary.testing.Rows.row;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import de.siegmar.fastcsv.reader.CsvReader;
import de.siegmar.fastcsv.reader.CsvRecord;
import dev.tributary.batch.Arena;
import dev.tributary.batch.Batch;
import dev.tributary.batch.Column;
import dev.tributary.batch.Field;
import dev.tributary.batch.Memory;
import dev.tributary.batch.Scope;
import dev.tributary.batch.Type;
import dev.tributary.format.parquet.RandomValues;
import dev.tributary.testing.Pyarrow;
import dev.tributary.testing.Reply;
import dev.tributary.testing.Rows;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufUtil;
import io.netty.buffer.Unpooled;
import java.io.IOException;
import java.math.BigDecimal;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class EncodersTest {
  private static final Style RAW = new Style(false, false, true);
  private static final Style TYPED = new Style(true, true, false);
  private static final Type POINT =
      Type.struct(List.of(new Field("x", Type.BIGINT), new Field("y", Type.list(Type.VARCHAR))));
  private static final List<Type> TYPES =
      Stream.concat(
              Stream.of(Type.Kind.values())
                  .takeWhile(kind -> kind != Type.Kind.LIST)
                  .map(kind -> kind == Type.Kind.DECIMAL ? Type.decimal(20, 4) : Type.of(kind)),
              Stream.of(Type.list(POINT), Type.map(Type.VARCHAR, Type.BOOLEAN), POINT))
          .toList();

  private final Memory memory = new Memory(1 << 28, 1 << 28, Runnable::run);
  private final Scope scope = memory.open("encoders");
  private final Arena arena = scope.arena();
  private final Random random = new Random(6);

  @AfterEach
  void close() {
    scope.close();
    memory.close();
  }

  private Batch everyType(int rows) {
    RandomValues values = new RandomValues(6);
    List<List<Object>> columns = TYPES.stream().map(type -> values.column(type, rows)).toList();
    int months = TYPES.indexOf(Type.MONTHS);
    List<List<Object>> all =
        IntStream.range(0, rows)
            .mapToObj(i -> Arrays.asList(columns.stream().map(it -> it.get(i)).toArray()))
            .toList();
    all.forEach(row -> row.set(months, row.get(months) instanceof Long n ? n % 9999 : null));
    return Rows.batch(TYPES, all, arena);
  }

  private Batch column(Type type, Object... values) {
    return Rows.batch(List.of(type), Arrays.stream(values).map(it -> row(it)).toList(), arena);
  }

  /** In slices that start at any bit of a byte. */
  private byte[] encode(Format format, Style style, Batch batch, boolean truncated) {
    List<Field> fields =
        IntStream.range(0, batch.columns().size())
            .mapToObj(i -> new Field("c" + i, batch.column(i).type()))
            .toList();
    Encoder encoder = format.encoder(fields, style);
    ByteBuf out = Unpooled.buffer();
    encoder.begin(out);
    for (int row = 0; row < batch.rows(); ) {
      int to = Math.min(batch.rows(), row + 1 + random.nextInt(300));
      row = encoder.write(batch, row, to, out, arena);
    }
    encoder.end(new Encoder.Summary(batch.rows(), truncated, 0), out);
    return ByteBufUtil.getBytes(out);
  }

  private String text(Format format, Style style, Batch batch) {
    return new String(encode(format, style, batch, false), UTF_8);
  }

  private static List<List<String>> cells(String csv) {
    return CsvReader.builder().ofCsvRecord(csv).stream().skip(1).map(CsvRecord::getFields).toList();
  }

  @ParameterizedTest
  @ValueSource(ints = {0, 3000})
  void pyarrowReadsTheSameValuesFromArrowAndParquetAndThatTheyWereCut(int rows) throws IOException {
    Batch batch = everyType(rows);
    JsonNode read =
        Pyarrow.same(
            encode(Format.ARROW, Style.PLAIN, batch, true),
            encode(Format.PARQUET, Style.PLAIN, batch, true));
    assertThat(read.get("rows").asInt()).isEqualTo(rows);
    assertThat(read.get("truncated")).hasToString("[true,true]");
    assertThat(read.get("types"))
        .map(JsonNode::asText)
        .startsWith("null", "bool", "int64", "decimal128(38, 0)", "decimal128(20, 4)", "float")
        .containsSequence("double", "string", "binary", "date32[day]", "timestamp[ns]")
        .containsSequence("timestamp[ns, tz=UTC]", "duration[ns]", "month_day_nano_interval");
  }

  @Test
  void arrowSendsNothingOfWhatANullHides() {
    long secret = Long.reverseBytes(0x7365637265742121L);
    List<Batch> batches =
        List.of(
            column(Type.BIGINT, secret),
            column(Type.HUGEINT, BigDecimal.valueOf(secret)),
            column(Type.VARCHAR, "secret!!"),
            column(Type.list(Type.BIGINT), List.of(secret)),
            column(POINT, row(secret, List.of("secret!!"))));
    for (Batch shown : batches) {
      Column it = shown.column(0);
      Column none =
          new Column(it.type(), 1, arena.allocateBits(1), it.values(), it.data(), it.children());
      Batch hidden = new Batch(List.of(none), 1);
      assertThat(new String(encode(Format.ARROW, RAW, shown, false), ISO_8859_1))
          .contains("secret!!");
      assertThat(new String(encode(Format.ARROW, RAW, hidden, false), ISO_8859_1))
          .doesNotContain("secret");
    }
  }

  @Test
  void csvAndNdjsonHoldWhatJsonDoes() {
    Batch batch = everyType(1000);
    JsonNode rows = Reply.parse(text(Format.JSON, RAW, batch)).get("data");
    assertThat(text(Format.NDJSON, RAW, batch).lines().map(Reply::parse))
        .containsExactlyElementsOf(rows);
    List<List<String>> csv = cells(text(Format.CSV, RAW, batch));
    assertThat(csv).hasSize(rows.size());
    for (int row = 0; row < rows.size(); row++) {
      for (int i = 0; i < TYPES.size(); i++) {
        JsonNode value = rows.get(row).get("c" + i);
        String cell = csv.get(row).get(i);
        if (value.isNull() || value.isTextual()) {
          assertThat(cell).isEqualTo(value.asText(""));
        } else {
          assertThat(Reply.parse(cell)).isEqualTo(value);
        }
      }
    }
  }

  @Test
  void csvTextComesBackAsItWasAndNoCellStartsAFormula() {
    String alphabet = "=+-@\t\r\n ,;\"'a1日＝＠\0\uFEFF";
    Object[] texts =
        Stream.generate(
                () ->
                    random
                        .ints(random.nextInt(5), 0, alphabet.length())
                        .mapToObj(at -> alphabet.substring(at, at + 1))
                        .collect(Collectors.joining()))
            .limit(5000)
            .toArray();
    Batch batch = column(Type.VARCHAR, texts);
    List<List<String>> raw = cells(text(Format.CSV, RAW, batch));
    List<List<String>> guarded = cells(text(Format.CSV, Style.PLAIN, batch));
    for (int i = 0; i < texts.length; i++) {
      String text = (String) texts[i];
      assertThat(raw.get(i)).containsExactly(text);
      assertThat(guarded.get(i))
          .containsExactly(text.matches("(?s)[ \0\uFEFF]*[-=+@\t\r\n＝＠].*") ? "'" + text : text);
    }
  }

  @Test
  void csvTellsNullFromEmptyTextAndLeavesNumbersAlone() {
    Batch batch =
        Rows.batch(
            List.of(Type.VARCHAR, Type.DOUBLE),
            List.of(row("", -1.5), row(null, Double.NaN), row("-1", Double.NEGATIVE_INFINITY)),
            arena);
    assertThat(text(Format.CSV, Style.PLAIN, batch))
        .isEqualTo("c0,c1\r\n\"\",-1.5\r\n,NaN\r\n\"'-1\",-Infinity\r\n");
    assertThat(cells(text(Format.CSV, Style.PLAIN, column(Type.BIGINT, null, 1L)))).hasSize(2);
  }

  @Test
  void safeNumbersSurviveAParserThatHasOnlyDoubles() {
    JsonNode safe = Reply.parse(text(Format.JSON, TYPED, everyType(2000))).get("data");
    List<List<String>> exact = cells(text(Format.CSV, RAW, everyType(2000)));
    for (Type type : List.of(Type.BIGINT, Type.HUGEINT, Type.decimal(20, 4))) {
      int column = TYPES.indexOf(type);
      List<JsonNode> values = safe.findValues("c" + column);
      assertThat(values).anyMatch(JsonNode::isTextual).anyMatch(JsonNode::isNumber);
      for (int row = 0; row < values.size(); row++) {
        JsonNode value = values.get(row);
        if (!value.isNull()) {
          String read = value.isTextual() ? value.asText() : Double.toString(value.asDouble());
          assertThat(new BigDecimal(read)).isEqualByComparingTo(exact.get(row).get(column));
        }
      }
    }
    assertThat(text(Format.NDJSON, TYPED, column(Type.BIGINT, (1L << 53) - 1, -(1L << 53))))
        .isEqualTo("{\"c0\":9007199254740991}\n{\"c0\":\"-9007199254740992\"}\n");
  }
}
