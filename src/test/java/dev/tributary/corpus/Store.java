package dev.tributary.corpus;

import java.util.Map;

/** Somewhere to keep tables. */
interface Store extends AutoCloseable {
  /** Whether the table would read back with the same types and values. */
  boolean holds(TableData table);

  /** Writes the table, and returns its entry in a context file, less the name. */
  Map<String, Object> write(TableData table);

  @Override
  void close();
}
