package dev.tributary.job.parquet;

import static dev.tributary.testing.ParquetReaders.duckDb;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tributary.batch.Timestamps;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ManifestTest {
  /**
   * An export in format version 1, left by a run that died before it deleted a replaced file. Every
   * later release must carry it on, so it is never edited: a new version gets a sample of its own.
   */
  private static final Path SAMPLE = Path.of("src/test/resources/parquet/export-v1");

  @TempDir Path scratch;

  private static String sample() throws IOException {
    return Files.readString(SAMPLE.resolve(ManifestJson.NAME));
  }

  @Test
  void anExportOfVersionOneIsCarriedOn() throws IOException {
    try (Stream<Path> files = Files.walk(SAMPLE);
        Place place = Place.directory(scratch);
        Exports exports = new Exports()) {
      for (Path file : files.toList()) {
        Files.copy(file, Path.of(place.path()).resolve(SAMPLE.relativize(file)));
      }
      assertThat(place.manifest().contents().watermark())
          .isEqualTo(Timestamps.parse("2024-01-02T10:00:00.000000002"));
      exports.write(
          "cpu,host=a v=99i 2024-01-01T10:00",
          "cpu,host=a v=20i 2024-01-02T10:00:00.000000002",
          "cpu,host=a v=3i 2024-01-03T10:00");

      exports.succeed(
          exports.job("SELECT * FROM cpu", place, "mode: incremental, partition_by: day(time)"));

      assertThat(place.query("SELECT v FROM t ORDER BY time")).containsExactly("1", "20", "3");
      place.assertSettled();
    }
  }

  @Test
  void theManualsQueryReadsOnlyTheCommittedFiles() throws IOException {
    String manual = Files.readString(Path.of("docs/exports.md"));
    String sql = manual.replaceFirst("(?s).*```sql\n(.*?)```.*", "$1");

    assertThat(duckDb(sql.replace("archive/cpu", SAMPLE.toString()))).containsExactly("2");
    assertThat(duckDb("SELECT count(*) FROM '" + SAMPLE + "/**/*.parquet'")).containsExactly("3");
  }

  @Test
  void whatIsWrittenIsStillVersionOne() throws IOException {
    assertThat(ManifestJson.write(ManifestJson.read(sample().getBytes(UTF_8))))
        .asString(UTF_8)
        .isEqualTo(sample());
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
          "format_version" : 1 | "format_version" : 2, "files" : [7] | newer than this release's 1
          "format_version"     | "version"                           | 'format_version' is missing
          "files"              | "paths"                             | 'files' is missing
          "rows" : 1           | "rows" : "one"                      | 'rows' is missing or of the wrong type
          date=2024-01-01/     | ../                                 | is not a file of an export
          part-000001-00001-   | notes-                              | is not a file of an export
          2024-01-02T10        | yesterday                           | is not a date or time
          ]                    | ``                                  | it is not JSON
          """)
  void aNewerOrDamagedManifestIsRefused(String text, String replacement, String reason) {
    assertThatThrownBy(() -> ManifestJson.read(sample().replace(text, replacement).getBytes(UTF_8)))
        .isInstanceOf(IOException.class)
        .hasMessageContaining(reason);
  }
}
