package dev.tributary.source.iceberg;

import dev.tributary.storage.Location;
import dev.tributary.storage.S3Options;
import dev.tributary.storage.Store;
import dev.tributary.testing.IcebergTable;
import dev.tributary.testing.MinioServer;
import io.vertx.core.Vertx;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.iceberg.PartitionSpec;

/** A warehouse in MinIO. Its tables are written to a directory, and copied by {@link #publish}. */
record Bucket(Path directory, String url) {
  Bucket(Path directory) {
    this(directory, "s3://" + MinioServer.shared().createBucket() + "/warehouse");
  }

  /** The table {@code db.name}, whose metadata spells its location as Spark does. */
  IcebergTable create(String name, PartitionSpec spec, Map<String, String> properties) {
    String location = url.replace("s3:", "s3a:") + "/db/" + name;
    return IcebergTable.create(
        directory.resolve("db/" + name), location, spec.schema(), spec, properties);
  }

  /** Copies the new files, a table's metadata files last and in their order. */
  void publish() {
    Vertx vertx = Vertx.vertx();
    S3Options options = new S3Options(MinioServer.environment(MinioServer.shared().url()), null);
    try (Store store = Location.parse(url).open(options, vertx);
        Stream<Path> files = Files.walk(directory)) {
      Comparator<Path> order = Comparator.comparing(file -> file.toString().endsWith(".json"));
      for (Path file : files.filter(Files::isRegularFile).sorted().sorted(order).toList()) {
        String name = directory.relativize(file).toString();
        if (store.find(name) == null) {
          store.replace(name, Files.readAllBytes(file), null);
        }
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    } finally {
      vertx.close();
    }
  }
}
