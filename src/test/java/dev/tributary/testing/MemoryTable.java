package dev.tributary.testing;

import dev.tributary.algebra.Plan;
import dev.tributary.batch.Batch;
import dev.tributary.batch.Field;
import dev.tributary.batch.Scope;
import dev.tributary.source.Connector;
import dev.tributary.source.SourceColumn;
import dev.tributary.source.SourceQuery;
import dev.tributary.source.SourceTable;
import io.smallrye.mutiny.Multi;
import java.util.List;
import java.util.function.LongConsumer;
import org.jspecify.annotations.Nullable;

/**
 * A source of boxed rows that takes only bare Scans. Unlike a held table, it outlives a query, and
 * the planner treats it as any other source.
 */
public final class MemoryTable implements SourceTable, Connector {
  private final List<String> path;
  private final List<Field> fields;
  private final List<List<@Nullable Object>> rows;
  private final int batchSize;

  public MemoryTable(
      List<String> path, List<Field> fields, List<List<@Nullable Object>> rows, int batchSize) {
    this.path = path;
    this.fields = fields;
    this.rows = rows;
    this.batchSize = batchSize;
  }

  /** The plan that reads every column. */
  public Plan fetch() {
    return new Plan.Fetch(Plan.Scan.of(this));
  }

  @Override
  public List<String> path() {
    return path;
  }

  @Override
  public long estimatedRows() {
    return rows.size();
  }

  @Override
  public List<SourceColumn> columns() {
    return fields.stream()
        .map(f -> new SourceColumn(f.name(), f.type(), true, f.type().toString(), "memory"))
        .toList();
  }

  @Override
  public Connector connector() {
    return this;
  }

  @Override
  public Offer offer(Plan plan) {
    if (!(plan instanceof Plan.Scan scan)) {
      return new Refusal("a table in memory is only scanned");
    }
    return new SourceQuery() {
      @Override
      public String text() {
        return "scan " + String.join(".", path) + " " + scan.columns();
      }

      @Override
      public Multi<Batch> read(Scope scope, LongConsumer received) {
        List<List<@Nullable Object>> narrowed =
            rows.stream()
                .map(row -> Rows.row(scan.columns().stream().map(row::get).toArray()))
                .toList();
        return Rows.stream(scan.types(), narrowed, batchSize, scope);
      }
    };
  }
}
