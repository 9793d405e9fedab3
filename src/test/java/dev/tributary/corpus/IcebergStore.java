package dev.tributary.corpus;

import dev.tributary.batch.Type;
import dev.tributary.corpus.TableData.Column;
import dev.tributary.testing.IcebergTable;
import java.math.BigDecimal;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.stream.IntStream;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Schema;
import org.apache.iceberg.types.Types;
import org.apache.iceberg.types.Types.NestedField;

/**
 * Keeps tables in a warehouse that the caller removes. Each is partitioned by one of its columns,
 * and has some of its rows a second time, deleted.
 */
record IcebergStore(Path directory) implements Store {
  @Override
  public boolean holds(TableData table) {
    return table.columns().stream().allMatch(column -> type(column) != null);
  }

  private static org.apache.iceberg.types.Type type(Column column) {
    Type type = column.type();
    return switch (type.kind()) {
      case BOOLEAN -> Types.BooleanType.get();
      case BIGINT -> Types.LongType.get();
      case DECIMAL -> Types.DecimalType.of(type.precision(), type.scale());
      case DOUBLE -> Types.DoubleType.get();
      case VARCHAR -> Types.StringType.get();
      case DATE -> Types.DateType.get();
      case TIMESTAMP ->
          column.declared().contains("(9")
              ? Types.TimestampNanoType.withoutZone()
              : Types.TimestampType.withoutZone();
      default -> null;
    };
  }

  @Override
  public Map<String, Object> write(TableData table) {
    List<NestedField> fields = new ArrayList<>();
    table
        .columns()
        .forEach(it -> fields.add(NestedField.optional(fields.size() + 1, it.name(), type(it))));
    Schema schema = new Schema(fields);
    // The directory may hold an earlier table of this name.
    String namespace = UUID.randomUUID().toString();
    IcebergTable written =
        IcebergTable.create(
            directory.resolve(namespace).resolve(table.name()),
            schema,
            spec(schema, table.rows().hashCode()),
            Map.of("format-version", "3"));
    List<List<Object>> rows = table.boxedRows().stream().map(row -> stored(row, fields)).toList();
    if (!rows.isEmpty()) {
      written.append(rows);
      DataFile twice = written.append(List.of(rows.getFirst(), rows.getFirst())).getFirst();
      written.commit(List.of(), written.deletionVectors(Map.of(twice, List.of(0L, 1L))));
    }
    return Map.of(
        "type",
        "iceberg",
        "path",
        directory.toString(),
        "options",
        Map.of("namespace", namespace, "table", table.name()));
  }

  private static PartitionSpec spec(Schema schema, int choice) {
    NestedField field = schema.columns().get(Math.floorMod(choice, schema.columns().size()));
    PartitionSpec.Builder spec = PartitionSpec.builderFor(schema);
    return (switch (field.type().typeId()) {
          case BOOLEAN -> spec.identity(field.name());
          case STRING -> spec.truncate(field.name(), 1);
          case DATE, TIMESTAMP, TIMESTAMP_NANO -> spec.year(field.name());
          case LONG, DECIMAL -> spec.bucket(field.name(), 3);
          default -> spec;
        })
        .build();
  }

  private static List<Object> stored(List<Object> row, List<NestedField> fields) {
    return IntStream.range(0, row.size())
        .mapToObj(
            i ->
                switch (fields.get(i).type()) {
                  case Types.DateType _ when row.get(i) instanceof Long day -> day.intValue();
                  case Types.DecimalType type when row.get(i) instanceof BigDecimal number ->
                      number.setScale(type.scale());
                  case Types.TimestampType _ when row.get(i) instanceof Long nanos -> nanos / 1000;
                  default -> row.get(i);
                })
        .toList();
  }

  @Override
  public void close() {}
}
