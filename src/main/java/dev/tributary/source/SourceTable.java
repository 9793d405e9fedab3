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

  /** The tables that a plan scans, in order. */
  static List<SourceTable> in(Plan plan) {
    return plan instanceof Plan.Scan scan
        ? List.of((SourceTable) scan.table())
        : plan.inputs().stream().flatMap(input -> in(input).stream()).toList();
  }
}
