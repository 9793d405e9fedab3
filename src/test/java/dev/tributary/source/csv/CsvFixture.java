package dev.tributary.source.csv;

import dev.tributary.algebra.Plan;
import dev.tributary.batch.Batch;
import dev.tributary.batch.Memory;
import dev.tributary.batch.Scope;
import dev.tributary.config.SourceDefinition;
import dev.tributary.source.Source;
import dev.tributary.source.SourceQuery;
import dev.tributary.source.SourceServices;
import dev.tributary.source.SourceTable;
import dev.tributary.testing.Rows;
import io.smallrye.mutiny.Multi;
import io.vertx.core.Vertx;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ForkJoinPool;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** One file, and sources that read it. */
final class CsvFixture implements AutoCloseable {
  static final Duration PATIENCE = Duration.ofMinutes(1);
  static final long CACHED = 1 << 26;
  static final long STREAMED = 0;

  private static final SourceServices SERVICES =
      new SourceServices(Vertx.vertx(), Map.of(), PATIENCE, 4);

  final Path file;
  final Memory memory = new Memory(1 << 26, 1 << 26, ForkJoinPool.commonPool());
  final Scope scope = memory.open("csv");

  CsvFixture(Path directory) {
    this.file = directory.resolve("t.csv");
  }

  /** The time never changes, so it tells nothing, and no read waits for the file to settle. */
  void write(String text) throws IOException {
    Files.setLastModifiedTime(Files.writeString(file, text), FileTime.fromMillis(0));
  }

  Source source(long cacheBytes, Map<String, String> options) {
    return create(cacheBytes, file.toString(), options, "");
  }

  /** {@code flag} is the key that is not at its default, if any. */
  static Source create(
      long cacheBytes, @Nullable String path, Map<String, String> options, String flag) {
    return new CsvSourceType(SERVICES, cacheBytes)
        .create(
            new SourceDefinition(
                "t",
                "csv",
                path,
                null,
                options,
                flag.equals("hierarchy_level"),
                flag.equals("access_mode"),
                flag.equals("enable_cache"),
                null,
                "ctx.yaml",
                Map.of()));
  }

  static SourceTable table(Source source) {
    return source.tables().await().atMost(PATIENCE).getFirst();
  }

  Multi<Batch> scan(SourceTable table, List<Integer> columns) {
    return ((SourceQuery) table.connector().offer(new Plan.Scan(table, columns)))
        .read(scope, _ -> {});
  }

  List<List<@Nullable Object>> rows(SourceTable table) {
    return Rows.collect(
        scan(table, IntStream.range(0, table.columns().size()).boxed().toList()), scope);
  }

  @Override
  public void close() {
    scope.close();
  }
}
