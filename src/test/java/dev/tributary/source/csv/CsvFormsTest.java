package dev.tributary.source.csv;

import static dev.tributary.source.csv.CsvFixture.CACHED;
import static dev.tributary.source.csv.CsvFixture.STREAMED;
import static dev.tributary.source.csv.CsvFixture.table;
import static dev.tributary.testing.Rows.row;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_16;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.params.provider.Arguments.arguments;

import dev.tributary.batch.Field;
import dev.tributary.batch.QueryException;
import dev.tributary.batch.Timestamps;
import dev.tributary.batch.Type;
import dev.tributary.source.SourceTable;
import dev.tributary.testing.Rows;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;

/** Files as people save them. */
class CsvFormsTest {
  private static final String CLEAN = "id,price,day\n007,1299.5,2024-02-01\nA 1,-7,2024-01-31\n";

  private final CsvFixture csv;

  CsvFormsTest(@TempDir Path directory) {
    this.csv = new CsvFixture(directory);
  }

  @AfterEach
  void close() {
    csv.close();
  }

  private SourceTable open(String text, String option) throws IOException {
    csv.write(text);
    String[] pair = option.split("=", 2);
    return table(csv.source(CACHED, option.isEmpty() ? Map.of() : Map.of(pair[0], pair[1])));
  }

  private static long day(String date) {
    return LocalDate.parse(date).toEpochDay();
  }

  private static String dated(String first, String second) {
    return CLEAN.replace("2024-02-01", first).replace("2024-01-31", second);
  }

  static Stream<Arguments> forms() {
    String semicolons = CLEAN.replace(',', ';');
    return Stream.of(
        arguments(CLEAN.strip(), ""),
        arguments("\uFEFF" + CLEAN.replace("\n", "\r\n"), ""),
        arguments(CLEAN.replace('\n', '\r'), ""),
        arguments(CLEAN.replace(',', '\t'), ""),
        arguments(CLEAN.replace(',', '\t'), "delimiter=\\t"),
        arguments(CLEAN.replace(',', '~'), "delimiter=~ignored"),
        arguments(semicolons, ""),
        arguments(semicolons.replace('.', ','), ""),
        arguments(semicolons.replace("1299.5", "1.299,5"), ""),
        arguments(semicolons.replace("1299.5", "1\u00A0299,5"), ""),
        arguments(CLEAN.replace("1299.5", "\"1,299.5\"").replace("-7", "−7"), ""),
        arguments(CLEAN.replace("1299.5", "1.2995E+03"), ""),
        arguments(CLEAN.replace("1299.5", "\"1299,5\""), "decimal_separator=,"),
        arguments(CLEAN.replace(",", " , "), ""),
        arguments(CLEAN.replaceAll("[^,\n]+", " \"$0\""), ""),
        arguments(CLEAN.replace("\n", ",,\n"), ""),
        arguments("\n" + CLEAN.replace("\n", "\n\n  \n,,\n"), ""),
        arguments("Stock in March\n" + CLEAN, ""),
        arguments("Stock;;\n;;\n" + semicolons, ""),
        arguments("Exported by,Ann\n\n" + CLEAN, "skip_rows=1"),
        arguments("\uFEFFsep=~\r\n" + CLEAN.replace(',', '~'), ""),
        arguments("sep=\t\n" + CLEAN.replace(',', '\t'), ""),
        arguments(CLEAN + "Total,1292.5\n\n", "has_totals_row=true"),
        arguments(dated("01/02/2024", "31/01/2024"), ""),
        arguments(dated("2/1/2024", "1/31/2024"), ""),
        arguments(dated("01.02.2024", "2024-01-31"), "date_order=dmy"),
        arguments(dated("2/1/24", "1/31/24"), "earliest_year=1950"),
        arguments(dated("1-Feb-24", "31.01.24"), "earliest_year=2024"),
        arguments(dated("1. 2. 2024", "31. 1. 2024"), ""),
        arguments(dated("\"Thursday, February 1st, 2024\"", "31st Jan. 2024"), ""),
        arguments(semicolons.replace("1299.5", "1 299,5"), ""),
        arguments(CLEAN.replace(",", "\u00A0,"), ""),
        arguments(dated("2024/02/01", "31-JAN-2024"), ""),
        arguments(dated("\"February 1, 2024\"", "31 Jan 2024"), ""));
  }

