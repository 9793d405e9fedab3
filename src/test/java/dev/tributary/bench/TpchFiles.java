package dev.tributary.bench;

import dev.tributary.testing.Tpch;
import io.trino.tpch.TpchTable;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;

/**
 * Writes TPC-H's tables for scripts/bench: each one's rows as CSV, and its definition for
 * ClickHouse. The arguments: the scale factor, a directory, and the tables' names.
 */
public final class TpchFiles {
  private TpchFiles() {}

  public static void main(String[] arguments) throws IOException {
    Path directory = Files.createDirectories(Path.of(arguments[1]));
    for (String name : List.of(arguments).subList(2, arguments.length)) {
      TpchTable<?> table = TpchTable.getTable(name);
      Tpch.writeCsv(table, Double.parseDouble(arguments[0]), directory);
      Files.writeString(directory.resolve(name + ".sql"), Tpch.definition(table));
    }
  }
}
