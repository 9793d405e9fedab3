package dev.tributary.source.sql;

import dev.tributary.batch.Type;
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
}
