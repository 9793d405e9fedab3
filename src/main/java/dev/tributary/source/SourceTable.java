package dev.tributary.source;

import dev.tributary.algebra.Plan;
import dev.tributary.algebra.Table;
import dev.tributary.batch.Field;
import java.util.List;

/** A snapshot of one table's schema, and the connector that reads it. */
public interface SourceTable extends Table {
  /** The name of the source in the context file. */
  default String source() {
    return path().getFirst();
  }

  List<SourceColumn> columns();

  Connector connector();

  @Override
  default List<Field> fields() {
    return columns().stream().map(column -> new Field(column.name(), column.type())).toList();
  }

  /** The table whose connector runs a fetched plan: the first that is not merely held. */
  static SourceTable runner(Plan plan) {
    List<SourceTable> tables = in(plan);
    return tables.stream()
        .filter(table -> !(table instanceof HeldTable))
        .findFirst()
        .orElse(tables.getFirst());
  }

  /** The tables that a plan scans, in order. */
  static List<SourceTable> in(Plan plan) {
    return plan instanceof Plan.Scan scan
        ? List.of((SourceTable) scan.table())
        : plan.inputs().stream().flatMap(input -> in(input).stream()).toList();
  }
}
