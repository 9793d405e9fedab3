package dev.tributary.algebra;

import dev.tributary.batch.Field;
import java.util.List;

/** A table as SQL sees it. */
public interface Table {
  /** One name, or a catalog, a schema and a name. */
  List<String> path();

  List<Field> fields();

  /** A cheap guess at the number of rows, which affects only speed. */
  long estimatedRows();
}
