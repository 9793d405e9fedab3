package dev.tributary.source.files;

import static dev.tributary.testing.ParquetReaders.duckDb;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.tributary.storage.Store;
import dev.tributary.testing.Deployment;
import dev.tributary.testing.FileSources;
import dev.tributary.testing.MinioServer;
import dev.tributary.testing.Reply;
import dev.tributary.testing.Tributary;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.zip.GZIPOutputStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Parquet and CSV files through the packaged program. */
class FilesIT {
  private static final List<String> CODECS =
      List.of("uncompressed", "snappy", "gzip", "zstd", "lz4", "brotli");

  @Test
  void everyCodecIsReadFromADirectoryS3AndMemoryAndJoinedWithCsv(@TempDir Path directory)
      throws IOException {
    String bucket = "s3://" + MinioServer.shared().createBucket();
    ByteArrayOutputStream names = new ByteArrayOutputStream();
    try (OutputStream out = new GZIPOutputStream(names)) {
      out.write("n;name\n7;sieben\n".getBytes(UTF_8));
    }
    try (Store store = FileSources.store(bucket)) {
      FileSources.put(store, "names/größe=1/a.csv.gz", names.toByteArray());
      for (String codec : CODECS) {
        String name = "codec=" + codec + "/a.parquet";
        Files.createDirectories(directory.resolve(name).getParent());
        duckDb(
            """
            COPY (SELECT n, 'é' || n %% 5 AS text, (n / 4)::DECIMAL(30, 2) AS price, [{'x': n}] AS nested,
              make_timestamp(n * 1000000) AS time FROM range(20000) r(n))
            TO '%s' (COMPRESSION '%s', PARQUET_VERSION V2, ROW_GROUP_SIZE 4096); SELECT 1
            """
                .formatted(directory.resolve(name), codec));
        FileSources.put(store, "data/" + name, Files.readAllBytes(directory.resolve(name)));
      }
    }
    Path cut = directory.resolve("codec=zstd/a.parquet");
    Deployment files =
        new Deployment()
            .source("local", Map.of("type", "parquet", "path", directory.toString()))
            .source("remote", Map.of("type", "parquet", "path", bucket + "/data/*/*.parquet"))
            .source(
                "cached",
                Map.of("type", "parquet", "path", directory.toString(), "enable_cache", true))
            .source("names", Map.of("type", "csv", "path", bucket + "/names"));
    for (String table : List.of("local", "remote", "cached")) {
      files.pipeline(
          table,
          "SELECT count(DISTINCT codec) AS codecs, name, text, price, nested, time, names.\"größe\" AS size FROM %s t JOIN names ON t.n = names.n GROUP BY 2, 3, 4, 5, 6, 7"
              .formatted(table));
    }
    JsonNode expected =
        Reply.parse(
            """
            [{"codecs": 6, "name": "sieben", "text": "é2", "price": 1.75, "nested": [{"x": 7}], "time": "1970-01-01T00:00:07", "size": 1}]
            """);

    try (Tributary server =
        files
            .launchAlone()
            .environment(MinioServer.environment(MinioServer.shared().url()))
            .start()) {
      assertThat(server.execute("local", "{}").data()).isEqualTo(expected);
      assertThat(server.execute("remote", "{}").data()).isEqualTo(expected);

      Files.write(cut, Arrays.copyOf(Files.readAllBytes(cut), 1000));
      assertThat(server.execute("local", "{}").text())
          .contains("codec=zstd/a.parquet", "cut short");
      assertThat(server.execute("cached", "{}").data()).isEqualTo(expected);
    }
  }
}
