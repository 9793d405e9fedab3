package dev.tributary.source.parquet;

import static dev.tributary.testing.Rows.row;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tributary.batch.Field;
import dev.tributary.batch.QueryException;
import dev.tributary.batch.Type;
import dev.tributary.format.parquet.Codec;
import dev.tributary.testing.FileSources;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Collections;
import java.util.HexFormat;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.LongStream;
import org.apache.parquet.format.CompressionCodec;
import org.apache.parquet.format.FileMetaData;
import org.apache.parquet.format.SchemaElement;
import org.apache.parquet.format.Util;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A file that is not what it claims to be is refused by name, in little memory. */
class DamagedFilesTest {
  private static final byte[] OURS =
      FileSources.parquet(
          List.of(new Field("n", Type.BIGINT), new Field("words", Type.list(Type.VARCHAR))),
          LongStream.range(0, 50).mapToObj(n -> row(n * n, row("a" + n % 3, null))).toList(),
          50,
          Codec.NONE,
          Set.of());

  private static int footerStart(byte[] file) {
    return file.length
        - 8
        - ByteBuffer.wrap(file).order(ByteOrder.LITTLE_ENDIAN).getInt(file.length - 8);
  }

  private static byte[] withFooter(byte[] footer) {
    int start = footerStart(OURS);
    return ByteBuffer.allocate(start + footer.length + 8)
        .order(ByteOrder.LITTLE_ENDIAN)
        .put(OURS, 0, start)
        .put(footer)
        .putInt(footer.length)
        .put(OURS, 0, 4)
        .array();
  }

  private static byte[] edited(Consumer<FileMetaData> change) throws IOException {
    FileMetaData metadata =
        Util.readFileMetaData(new ByteArrayInputStream(OURS, footerStart(OURS), OURS.length));
    change.accept(metadata);
    ByteArrayOutputStream footer = new ByteArrayOutputStream();
    Util.writeFileMetaData(metadata, footer);
    return withFooter(footer.toByteArray());
  }

  private static void assertRefused(byte[] file, String reason) {
    assertThatThrownBy(() -> AnyFile.read(file))
        .isInstanceOf(QueryException.class)
        .hasMessageContainingAll("Source 't': f.parquet: ", reason);
  }

  @Test
  void aFileThatIsCutShortAnywhereIsRefused() {
    for (int length = 0; length < OURS.length; length++) {
      assertRefused(Arrays.copyOf(OURS, length), "cut short");
    }
  }

  @Test
  void aChangedByteInAPageWithAChecksumNeverChangesARow() throws IOException {
    List<List<Object>> rows = AnyFile.read(OURS);
    int refused = 0;
    for (int at = 4; at < footerStart(OURS); at++) {
      byte[] file = OURS.clone();
      file[at] ^= 0x10;
      try {
        assertThat(AnyFile.read(file)).as("byte %d", at).isEqualTo(rows);
      } catch (QueryException e) {
        refused++;
      }
    }
    assertThat(refused).isGreaterThan(footerStart(OURS) * 9 / 10);
  }

  @Test
  void aFootersClaimsAreChecked() throws IOException {
    assertRefused(edited(it -> it.num_rows = 49), "counts of rows disagree");
    assertRefused(
        edited(it -> it.num_rows = it.row_groups.getFirst().num_rows = 49), "too many rows");
    assertRefused(
        edited(
            it ->
                it.row_groups.getFirst().columns.getFirst().meta_data.total_compressed_size =
                    1L << 40),
        "outside the file");
    assertRefused(
        edited(
            it ->
                it.row_groups.getFirst().columns.getFirst().meta_data.codec =
                    CompressionCodec.ZSTD),
        "not valid ZSTD");
    assertRefused(
        edited(
            it ->
                it.row_groups.getFirst().columns.getFirst().meta_data.codec = CompressionCodec.LZO),
        "LZO is not supported");
    assertRefused(
        edited(it -> it.schema.getFirst().num_children = Integer.MAX_VALUE), "not a tree");
    assertRefused(
        edited(
            it ->
                it.schema.addAll(
                    1, Collections.nCopies(100_000, new SchemaElement("g").setNum_children(1)))),
        "nested more than");
    // Version 1, and then a schema that claims two billion elements.
    assertRefused(withFooter(HexFormat.of().parseHex("150219fcffffffff07")), "footer is malformed");
    byte[] nested = new byte[200_000];
    Arrays.fill(nested, (byte) 0xfc);
    assertRefused(withFooter(nested), "footer is malformed");
  }

  @Test
  void theOlderFormsOfListsAreRead() throws IOException {
    byte[] tuples = edited(it -> it.schema.get(3).name = "words_tuple");
    byte[] bare = edited(it -> it.schema.get(2).setLogicalType(null).setConverted_type(null));

    assertThat(AnyFile.read(tuples).getFirst())
        .isEqualTo(row(0L, row(row("a0"), row((Object) null))));
    assertThat(AnyFile.read(bare).getFirst())
        .isEqualTo(row(0L, row(row(row("a0"), row((Object) null)))));
  }

  @Test
  void noChangeToOtherWritersFilesCausesAnyOtherFailure(@TempDir Path directory)
      throws IOException {
    WritersTest.python("write.py", directory, 12);
    Random random = new Random(1);
    int refused = 0;
    for (Path file : WritersTest.files(directory)) {
      byte[] whole = Files.readAllBytes(file);
      for (int i = 0; i < 60; i++) {
        byte[] changed = whole.clone();
        changed[random.nextInt(i % 4 == 0 ? whole.length : footerStart(whole))] =
            (byte) random.nextInt();
        try {
          AnyFile.read(changed);
        } catch (QueryException e) {
          refused++;
        }
      }
    }
    assertThat(refused).isGreaterThan(500);
  }
}
