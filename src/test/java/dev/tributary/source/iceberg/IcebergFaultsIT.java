package dev.tributary.source.iceberg;

import static dev.tributary.testing.Rows.row;

import com.google.common.collect.Lists;
import dev.tributary.testing.FaultContract;
import dev.tributary.testing.IcebergTable;
import dev.tributary.testing.MinioServer;
import java.net.URI;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Schema;
import org.apache.iceberg.expressions.Expressions;
import org.junit.jupiter.api.io.TempDir;

/** Tables in MinIO. */
class IcebergFaultsIT extends FaultContract {
  @TempDir private static Path directory;

  private final Map<String, IcebergTable> tables = new HashMap<>();
  private Bucket bucket;

  @Override
  protected int port() {
    return URI.create(MinioServer.shared().url()).getPort();
  }

  @Override
  protected String password() {
    return MinioServer.KEY;
  }

  @Override
  protected void write(String name, String column, List<?> values) {
    bucket = bucket == null ? new Bucket(directory) : bucket;
    String type =
        switch (values.getFirst()) {
          case Long _ -> "long";
          case Double _ -> "double";
          default -> "string";
        };
    Schema schema = IcebergFixture.schema("id long", column + " " + type);
    IcebergTable table = tables.get(name);
    if (table == null) {
      table = bucket.create(name, PartitionSpec.builderFor(schema).build(), Map.of());
      tables.put(name, table);
    } else {
      table.table().newDelete().deleteFromRowFilter(Expressions.alwaysTrue()).commit();
      table
          .table()
          .updateSchema()
          .deleteColumn("v")
          .addColumn(column, schema.findType(column))
          .commit();
    }
    List<List<Object>> rows =
        IntStream.range(0, values.size()).mapToObj(id -> row((long) id, values.get(id))).toList();
    table.commit(
        Lists.partition(rows, 1500).stream().map(table::write).flatMap(List::stream).toList(),
        List.of());
    bucket.publish();
  }

  @Override
  protected Map<String, ?> source(String table, int port, Path passwordFile) {
    Map<String, String> options =
        Map.of(
            "namespace",
            "db",
            "table",
            table,
            "aws_endpoint",
            "http://127.0.0.1:" + port,
            "aws_access_key_id_env",
            "AWS_ACCESS_KEY_ID",
            "aws_secret_access_key_file",
            passwordFile.toString());
    return Map.of("type", "iceberg", "path", bucket.url(), "options", options);
  }

  /** Without retries, which {@code S3FaultsIT} has, each fault reaches the Iceberg library. */
  @Override
  protected Map<String, String> environment() {
    Map<String, String> variables =
        new HashMap<>(MinioServer.environment(MinioServer.shared().url()));
    variables.put("AWS_MAX_ATTEMPTS", "1");
    return variables;
  }

  /** A store has no query that could go on. */
  @Override
  protected boolean isReading() {
    return false;
  }

  @Override
  protected boolean resumesAtAPage() {
    return true;
  }
}
