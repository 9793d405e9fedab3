package dev.tributary.source.relational;

import dev.tributary.source.SourceColumn;
import dev.tributary.source.SourceTable;
import java.util.List;

/** A table or a view. */
record RelationalTable(
    List<String> path,
    String schema,
    String name,
    List<SourceColumn> columns,
    long estimatedRows,
    Server connector)
    implements SourceTable {

  /** Leaves out the columns, since each request looks its tables up. */
  @Override
  public int hashCode() {
    return path.hashCode();
  }
}
