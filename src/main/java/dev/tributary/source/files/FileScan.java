package dev.tributary.source.files;

import dev.tributary.algebra.Plan;
import dev.tributary.batch.QueryException;
import dev.tributary.batch.Scope;
import dev.tributary.source.SourceColumn;
import dev.tributary.source.SourceTable;
import java.util.List;
import java.util.function.LongConsumer;

/**
 * One read of a table of files. It gives the scan's columns, for at least the rows that satisfy the
 * sieve's condition.
 *
 * @param sieve its condition numbers the columns as the scan gives them
 * @param received told of the bytes as they are read
 */
public record FileScan(Plan.Scan plan, Sieve sieve, Scope scope, LongConsumer received) {
  /** The table as it was when the query was planned. */
  public SourceTable table() {
    return (SourceTable) plan.table();
  }

  /** Fails, so that the query is planned again, unless the table still has these columns. */
  public void requireColumns(List<SourceColumn> current) {
    if (!current.equals(table().columns())) {
      throw new QueryException(
          QueryException.Code.SCHEMA_CHANGED,
          "Source '" + table().source() + "': the columns or their types have changed");
    }
  }

  /** The columns to read, in their order. */
  public List<SourceColumn> columns() {
    return plan.columns().stream().map(table().columns()::get).toList();
  }
}
