package dev.tributary.source.influxdb;

import dev.tributary.batch.Type;
import dev.tributary.source.SourceColumn;
import dev.tributary.source.SourceTable;
import dev.tributary.source.ipc.ArrowTypes;
import java.util.List;
import org.apache.arrow.vector.types.pojo.Field;

/** One source's only table. */
record InfluxTable(
    List<String> path, Relation relation, List<SourceColumn> columns, InfluxConnector connector)
    implements SourceTable {
  private static final String KIND = "iox::column::type";
  private static final String PLAIN_TIME = "Timestamp(Nanosecond, None)";

  static InfluxTable of(
      String source, Relation relation, List<Field> fields, InfluxConnector connector) {
    List<SourceColumn> columns = fields.stream().map(field -> column(field, relation)).toList();
    return new InfluxTable(List.of(source), relation, columns, connector);
  }

  private static SourceColumn column(Field field, Relation relation) {
    Type type = ArrowTypes.type(field);
    return new SourceColumn(
        field.getName(),
        type == null ? Type.VARCHAR : type,
        field.isNullable(),
        ArrowTypes.text(field),
        (type == null ? Origin.FOREIGN : origin(field, relation)).name());
  }

  private static Origin origin(Field field, Relation relation) {
    String kind = field.getMetadata().getOrDefault(KIND, "");
    if (kind.endsWith("::timestamp") && ArrowTypes.text(field).equals(PLAIN_TIME)) {
      return Origin.TIME;
    }
    boolean tag = kind.endsWith("::tag");
    if (!tag && !kind.contains("::field::")) {
      return Origin.COMPUTED;
    }
    if (relation.isQuery()) {
      return Origin.PASSED_ON;
    }
    return tag ? Origin.TAG : Origin.FIELD;
  }

  /** The index of the first time column that is never NULL, or -1. */
  int time() {
    for (int i = 0; i < columns.size(); i++) {
      if (Origin.of(columns.get(i)) == Origin.TIME && !columns.get(i).nullable()) {
        return i;
      }
    }
    return -1;
  }

  /** Counting would be a full scan. A query is usually there to make a measurement smaller. */
  @Override
  public long estimatedRows() {
    return relation.isQuery() ? 100_000 : 10_000_000;
  }
}
