package dev.tributary.testing;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.base.Splitter;
import com.google.common.io.Resources;
import de.siegmar.fastcsv.writer.CsvWriter;
import io.trino.tpch.TpchColumn;
import io.trino.tpch.TpchEntity;
import io.trino.tpch.TpchTable;
import java.io.BufferedReader;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Gatherers;

/** TPC-H's data and queries, from Trino's generator. */
public final class Tpch {
  private static final int ROWS_PER_INSERT = 200_000;

  private Tpch() {}

  /** A query's text, with the view of query 15 as a WITH query. */
  public static String query(int number) throws IOException {
    return Resources.toString(
            Resources.getResource(TpchTable.class, "queries/q" + number + ".sql"), UTF_8)
        .replaceFirst("(?s)CREATE OR REPLACE VIEW (\\w+) AS(.*?);", "WITH $1 AS ($2)");
  }

  public static Path writeCsv(TpchTable<?> table, double scale, Path directory) throws IOException {
    Path file = directory.resolve(table.getTableName() + ".csv");
    List<String> names = table.getColumns().stream().map(TpchColumn::getColumnName).toList();
    try (CsvWriter csv = CsvWriter.builder().build(file)) {
      csv.writeRecord(names);
      for (TpchEntity row : table.createGenerator(scale, 1, 1)) {
        csv.writeRecord(Splitter.on('|').splitToList(row.toLine()).subList(0, names.size()));
      }
    }
    return file;
  }

  /** Creates the table in ClickHouse from its CSV file. */
  public static void load(TpchTable<?> table, Path file, String database) throws IOException {
    ClickHouseServer server = ClickHouseServer.shared();
    String name = database + "." + table.getTableName();
    server.execute("CREATE TABLE " + name + " " + definition(table));
    try (BufferedReader lines = Files.newBufferedReader(file)) {
      lines
          .lines()
          .skip(1)
          .gather(Gatherers.windowFixed(ROWS_PER_INSERT))
          .forEach(
              rows ->
                  server.execute(
                      "INSERT INTO " + name + " FORMAT CSV\n" + String.join("\n", rows)));
    }
  }

  /** What follows the table's name in ClickHouse's CREATE TABLE. */
  public static String definition(TpchTable<?> table) {
    String columns =
        table.getColumns().stream().map(Tpch::declaration).collect(Collectors.joining(", "));
    String key = table.getColumns().getFirst().getColumnName();
    return "(" + columns + ") ENGINE = MergeTree ORDER BY " + key;
  }

  private static String declaration(TpchColumn<?> column) {
    return column.getColumnName()
        + switch (column.getType().getBase()) {
          case IDENTIFIER, INTEGER -> " Int32";
          case DATE -> " Date";
          case DOUBLE -> " Decimal(15, 2)";
          case VARCHAR -> " String";
        };
  }
}
