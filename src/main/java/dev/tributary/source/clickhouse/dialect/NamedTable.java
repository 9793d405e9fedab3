package dev.tributary.source.clickhouse.dialect;

import dev.tributary.source.Connector;
import dev.tributary.source.SourceColumn;
import dev.tributary.source.SourceTable;
import java.util.List;

/**
 * A table or view of a ClickHouse server.
 *
 * @param database empty for external data
 * @param merged whether it is read with FINAL
 */
public record NamedTable(
    List<String> path,
    List<SourceColumn> columns,
    long estimatedRows,
    Connector connector,
    String database,
    String name,
    boolean merged)
    implements SourceTable {

  /** What follows FROM. */
  public String reference(String alias) {
    String qualified =
        (database.isEmpty() ? "" : Literals.identifier(database) + ".") + Literals.identifier(name);
    return qualified + " AS " + alias + (merged ? " FINAL" : "");
  }
}
