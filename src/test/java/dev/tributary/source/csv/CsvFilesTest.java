package dev.tributary.source.csv;

import static dev.tributary.testing.FileSources.columns;
import static dev.tributary.testing.Rows.row;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tributary.source.SourceTable;
import dev.tributary.storage.Store;
import dev.tributary.testing.FileSources;
import dev.tributary.testing.MinioServer;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.zip.GZIPOutputStream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.ValueSource;

/** Several files, and gzip, in a directory and on a real S3 server. */
@ParameterizedClass
@ValueSource(booleans = {false, true})
class CsvFilesTest {
  @AutoClose final FileSources sources = new FileSources();
  @AutoClose final Store store;
  private final String root;

  CsvFilesTest(boolean inBucket, @TempDir Path directory) {
    this.root = inBucket ? "s3://" + MinioServer.shared().createBucket() : directory.toString();
    this.store = FileSources.store(root);
  }

  private SourceTable open(String path, String... options) {
    List<String> all = new ArrayList<>(List.of(options));
    all.addAll(List.of("aws_endpoint", MinioServer.shared().url()));
    return sources.csv(root + "/" + path, all.toArray(String[]::new));
  }

  private void put(String name, String text) {
    FileSources.put(store, name, text.getBytes(UTF_8));
  }

  /** A member for each text. */
  private static byte[] gzip(String... texts) throws IOException {
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    for (String text : texts) {
      try (OutputStream out = new GZIPOutputStream(bytes)) {
        out.write(text.getBytes(UTF_8));
      }
    }
    return bytes.toByteArray();
  }

  @Test
  void filesAreUnitedByNameEachInItsOwnLayout() throws IOException {
    put("d/1.csv", "id,price,day,code\n1,2,13/01/2024,12\n");
    put("d/2.tsv", "Day\tID\tprice\tnote\n1 Feb 2024\t2\t\thello\n");
    FileSources.put(store, "d/3.csv.gz", gzip("id;price;code\n3;1.234,5;007\n", "4;0,5;8\n"));
    put("d/4.csv", "id,price\n5,0.25\n");
    put("d/README.md", "not, a table");

    SourceTable table = open("d");

    assertThat(columns(table))
        .containsExactly("id BIGINT", "price DOUBLE", "day DATE", "code VARCHAR", "note VARCHAR");
    assertThat(sources.rows(table))
        .containsExactly(
            row(1L, 2.0, 19_735L, "12", null),
            row(2L, null, 19_754L, null, "hello"),
            row(3L, 1234.5, null, "007", null),
            row(4L, 0.5, null, "8", null),
            row(5L, 0.25, null, null, null));
    assertThat(sources.rows(open("d/*.csv"))).hasSize(2);
  }

  @Test
  void onlyFilesWithTheSameDelimiterSettleEachOthersSpellings() {
    put("d/1.csv", "Unit Price,day\n0.25,1/31/2024\n");
    put("d/2.csv", "unit_price,day\n\"1,234\",01/02/2024\n");
    assertThat(sources.rows(open("d"))).containsExactly(row(0.25, 19_753L), row(1234.0, 19_724L));
    put("d/3.csv", "unit price;day\n1.234;01.02.2024\n");
    SourceTable table = open("d");
    assertThatThrownBy(() -> sources.read("SELECT \"Unit Price\" FROM t", table))
        .hasMessageContainingAll("d/3.csv line 2: '1.234'", "decimal_separator");
    assertThatThrownBy(() -> sources.read("SELECT \"day\" FROM t", table))
        .hasMessageContainingAll("d/3.csv line 2: '01.02.2024'", "date_order");
  }

  @Test
  void aFileWhoseFirstLineIsNoHeaderIsNamed() {
    put("d/1.csv", "id,name\n1,x\n");
    for (String text : List.of("2,y\n3,z\n", "Exported by,Ann\nid,name\n2,y\n")) {
      put("d/2.csv", text);
      assertThatThrownBy(() -> open("d"))
          .hasMessageContainingAll("d/2.csv line 1: the header names no column", "skip_rows");
    }
  }

  @Test
  void aDoubtInOneFileNamesThatFile() {
    put("d/1.csv", "n\n1\n");
    put("d/2.csv", "n\nn/a\n");

    assertThatThrownBy(() -> sources.rows(open("d")))
        .hasMessageContaining("d/2.csv line 2: 'n/a' in column 'n' is not a BIGINT");
  }

  @Test
  void partitionsAreColumnsAndAreSkipped() {
    put("d/year=2023/a.csv", "n\n1\n");
    put("d/year=2024/a.csv", "n\n2\n");
    SourceTable table = open("d");

    FileSources.Read one = sources.read("SELECT * FROM t WHERE year = 2024", table);

    assertThat(one.rows()).containsExactly(row(2L, 2024L));
    assertThat(one.bytes()).isEqualTo(sources.read("SELECT * FROM t", table).bytes() / 2);
    assertThat(columns(open("d", "text_columns", "year"))).contains("year VARCHAR");
  }

  @Test
  void eachReadSeesTheFilesAsTheyAreThenUnlessTheyAreCached() throws IOException {
    put("d/a.csv", "n\n1\n");
    SourceTable table = open("d");
    SourceTable cached = open("d", "enable_cache", "true");

    put("d/a.csv", "n\n2\n");
    put("d/b.csv", "n\n3\n");
    assertThat(sources.rows(table)).containsExactly(row(2L), row(3L));
    store.delete("d/a.csv");
    assertThat(sources.rows(table)).containsExactly(row(3L));
    assertThat(sources.rows(cached)).containsExactly(row(1L));
  }

  @Test
  void aFileOfSeveralBlocksIsReadWhole() {
    put("a.csv", "n,text\n" + ("1," + "x".repeat(997) + "\n").repeat(5000));

    assertThat(sources.read("SELECT count(n), min(length(text)) FROM t", open("a.csv")).rows())
        .containsExactly(row(5000L, 997L));
  }

  @Test
  void gzipThatIsCutShortOrDamagedIsAnError() throws IOException {
    byte[] first = gzip("n\n1\n");
    byte[] whole = gzip("n\n1\n", "2\n3\n");
    for (int length :
        List.of(1, 12, first.length - 1, first.length + 1, first.length + 9, whole.length - 1)) {
      FileSources.put(store, "a.csv.gz", Arrays.copyOf(whole, length));
      assertThatThrownBy(() -> open("a.csv.gz"), "%d bytes", length)
          .hasMessageContaining("cut short, or is not valid gzip");
    }
    put("d/a.csv.zst", "x");
    assertThatThrownBy(() -> open("d")).hasMessageContaining("only gzip");
  }
}
