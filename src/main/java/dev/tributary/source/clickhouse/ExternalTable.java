package dev.tributary.source.clickhouse;

import dev.tributary.algebra.Plan;
import dev.tributary.algebra.Plans;
import dev.tributary.batch.Batch;
import dev.tributary.batch.Column;
import dev.tributary.batch.Type;
import dev.tributary.source.Connector;
import dev.tributary.source.HeldTable;
import dev.tributary.source.SourceColumn;
import dev.tributary.source.clickhouse.dialect.NamedTable;
import dev.tributary.source.clickhouse.dialect.StoredType;
import dev.tributary.source.sql.NotExact;
import io.vertx.core.buffer.Buffer;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** Some columns of a held table, which go along with a statement as external data. */
record ExternalTable(String name, HeldTable rows, List<Integer> columns) {
  /**
   * The plan with an external table for each scan of held rows, which is added to {@code found}.
   */
  static Plan substitute(Plan plan, Connector server, List<ExternalTable> found) {
    if (!(plan instanceof Plan.Scan(HeldTable held, List<Integer> columns))) {
      return Plans.mapInputs(plan, input -> substitute(input, server, found));
    }
    if (columns.isEmpty()) {
      throw new NotExact("rows without columns");
    }
    ExternalTable table = new ExternalTable("_tributary_" + found.size(), held, columns);
    found.add(table);
    return new Plan.Scan(
        new NamedTable(
            held.path(), table.declared(), held.estimatedRows(), server, "", table.name, false),
        IntStream.range(0, columns.size()).boxed().toList());
  }

  /** The columns with their types. */
  String structure() {
    return declared().stream()
        .map(column -> column.name() + " " + column.nativeType())
        .collect(Collectors.joining(","));
  }

  private List<SourceColumn> declared() {
    return columns.stream().map(rows.columns()::get).map(ExternalTable::declare).toList();
  }

  private static SourceColumn declare(SourceColumn column) {
    Type type = column.type();
    String name =
        switch (type.kind()) {
          case BOOLEAN -> "Bool";
          case BIGINT -> "Int64";
          case HUGEINT -> "Int128";
          case DECIMAL -> "Decimal(38, " + type.scale() + ")";
          case REAL -> "Float32";
          case DOUBLE -> "Float64";
          case VARCHAR -> "String";
          case DATE -> "Date32";
          case TIMESTAMP, TIMESTAMPTZ -> "DateTime64(9, 'UTC')";
          default -> throw new NotExact("rows that hold a " + type);
        };
    SourceColumn stored =
        StoredType.column(column.name(), column.nullable() ? "Nullable(" + name + ")" : name);
    return new SourceColumn(
        column.name(), type, column.nullable(), stored.arrowType(), stored.nativeType());
  }

  /** Writes the rows as RowBinary. It reads buffers, so it runs under the scope's guard. */
  void write(Buffer out) {
    for (Batch batch : rows.batches()) {
      for (int row = 0; row < batch.rows(); row++) {
        for (int index : columns) {
          Column column = batch.column(index);
          if (rows.columns().get(index).nullable()) {
            out.appendByte((byte) (column.isNull(row) ? 1 : 0));
          }
          if (!column.isNull(row)) {
            write(column, row, out);
          }
        }
      }
    }
  }

  private static void write(Column column, int row, Buffer out) {
    var values = column.values();
    switch (column.type().kind()) {
      case BOOLEAN -> out.appendByte((byte) (values.getBit(row) ? 1 : 0));
      case DATE -> out.appendIntLE(Math.toIntExact(values.getLong(row)));
      case REAL -> out.appendIntLE(Float.floatToRawIntBits((float) values.getDouble(row)));
      case HUGEINT, DECIMAL ->
          out.appendLongLE(values.getLong(2 * row)).appendLongLE(values.getLong(2 * row + 1));
      case VARCHAR -> {
        byte[] bytes = new byte[column.offset(row + 1) - column.offset(row)];
        column.data().getBytes(column.offset(row), bytes, 0, bytes.length);
        int length = bytes.length;
        for (; length > 0x7f; length >>>= 7) {
          out.appendByte((byte) (length | 0x80));
        }
        out.appendByte((byte) length).appendBytes(bytes);
      }
      default -> out.appendLongLE(values.getLong(row));
    }
  }
}