  @ParameterizedTest
  @MethodSource("forms")
  void givesTheCleanFilesResult(String text, String option) throws IOException {
    SourceTable table = open(text, option);
    assertThat(table.fields())
        .containsExactly(
            new Field("id", Type.VARCHAR),
            new Field("price", Type.DOUBLE),
            new Field("day", Type.DATE));
    assertThat(csv.rows(table))
        .containsExactly(
            row("007", 1299.5, day("2024-02-01")), row("A 1", -7.0, day("2024-01-31")));
  }

  static Stream<Arguments> faults() {
    return Stream.of(
        arguments(dated("2024-02-01", "01/02/2024"), "line 3: '01/02/2024'", "date_order"),
        arguments("a;b\n1;2\n1;1.234\n", "line 3: '1.234' in column 'b'", "decimal_separator"),
        arguments("a,b\n1,\"1,234\"\n", "line 2: '1,234'", "decimal_separator"),
        arguments("a,b\n1,\"1,2\"\n", "line 2: '1,2'", "text_columns"),
        arguments(CLEAN.replace("1299.5", "n/a"), "line 2: 'n/a'", "null_values"),
        arguments(CLEAN.replace("-7", "#DIV/0!"), "line 3: '#DIV/0!'", "null_values"),
        arguments(CLEAN.replace("-7", "(7)"), "line 3: '(7)'", "correct it"),
        arguments(CLEAN + "Total,1292.5,\n", "line 4: 'Total'", "has_totals_row"),
        arguments(CLEAN + ",Summe,12\n", "line 4: 'Summe'", "has_totals_row"),
        arguments(dated("2/1/24", "1/31/24"), "line 2: '2/1/24'", "earliest_year"),
        arguments(dated("2024-02-01", "31-Jan-24"), "line 3: '31-Jan-24'", "earliest_year"),
        arguments(CLEAN + "\uFEFF" + CLEAN, "line 4: the header is repeated", "remove it"),
        arguments("Exported by,Ann\n\n" + CLEAN, "line 3: the row that starts 'id'", "skip_rows"),
        arguments("Item,,When\n" + CLEAN, "line 1: column 2 has no name", "skip_rows"),
        arguments("a,a\n1,2\n", "line 1: two columns are named 'a'", "has_header"),
        arguments("a,b;c\n1,2;3\n", "line 1: both ',' and ';'", "delimiter"),
        arguments("a,b\n1,\"x\ny\"\n2\n", "line 4: the row that starts '2'", "correct it"),
        arguments("Title\n\na,b\n1,2\n3,\"x\n4,y\n", "line 5: a quoted cell", "not closed"),
        arguments("a,b\n1,\"" + "x".repeat(5 << 20), "line 2: the row is too long", "quote"),
        arguments("", "line 1: the file is empty", "columns"));
  }

