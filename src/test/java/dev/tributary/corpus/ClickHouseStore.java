package dev.tributary.corpus;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import dev.tributary.batch.Timestamps;
import dev.tributary.corpus.TableData.Column;
import dev.tributary.testing.ClickHouseServer;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;

/** Keeps tables in a ClickHouse database of their own. */
final class ClickHouseStore implements Store {
  static final String USER = "CORPUS_CLICKHOUSE_USER";
  static final String PASSWORD = "CORPUS_CLICKHOUSE_PASSWORD";

  private final ClickHouseServer server = ClickHouseServer.shared();
  private final String database = server.createDatabase();

  @Override
  public boolean holds(TableData table) {
    return true;
  }

  @Override
  public Map<String, Object> write(TableData table) {
    String name = database + "." + table.name();
    String columns =
        table.columns().stream()
            .map(c -> '`' + c.name() + "` " + c.declared())
            .collect(joining(", "));
    server.execute("CREATE TABLE %s (%s) ENGINE = MergeTree ORDER BY ()".formatted(name, columns));
    if (!table.rows().isEmpty()) {
      String rows = table.rows().stream().map(row -> tuple(table, row)).collect(joining(", "));
      server.execute("INSERT INTO " + name + " VALUES " + rows);
    }
    Map<String, String> options =
        Map.of("database", database, "table", table.name(), "user_env", USER, "pass_env", PASSWORD);
    return Map.of("type", "clickhouse", "connection_string", server.url(), "options", options);
  }

  private static String tuple(TableData table, List<String> row) {
    return IntStream.range(0, row.size())
        .mapToObj(i -> row.get(i) == null ? "NULL" : literal(table.columns().get(i), row.get(i)))
        .collect(joining(", ", "(", ")"));
  }

  /**
   * Avoids ClickHouse's reading of floats, which is inexact, and of times, which is in its zone.
   */
  private static String literal(Column column, String cell) {
    return switch (column.type().kind()) {
      case VARCHAR -> "unhex('" + HexFormat.of().formatHex(cell.getBytes(UTF_8)) + "')";
      case REAL, DOUBLE ->
          "reinterpretAsFloat64(toInt64('"
              + Double.doubleToLongBits(Double.parseDouble(cell))
              + "'))";
      case TIMESTAMP -> "fromUnixTimestamp64Nano(toInt64('" + Timestamps.parse(cell) + "'))";
      case DATE -> "'" + cell + "'";
      default -> cell;
    };
  }

  @Override
  public void close() {
    server.execute("DROP DATABASE " + database + " SYNC");
  }
}
