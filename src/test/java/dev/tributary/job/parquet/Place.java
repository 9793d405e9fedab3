package dev.tributary.job.parquet;

import static dev.tributary.testing.ParquetReaders.duckDb;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import dev.tributary.job.parquet.Manifest.DataFile;
import dev.tributary.storage.Location;
import dev.tributary.storage.S3Options;
import dev.tributary.storage.Store;
import dev.tributary.testing.MinioServer;
import io.vertx.core.Vertx;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;

/** A destination, as its readers see it. */
final class Place implements AutoCloseable {
  private final Vertx vertx = Vertx.vertx();
  private final Path scratch;
  private final Location location;
  private final Store store;

  private Place(String path, Path scratch, Map<String, String> environment) {
    this.scratch = scratch;
    this.location = Location.parse(path);
    this.store = location.open(new S3Options(environment, null), vertx);
  }

  static Place directory(Path scratch) {
    return new Place(scratch + "/out", scratch, Map.of());
  }

  static Place bucket(Path scratch) {
    MinioServer minio = MinioServer.shared();
    return new Place(
        "s3://" + minio.createBucket() + "/out", scratch, MinioServer.environment(minio.url()));
  }

  String path() {
    return location.toString();
  }

  Store store() {
    return store;
  }

  /** Null before the first write. */
  Manifest manifest() {
    return unchecked(
        () -> {
          Store.Versioned file = store.read(ManifestJson.NAME);
          return file == null ? null : ManifestJson.read(file.content());
        });
  }

  List<String> committed() {
    return manifest().contents().files().stream().map(DataFile::path).toList();
  }

  /** What a reader finds by listing: all but the lease and the manifest's directory. */
  List<String> visible() {
    return names().stream()
        .filter(name -> !name.startsWith(Store.PRIVATE) || name.endsWith(".parquet"))
        .toList();
  }

  long unfinishedUploads() {
    return location instanceof Location.Bucket bucket
        ? MinioServer.shared().openUploads(bucket.name())
        : names().stream().filter(name -> name.startsWith(Store.PRIVATE + "uploads/")).count();
  }

  private List<String> names() {
    return unchecked(store::list).stream().map(Store.Entry::name).toList();
  }

  /** Asserts that a listing gives exactly the manifest's files, and that nothing else is left. */
  void assertSettled() {
    assertThat(visible()).containsExactlyInAnyOrderElementsOf(committed());
    assertThat(unfinishedUploads()).isZero();
  }

  /** Asks DuckDB, where {@code t} is all that a listing finds. */
  List<String> query(String sql) {
    return query(sql, visible());
  }

  List<String> query(String sql, List<String> files) {
    Path root = local(files);
    String list = files.stream().map(file -> "'" + root + "/" + file + "'").collect(joining(", "));
    return duckDb(
        "WITH t AS (FROM read_parquet([%s], union_by_name = true)) %s".formatted(list, sql));
  }

  /** A directory with these files: the destination itself, or a copy from the bucket. */
  Path local(List<String> files) {
    if (location instanceof Location.Directory directory) {
      return directory.path();
    }
    return unchecked(
        () -> {
          Path copy = Files.createTempDirectory(scratch, "copy");
          for (String name : files) {
            Files.createDirectories(copy.resolve(name).getParent());
            Files.write(copy.resolve(name), store.read(name).content());
          }
          return copy;
        });
  }

  interface Step<T> {
    T run() throws IOException;
  }

  static <T> T unchecked(Step<T> step) {
    try {
      return step.run();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  @Override
  public void close() {
    store.close();
    vertx.close();
  }
}
