package dev.tributary.source;

import dev.tributary.algebra.Plan;
import dev.tributary.batch.Batch;
import dev.tributary.batch.Column;
import dev.tributary.batch.Scope;
import dev.tributary.batch.Type;
import io.smallrye.mutiny.Multi;
import java.util.List;
import java.util.Set;
import java.util.function.LongConsumer;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/**
 * A small result that a query has fetched ahead, as a table for the rest of that query. It lives
 * until the query's scope closes. A connector that {@linkplain Connector#intake takes rows} may
 * find one in a plan, beside its own tables.
 */
public final class HeldTable implements SourceTable, Connector {
  private final String name;
  private final List<SourceColumn> columns;
  private final List<Batch> batches;
  private final long rows;
  private final Set<Integer> finite;

  /** Reads the batches, so it runs under the scope's guard. */
  public HeldTable(String name, List<Type> types, List<Batch> batches) {
    this.name = name;
    this.columns =
        IntStream.range(0, types.size())
            .mapToObj(i -> new SourceColumn("h" + i, types.get(i), hasNulls(batches, i), "", ""))
            .toList();
    this.batches = batches;
    this.rows = batches.stream().mapToLong(Batch::rows).sum();
    this.finite =
        IntStream.range(0, types.size())
            .filter(i -> types.get(i).isFloat())
            .filter(i -> batches.stream().allMatch(batch -> isFinite(batch.column(i))))
            .boxed()
            .collect(Collectors.toUnmodifiableSet());
  }

  private static boolean isFinite(Column column) {
    return IntStream.range(0, column.length())
        .allMatch(row -> column.isNull(row) || Double.isFinite(column.values().getDouble(row)));
  }

  /** Whether this is a column of floats with no NaN and no infinity. */
  public boolean isFinite(int column) {
    return finite.contains(column);
  }

  private static boolean hasNulls(List<Batch> batches, int column) {
    return batches.stream().anyMatch(batch -> batch.column(column).validity() != null);
  }

  /** Whether the plan reads held tables and no others. */
  public static boolean isAllOf(Plan plan) {
    List<SourceTable> tables = SourceTable.in(plan);
    return !tables.isEmpty() && tables.stream().allMatch(HeldTable.class::isInstance);
  }

  /** The rows, which stay this table's. Their buffers are read only under the scope's guard. */
  public List<Batch> batches() {
    return batches;
  }

  public Plan.Scan scan() {
    return Plan.Scan.of(this);
  }

  @Override
  public List<String> path() {
    return List.of(name);
  }

  /** The exact number. */
  @Override
  public long estimatedRows() {
    return rows;
  }

  @Override
  public List<SourceColumn> columns() {
    return columns;
  }

  @Override
  public Connector connector() {
    return this;
  }

  @Override
  public Offer offer(Plan plan) {
    if (!(plan instanceof Plan.Scan scan)) {
      return new Refusal("its rows are already here");
    }
    return new SourceQuery() {
      @Override
      public String text() {
        return rows + " rows";
      }

      @Override
      public Multi<Batch> read(Scope scope, LongConsumer received) {
        return Multi.createFrom()
            .iterable(batches)
            .map(
                batch ->
                    new Batch(scan.columns().stream().map(batch::column).toList(), batch.rows()));
      }
    };
  }
}
