package dev.tributary.source.files;

import dev.tributary.batch.ArrowNames;
import dev.tributary.batch.Field;
import dev.tributary.source.Connector;
import dev.tributary.source.SourceColumn;
import dev.tributary.source.SourceTable;
import java.util.List;

/** The one table of a source of files. */
public record FileTable(
    List<String> path, List<SourceColumn> columns, long estimatedRows, Connector connector)
    implements SourceTable {

  public static List<SourceColumn> columns(List<Field> fields) {
    return fields.stream()
        .map(
            it ->
                new SourceColumn(
                    it.name(), it.type(), true, ArrowNames.of(it.type()), it.type().toString()))
        .toList();
  }
}
