package dev.tributary.source.sql;

import dev.tributary.batch.Field;
import dev.tributary.batch.Type;
import java.util.ArrayList;
import java.util.List;

/**
 * A plan as SQL.
 *
 * @param outputs the result's columns, in order. SQL has no result without columns, so for a plan
 *     that has none this is one BOOLEAN, which the reader drops
 */
public record Statement(String text, List<Sql> outputs) {
  public List<Type> types() {
    return outputs.stream().map(Sql::type).toList();
  }

  /** The outputs with names for error messages: a column's own, or else its position from 1. */
  public List<Field> fields() {
    List<Field> fields = new ArrayList<>();
    for (Sql output : outputs) {
      String position = "#" + (fields.size() + 1);
      String name = output instanceof Sql.Stored stored ? stored.column().name() : position;
      fields.add(new Field(name, output.type()));
    }
    return fields;
  }
}
