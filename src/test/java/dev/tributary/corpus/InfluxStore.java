package dev.tributary.corpus;

import static java.util.stream.Collectors.joining;

import dev.tributary.batch.Timestamps;
import dev.tributary.corpus.TableData.Column;
import dev.tributary.testing.InfluxServer;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/**
 * Keeps tables in an InfluxDB database of their own. One that a measurement cannot hold (dates,
 * decimals, NaN, no rows) is written as text and declared as a query that casts it back. A column
 * named {@code time} must be unique and never NULL; a measurement without one gains one.
 */
final class InfluxStore implements Store {
  static final String TOKEN = "CORPUS_INFLUXDB_TOKEN";

  private final InfluxServer server = InfluxServer.shared();
  private final String database = server.createDatabase();

  @Override
  public boolean holds(TableData table) {
    return table.isFlat();
  }

  @Override
  public Map<String, Object> write(TableData table) {
    boolean plain = isPlain(table);
    List<String> lines = new ArrayList<>();
    for (List<String> row : table.rows()) {
      lines.add(line(table, row, lines.size(), plain ? List.of() : List.of("present=true")));
    }
    if (!plain) {
      // A column exists only once some point has it.
      List<String> sample = table.columns().stream().map(InfluxStore::sample).toList();
      lines.add(line(table, sample, lines.size(), List.of("present=false")));
    }
    server.write(database, String.join("\n", lines));
    String kind = plain ? "measurement" : "query";
    Map<String, String> options =
        Map.of("database", database, "token_env", TOKEN, kind, plain ? table.name() : query(table));
    return Map.of("type", "influxdb", "connection_string", server.url(), "options", options);
  }

  /** Whether a measurement holds the table as it is. */
  static boolean isPlain(TableData table) {
    return table.columns().stream()
        .allMatch(c -> isNative(table, c) && table.values(c).findAny().isPresent());
  }

  private static boolean isNative(TableData table, Column column) {
    return switch (column.type().kind()) {
      case BOOLEAN, BIGINT, HUGEINT, VARCHAR -> true;
      case DOUBLE -> table.values(column).map(Double::valueOf).allMatch(Double::isFinite);
      default -> column.name().equals("time");
    };
  }

  private static String sample(Column column) {
    return switch (column.type().kind()) {
      case BOOLEAN -> "true";
      case DATE, TIMESTAMP -> "2001-02-03";
      default -> "1";
    };
  }

  private static String query(TableData table) {
    return table.columns().stream()
        .map(
            c ->
                (isNative(table, c) ? "\"%s\"" : "CAST(\"%s\" AS %s) AS \"%1$s\"")
                    .formatted(c.name(), c.type()))
        .collect(joining(", ", "SELECT ", " FROM \"" + table.name() + "\" WHERE present"));
  }

  static String line(TableData table, List<String> row, long number, List<String> extra) {
    StringBuilder series = new StringBuilder(table.name());
    List<String> fields = new ArrayList<>(extra);
    long time = number;
    for (int i = 0; i < row.size(); i++) {
      Column column = table.columns().get(i);
      String cell = row.get(i);
      if (column.name().equals("time")) {
        time = Timestamps.parse(cell);
      } else if (cell != null && column.isTag()) {
        series
            .append(',')
            .append(column.name())
            .append('=')
            .append(cell.replaceAll("[ ,=]", "\\\\$0"));
      } else if (cell != null) {
        fields.add(column.name() + "=" + field(table, column, cell));
      }
    }
    return series + " " + String.join(",", fields) + " " + time;
  }

  private static String field(TableData table, Column column, String cell) {
    String quoted = '"' + cell.replaceAll("[\"\\\\]", "\\\\$0") + '"';
    return switch (column.type().kind()) {
      case BOOLEAN -> cell;
      case BIGINT -> cell + "i";
      case HUGEINT -> cell + "u";
      case DOUBLE -> isNative(table, column) ? cell : quoted;
      default -> quoted;
    };
  }

  @Override
  public void close() {
    server.dropDatabase(database);
  }
}
