package dev.tributary.source.parquet;

import dev.tributary.batch.QueryException;
import dev.tributary.fuzz.FuzzTarget;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;

/** A Parquet file: its footer, page headers, codecs and encodings. */
public class ParquetFuzz implements FuzzTarget {
  /** Those of DuckDB have no checksums, which would stop a change short of the decoders. */
  @Override
  public List<byte[]> seeds() {
    List<byte[]> seeds = new ArrayList<>();
    try (Connection connection = DriverManager.getConnection("jdbc:duckdb:");
        java.sql.Statement statement = connection.createStatement()) {
      Path file = Files.createTempFile("seed", ".parquet");
      for (String column :
          List.of(
              "n * n",
              "nullif(n % 3, 0)",
              "'é' || n",
              "'é' || n % 2",
              "n / 7",
              "n % 2 = 0",
              "(n * 1e9)::DECIMAL(30, 2)",
              "make_timestamp(n)",
              "[{'a': range(n % 3), 'b': MAP {n: 'x'}}, NULL]")) {
        for (String options :
            List.of(
                "'uncompressed', PARQUET_VERSION V2", "'snappy'", "'brotli'", "'lz4'", "'zstd'")) {
          statement.execute(
              "COPY (SELECT %s AS c FROM range(40) r(n)) TO '%s' (COMPRESSION %s)"
                  .formatted(column, file, options));
          seeds.add(Files.readAllBytes(file));
        }
      }
      Files.delete(file);
    } catch (SQLException | IOException e) {
      throw new IllegalStateException(e);
    }
    return seeds;
  }

  @Override
  public void accept(byte[] input) {
    try {
      AnyFile.read(input);
    } catch (QueryException refused) {
      // The query fails with this message.
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
