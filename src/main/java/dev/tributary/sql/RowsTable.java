package dev.tributary.sql;

import dev.tributary.algebra.Table;
import dev.tributary.batch.Field;
import java.util.List;

/** What {@code VALUES {parameter}} reads, until a request's rows take its place. */
public record RowsTable(String parameter, List<Field> fields) implements Table {
  static String name(String parameter) {
    return "{" + parameter + "}";
  }

  @Override
  public List<String> path() {
    return List.of(name(parameter));
  }

  @Override
  public long estimatedRows() {
    return 1;
  }
}
