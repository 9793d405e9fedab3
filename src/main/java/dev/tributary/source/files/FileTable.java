package dev.tributary.source.files;

import dev.tributary.batch.Field;
import dev.tributary.batch.Type;
import dev.tributary.source.Connector;
import dev.tributary.source.SourceColumn;
import dev.tributary.source.SourceTable;
import java.util.List;
import java.util.stream.Collectors;

/** The one table of a source of files. */
public record FileTable(
    List<String> path, List<SourceColumn> columns, long estimatedRows, Connector connector)
    implements SourceTable {

  public static List<SourceColumn> columns(List<Field> fields) {
    return fields.stream()
        .map(
            it ->
                new SourceColumn(
                    it.name(), it.type(), true, arrow(it.type()), it.type().toString()))
        .toList();
  }

  private static String arrow(Type type) {
    return switch (type.kind()) {
      case NULL -> "Null";
      case BOOLEAN -> "Boolean";
      case BIGINT -> "Int64";
      case HUGEINT -> "Decimal128(38, 0)";
      case DECIMAL -> "Decimal128(%d, %d)".formatted(type.precision(), type.scale());
      case REAL -> "Float32";
      case DOUBLE -> "Float64";
      case VARCHAR -> "Utf8";
      case BINARY -> "Binary";
      case DATE -> "Date32";
      case TIMESTAMP -> "Timestamp(Nanosecond, None)";
      case TIMESTAMPTZ -> "Timestamp(Nanosecond, Some(\"UTC\"))";
      case INTERVAL -> "Duration(Nanosecond)";
      case MONTHS -> "Interval(YearMonth)";
      case LIST -> "List(" + arrow(type.child(0)) + ")";
      case MAP -> "Map(" + arrow(type.child(0)) + ")";
      case STRUCT ->
          type.children().stream()
              .map(member -> member.name() + ": " + arrow(member.type()))
              .collect(Collectors.joining(", ", "Struct(", ")"));
    };
  }
}
