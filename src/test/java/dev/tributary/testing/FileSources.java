package dev.tributary.testing;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.Lists;
import dev.tributary.algebra.Plan;
import dev.tributary.batch.Batch;
import dev.tributary.batch.Disk;
import dev.tributary.batch.Field;
import dev.tributary.batch.Memory;
import dev.tributary.batch.Scope;
import dev.tributary.config.SourceDefinition;
import dev.tributary.exec.Observer;
import dev.tributary.format.parquet.Codec;
import dev.tributary.format.parquet.Pages;
import dev.tributary.format.parquet.ParquetOptions;
import dev.tributary.format.parquet.ParquetSchema;
import dev.tributary.format.parquet.ParquetWriter;
import dev.tributary.format.parquet.RowGroupBuffer;
import dev.tributary.source.Source;
import dev.tributary.source.SourceServices;
import dev.tributary.source.SourceTable;
import dev.tributary.source.SourceType;
import dev.tributary.source.csv.CsvSourceType;
import dev.tributary.source.parquet.ParquetSourceType;
import dev.tributary.storage.Location;
import dev.tributary.storage.S3Options;
import dev.tributary.storage.Store;
import io.smallrye.mutiny.Multi;
import io.vertx.core.Vertx;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.IntStream;

/**
 * Sources named {@code t} over files, in this process. Closing it checks that no memory is left.
 */
public final class FileSources implements AutoCloseable {
  public static final Duration PATIENCE = Duration.ofMinutes(1);
  private static final Vertx VERTX = Vertx.vertx();

  private final Map<String, String> environment =
      new HashMap<>(MinioServer.environment("http://127.0.0.1:1"));
  private final SourceServices services = new SourceServices(VERTX, environment, PATIENCE, 4);
  private final List<SourceType> types =
      List.of(new ParquetSourceType(services), new CsvSourceType(services));
  private final List<Source> sources = new ArrayList<>();
  private final ExecutorService workers = Executors.newFixedThreadPool(3);
  public final Memory memory;

  /** What one query gave, and the bytes that it read for that. */
  public record Read(List<List<Object>> rows, long bytes) {}

  public FileSources() {
    this(1 << 28);
  }

  public FileSources(long limit) {
    this.memory = new Memory(limit, limit, workers, 3, new Disk(Path.of(""), 0));
  }

  /** The options are keys and values in turn, and may include {@code enable_cache}. */
  public Source source(String type, Object path, String... options) {
    Map<String, String> given = new HashMap<>();
    for (int i = 0; i < options.length; i += 2) {
      given.put(options[i], options[i + 1]);
    }
    boolean cached = given.remove("enable_cache") != null;
    SourceDefinition definition =
        new SourceDefinition(
            "t",
            type,
            path.toString(),
            null,
            given,
            false,
            false,
            cached,
            null,
            "ctx.yaml",
            Map.of());
    sources.add(
        types.stream()
            .filter(it -> it.name().equals(type))
            .findAny()
            .orElseThrow()
            .create(definition));
    return sources.getLast();
  }

  public SourceTable parquet(Object path, String... options) {
    return table(source("parquet", path, options));
  }

  public SourceTable csv(Object path, String... options) {
    return table(source("csv", path, options));
  }

  public static SourceTable table(Source source) {
    return source.tables().await().atMost(PATIENCE).getFirst();
  }

  /** Each column's name and type. */
  public static List<String> columns(SourceTable table) {
    return table.fields().stream().map(field -> field.name() + " " + field.type()).toList();
  }

  public List<List<Object>> rows(SourceTable table) {
    return read("SELECT * FROM t", table).rows;
  }

  public Read read(String sql, SourceTable... tables) {
    AtomicLong bytes = new AtomicLong();
    Observer.Step counted =
        new Observer.Step() {
          @Override
          public void bytes(long count) {
            bytes.addAndGet(count);
          }
        };
    Observer observer =
        new Observer() {
          @Override
          public Step fetching(Plan.Fetch fetch, String source, String text) {
            return source.equals("t") ? counted : Step.NONE;
          }
        };
    try (Scope scope = memory.open("test")) {
      Multi<Batch> batches = new Queries(List.of(tables)).bind(sql, true).run(scope, observer);
      return new Read(Rows.collect(batches, scope), bytes.get());
    }
  }

  /** A bucket or a directory, as the tests' own way to it. */
  public static Store store(String location) {
    return Location.parse(location)
        .open(new S3Options(MinioServer.environment(MinioServer.shared().url()), null), VERTX);
  }

  /** Creates or replaces a file. */
  public static void put(Store store, String name, byte[] content) {
    try {
      Store.Versioned old = store.read(name);
      assertThat(store.replace(name, content, old == null ? null : old.version())).isNotNull();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** A file from our own writer, with row groups of at most so many rows. */
  public static byte[] parquet(
      List<Field> fields,
      List<List<Object>> rows,
      int groupRows,
      Codec codec,
      Set<String> unsigned) {
    ParquetOptions options =
        new ParquetOptions(codec, ParquetOptions.Precision.NANOS, 1 << 26, unsigned, Map.of());
    ParquetSchema schema = new ParquetSchema(fields, options);
    ParquetWriter writer = new ParquetWriter(schema);
    ByteArrayOutputStream out = new ByteArrayOutputStream();
    try (Memory memory = new Memory(1 << 28, 1 << 28, Runnable::run);
        Scope scope = memory.open("write")) {
      for (List<List<Object>> some : Lists.partition(rows, groupRows)) {
        Batch batch = Rows.batch(fields.stream().map(Field::type).toList(), some, scope.arena());
        RowGroupBuffer group = new RowGroupBuffer(schema, new Pages(schema));
        assertThat(
                group.add(
                    batch.columns(), IntStream.range(0, some.size()).toArray(), 0, some.size()))
            .isEqualTo(some.size());
        writer.append(group, out);
      }
      writer.finish(out);
      return out.toByteArray();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  @Override
  public void close() {
    sources.forEach(Source::close);
    Eventually.holds(() -> memory.allocatedBytes() == 0);
    workers.shutdown();
  }
}
