package dev.tributary.corpus;

import static java.util.stream.Collectors.joining;

import java.math.BigDecimal;
import java.sql.Array;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.LocalDateTime;
import java.time.OffsetDateTime;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;

/** The oracle: DuckDB in this process, set up as {@link Differences} says. */
public final class DuckDb implements AutoCloseable {
  private final Connection connection;

  /** Leaves out tables with nested columns. */
  public DuckDb(List<TableData> tables) throws SQLException {
    connection = DriverManager.getConnection("jdbc:duckdb:");
    execute("SET threads = 1; SET autoinstall_known_extensions = false");
    for (String statement : Differences.SETUP) {
      execute(statement);
    }
    for (TableData table : tables) {
      if (table.isFlat()) {
        create(table);
      }
    }
  }

  /**
   * Runs a query with its parameters written in as literals. Timestamps come as UTC clock times.
   */
  public List<List<Object>> rows(String sql, Map<String, Object> parameters) throws SQLException {
    String text = sql;
    for (Map.Entry<String, Object> parameter : parameters.entrySet()) {
      text = text.replace("{" + parameter.getKey() + "}", literal(parameter.getValue()));
    }
    List<List<Object>> rows = new ArrayList<>();
    try (Statement statement = connection.createStatement();
        ResultSet result = statement.executeQuery(text)) {
      while (result.next()) {
        List<Object> row = new ArrayList<>();
        for (int i = 1; i <= result.getMetaData().getColumnCount(); i++) {
          row.add(value(result, i));
        }
        rows.add(row);
      }
    }
    return rows;
  }

  /** As {@link #rows}, with the optimiser off. */
  public List<List<Object>> secondOpinion(String sql, Map<String, Object> parameters)
      throws SQLException {
    execute(Differences.SECOND_OPINION);
    try {
      return rows(sql, parameters);
    } finally {
      execute("PRAGMA enable_optimizer");
    }
  }

  private void execute(String sql) throws SQLException {
    try (Statement statement = connection.createStatement()) {
      statement.execute(sql);
    }
  }

  private static String literal(Object value) {
    return switch (value) {
      case null -> "NULL";
      case String text -> "'" + text.replace("'", "''") + "'";
      case BigDecimal number -> number.toPlainString();
      default -> value.toString();
    };
  }

  private void create(TableData table) throws SQLException {
    String columns =
        table.columns().stream()
            .map(
                c ->
                    '"'
                        + c.name()
                        + "\" "
                        + (c.declared().contains("DateTime64(9") ? "TIMESTAMP_NS" : c.type()))
            .collect(joining(", "));
    execute("CREATE TABLE " + table.name() + " (" + columns + ")");
    if (!table.rows().isEmpty()) {
      execute(
          table.rows().stream()
              .map(row -> row.stream().map(DuckDb::literal).collect(joining(", ", "(", ")")))
              .collect(joining(", ", "INSERT INTO " + table.name() + " VALUES ", "")));
    }
  }

  private static Object value(ResultSet result, int column) throws SQLException {
    return switch (result.getObject(column)) {
      case null -> null;
      case java.sql.Timestamp _ -> result.getObject(column, LocalDateTime.class);
      case OffsetDateTime time -> time.withOffsetSameInstant(ZoneOffset.UTC).toLocalDateTime();
      case Array list -> Arrays.asList((Object[]) list.getArray());
      case Object other -> other;
    };
  }

  @Override
  public void close() throws SQLException {
    connection.close();
  }
}
