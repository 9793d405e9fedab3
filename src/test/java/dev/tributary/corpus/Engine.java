package dev.tributary.corpus;

import dev.tributary.SourceTypes;
import dev.tributary.batch.Batch;
import dev.tributary.batch.Disk;
import dev.tributary.batch.Memory;
import dev.tributary.batch.Scope;
import dev.tributary.config.ContextFile;
import dev.tributary.config.SourceDefinition;
import dev.tributary.exec.Observer;
import dev.tributary.plan.BoundQuery;
import dev.tributary.plan.PreparedQuery;
import dev.tributary.source.Source;
import dev.tributary.source.SourceServices;
import dev.tributary.source.SourceTable;
import dev.tributary.source.SourceType;
import dev.tributary.testing.Eventually;
import dev.tributary.testing.MemoryTable;
import dev.tributary.testing.Rows;
import io.vertx.core.Vertx;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.ForkJoinPool;
import java.util.function.Consumer;

/** Runs queries in this process, over one placement of a deployment's tables. */
public final class Engine implements AutoCloseable {
  private static final Duration PATIENCE = Duration.ofMinutes(1);
  public static final long MEMORY_BYTES = 512L << 20;

  private final Memory memory;
  private final List<Source> sources = new ArrayList<>();
  private final List<SourceTable> tables = new ArrayList<>();

  public Engine(Vertx vertx, Deployment deployment, Placement placement) {
    this(List.of(), MEMORY_BYTES);
    SourceServices services =
        new SourceServices(vertx, Deployment.environment(placement), PATIENCE, 16);
    List<SourceType> types = SourceTypes.all(services);
    for (SourceDefinition definition : ContextFile.load(deployment.context(placement))) {
      SourceType type =
          types.stream().filter(t -> t.name().equals(definition.type())).findAny().orElseThrow();
      sources.add(type.create(definition));
      tables.addAll(sources.getLast().tables().await().atMost(PATIENCE));
    }
  }

  /** Over flat tables in memory, each a source that only scans, in batches of a few rows. */
  public Engine(List<TableData> data, long queryBytes) {
    Disk disk = new Disk(Path.of(System.getProperty("java.io.tmpdir")), MEMORY_BYTES);
    memory = new Memory(MEMORY_BYTES, queryBytes, ForkJoinPool.commonPool(), 2, disk);
    data.forEach(
        table ->
            tables.add(
                new MemoryTable(List.of(table.name()), table.fields(), table.boxedRows(), 7)));
  }

  public BoundQuery plan(String sql, Map<String, Object> parameters, boolean pushdown) {
    return PreparedQuery.prepare(sql, tables, pushdown)
        .bind(parameters, Runnable::run)
        .await()
        .atMost(PATIENCE);
  }

  public List<List<Object>> rows(BoundQuery query, Observer observer) {
    List<List<Object>> rows = new ArrayList<>();
    run(query, observer, batch -> rows.addAll(Rows.of(batch)));
    return rows;
  }

  /** Lends each batch of the result to {@code reader}. */
  void run(BoundQuery query, Observer observer, Consumer<Batch> reader) {
    try (Scope scope = memory.open(UUID.randomUUID().toString())) {
      query
          .run(scope, observer)
          .invoke(
              batch -> {
                try (batch) {
                  reader.accept(batch);
                }
              })
          .onItem()
          .ignoreAsUni()
          .await()
          .atMost(PATIENCE);
    }
  }

  /** Throws if a query left memory or disk in use. */
  @Override
  public void close() {
    sources.forEach(Source::close);
    // A stage that is still returning holds its memory a moment longer.
    Eventually.holds(() -> memory.allocatedBytes() == 0 && memory.disk().usedBytes() == 0);
    memory.close();
  }
}