  @ParameterizedTest(name = "{1}")
  @MethodSource("faults")
  void whatIsAmbiguousOrBrokenIsNamed(String text, String place, String remedy) {
    assertThatThrownBy(() -> csv.rows(open(text, "")))
        .isInstanceOf(QueryException.class)
        .hasMessageContainingAll("Source 't': t.csv " + place, remedy);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          12                  | 007
          12                  | +49
          12                  | 18446744073709551615
          1.5                 | 9007199254740993
          12                  | 1e999
          12                  | 1d
          12                  | about 12
          192.168.100.101     | 192.168.100.102
          1.2.10              | 1.2.11
          1/2/24              | soon
          612 345 678         | 612 345 679
          true                | yes
          2024-02-28          | 2024-02-30
          13/01/2024          | 01/13/2024
          2024-01-01 00:00:00 | 9999-12-31 00:00:00
          NA                  | none
          """)
  void aColumnThatWouldLoseSomethingIsText(String first, String second) throws IOException {
    assertThat(csv.rows(open("a;b\n1;%s\n2;%s\n3;%1$s\n".formatted(first, second), "")))
        .containsExactly(row(1L, first), row(2L, second), row(3L, first));
  }

  @ParameterizedTest
  @CsvSource({
    "2024-02-29, 2024-02-29T00:00:00Z",
    "2024-02-29T13:45:01Z, 2024-02-29T13:45:01Z",
    "2024-02-29 13:45:01.123456789, 2024-02-29T13:45:01.123456789Z",
    "2024-02-29T00:15:00+05:30, 2024-02-28T18:45:00Z",
    "2024-02-29 13:45:01.5 -08, 2024-02-29T21:45:01.5Z",
    "2/29/2024 12:05 AM, 2024-02-29T00:05:00Z",
    "29.02.2024 1:05:09 pm, 2024-02-29T13:05:09Z"
  })
  void timesAreReadAsUtc(String cell, String instant) throws IOException {
    assertThat(csv.rows(open("at\n" + cell + "\n1970-01-01 00:00:00\n", "")))
        .containsExactly(row(Timestamps.parse(instant)), row(0L));
  }

  @Test
  void aYearOfTwoDigitsLiesInTheCenturyFromTheEarliestYear() throws IOException {
    assertThat(csv.rows(open("day\n12/31/49\n1/1/50\n", "earliest_year=1950")))
        .containsExactly(row(day("2049-12-31")), row(day("1950-01-01")));
  }

  @Test
  void aDoubtfulColumnFailsOnlyItsOwnReadsAndOptionsSettleIt() throws IOException {
    String text = "id,price\n1,n/a\n2,5\n";
    assertThat(Rows.collect(csv.scan(open(text, ""), List.of(0, 0)), csv.scope))
        .containsExactly(row(1L, 1L), row(2L, 2L));
    assertThat(csv.rows(open(text, "null_values=-, n/a")))
        .containsExactly(row(1L, null), row(2L, 5L));
    assertThat(csv.rows(open(text, "text_columns=Price")))
        .containsExactly(row(1L, "n/a"), row(2L, "5"));
  }

  @Test
  void aSingleColumnKeepsItsPunctuation() throws IOException {
    assertThat(csv.rows(open("tags\na;b\nc;d\n", ""))).containsExactly(row("a;b"), row("c;d"));
  }

  @Test
  void columnsWithoutANameAreNumbered() throws IOException {
    SourceTable headless = open("1,TRUE\n2,\n", "has_header=false");
    assertThat(headless.fields()).extracting(Field::name).containsExactly("column_1", "column_2");
    assertThat(csv.rows(headless)).containsExactly(row(1L, true), row(2L, null));
    assertThat(open(",Brand\n0,x\n", "").fields())
        .extracting(Field::name)
        .containsExactly("column_1", "Brand");
  }

  @Test
  void aLateValueWidensTheColumnOrPastTheSampleIsAnError() throws IOException {
    String text = "n\n" + "1\n".repeat(20_000) + "1.5\n";
    assertThat(csv.rows(open(text, "")).getLast()).isEqualTo(row(1.5));
    assertThatThrownBy(() -> csv.rows(open(text, "schema_infer_max_records=100")))
        .hasMessageContainingAll("line 20002: '1.5'", "schema_infer_max_records");
  }

  @Test
  void aRowOfTotalsPastTheSampleIsNamedToo() {
    String text = "item,n\n" + "x,1\n".repeat(9) + "Total,9\n";
    assertThatThrownBy(() -> csv.rows(open(text, "schema_infer_max_records=2")))
        .hasMessageContainingAll("line 11: 'Total'", "has_totals_row");
  }

  @Test
  void textInAnotherEncodingNeedsTheOption() throws IOException {
    for (var charset : List.of(ISO_8859_1, UTF_16)) {
      Files.writeString(csv.file, "name\n" + "x\n".repeat(20_000) + "Café\n", charset);
      assertThatThrownBy(() -> table(csv.source(CACHED, Map.of())))
          .hasMessageContainingAll("not valid UTF-8", "encoding");
      assertThat(csv.rows(table(csv.source(CACHED, Map.of("encoding", charset.name())))).getLast())
          .isEqualTo(row("Café"));
    }
  }

  @Test
  void randomRowsComeBackFromTheCacheAndFromAStream() throws IOException {
    Random random = new Random(4);
    StringBuilder text = new StringBuilder("id,n,x,flag,note\n");
    List<List<@Nullable Object>> rows = new ArrayList<>();
    List<String> pieces =
        List.of("a", " ", ",", ";", "\"", "\n", "\r\n", "\r", "é", "😀", "\\", "#");
    for (long id = 0; id < 20_000; id++) {
      String note =
          String.join("", random.ints(6, 0, pieces.size()).mapToObj(pieces::get).toList());
      List<@Nullable Object> row =
          row(id, random.nextLong(), random.nextGaussian() * 1e7, random.nextBoolean(), note);
      row.set(random.nextInt(1, 5), null);
      rows.add(row);
      for (Object cell : row) {
        text.append(
            cell instanceof String s
                ? '"' + s.replace("\"", "\"\"") + '"'
                : cell == null ? "" : cell);
        text.append(',');
      }
      text.setCharAt(text.length() - 1, '\n');
    }
    csv.write(text.toString());
    assertThat(csv.rows(table(csv.source(CACHED, Map.of())))).isEqualTo(rows);
    assertThat(csv.rows(table(csv.source(STREAMED, Map.of())))).isEqualTo(rows);
  }
}
