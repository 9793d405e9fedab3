package dev.tributary.source.files;

import dev.tributary.batch.Field;
import dev.tributary.batch.Type;
import dev.tributary.format.parquet.Codec;
import dev.tributary.storage.Store;
import dev.tributary.testing.FaultContract;
import dev.tributary.testing.FileSources;
import dev.tributary.testing.MinioServer;
import dev.tributary.testing.Rows;
import java.net.URI;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.IntStream;

/** Parquet files on a real S3 server. CSV files are read by the same requests. */
class S3FaultsIT extends FaultContract {
  private final MinioServer minio = MinioServer.shared();
  private final String bucket = "s3://" + minio.createBucket();

  @Override
  protected int port() {
    return URI.create(minio.url()).getPort();
  }

  @Override
  protected String password() {
    return MinioServer.KEY;
  }

  @Override
  protected void write(String table, String column, List<?> values) {
    Type type =
        switch (values.getFirst()) {
          case Long _ -> Type.BIGINT;
          case Double _ -> Type.DOUBLE;
          default -> Type.VARCHAR;
        };
    List<Field> fields = List.of(new Field("id", Type.BIGINT), new Field(column, type));
    List<List<Object>> rows =
        IntStream.range(0, values.size()).mapToObj(i -> Rows.row((long) i, values.get(i))).toList();
    try (Store store = FileSources.store(bucket)) {
      FileSources.put(
          store, table + ".parquet", FileSources.parquet(fields, rows, 600, Codec.NONE, Set.of()));
    }
  }

  @Override
  protected Map<String, ?> source(String table, int port, Path passwordFile) {
    Map<String, String> options =
        Map.of(
            "aws_endpoint",
            "http://127.0.0.1:" + port,
            "aws_access_key_id_env",
            "AWS_ACCESS_KEY_ID",
            "aws_secret_access_key_file",
            passwordFile.toString());
    return Map.of("type", "parquet", "path", bucket + "/" + table + ".parquet", "options", options);
  }

  @Override
  protected Map<String, String> environment() {
    return MinioServer.environment(minio.url());
  }

  /** A request for a range leaves nothing running. */
  @Override
  protected boolean isReading() {
    return false;
  }

  @Override
  protected boolean resumesAtAPage() {
    return true;
  }
}
