package dev.tributary.exec;

import dev.tributary.algebra.Plan;
import dev.tributary.batch.Batch;
import dev.tributary.batch.Scope;
import dev.tributary.source.Connector;
import dev.tributary.source.SourceColumn;
import dev.tributary.source.SourceQuery;
import dev.tributary.source.SourceTable;
import dev.tributary.testing.MemoryTable;
import io.smallrye.mutiny.Multi;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.LongConsumer;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;

/** A table whose stream a test alters and watches. */
final class TappedTable implements SourceTable, Connector {
  final AtomicInteger subscriptions = new AtomicInteger();
  final AtomicInteger running = new AtomicInteger();
  final AtomicInteger batches = new AtomicInteger();

  private final MemoryTable table;
  private final UnaryOperator<Multi<Batch>> change;

  TappedTable(MemoryTable table, UnaryOperator<Multi<Batch>> change) {
    this.table = table;
    this.change = change;
  }

  TappedTable(MemoryTable table) {
    this(table, UnaryOperator.identity());
  }

  /** A table of one BIGINT column whose source never answers. */
  static TappedTable silent() {
    return new TappedTable(Data.numbers(0, 1), _ -> Multi.createFrom().nothing());
  }

  Plan fetch() {
    return new Plan.Fetch(
        new Plan.Scan(this, IntStream.range(0, columns().size()).boxed().toList()));
  }

  @Override
  public List<String> path() {
    return table.path();
  }

  @Override
  public long estimatedRows() {
    return table.estimatedRows();
  }

  @Override
  public List<SourceColumn> columns() {
    return table.columns();
  }

  @Override
  public Connector connector() {
    return this;
  }

  @Override
  public Offer offer(Plan plan) {
    SourceQuery query = (SourceQuery) table.offer(plan);
    return new SourceQuery() {
      @Override
      public String text() {
        return query.text();
      }

      @Override
      public Multi<Batch> read(Scope scope, LongConsumer received) {
        subscriptions.incrementAndGet();
        running.incrementAndGet();
        return change
            .apply(query.read(scope, received))
            .invoke(batch -> received.accept(8L * batch.rows()))
            .invoke(batches::incrementAndGet)
            .onTermination()
            .invoke(running::decrementAndGet);
      }
    };
  }
}
