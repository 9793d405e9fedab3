package dev.tributary.corpus;

import static java.util.stream.Collectors.joining;

import dev.tributary.batch.Timestamps;
import dev.tributary.batch.Type;
import dev.tributary.corpus.TableData.Column;
import dev.tributary.testing.DatabaseServer;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.StringJoiner;

/**
 * Keeps tables in a PostgreSQL or MySQL schema of their own. Every column has an index, integers
 * are as narrow as they can be, and tags ignore case.
 */
final class DatabaseStore implements Store {
  private final DatabaseServer server;
  private String schema;

  DatabaseStore(DatabaseServer server) {
    this.server = server;
  }

  @Override
  public boolean holds(TableData table) {
    return table.isFlat()
        && table.columns().stream()
            .allMatch(column -> table.values(column).allMatch(cell -> holds(column, cell)));
  }

  private boolean holds(Column column, String cell) {
    return switch (column.type().kind()) {
      case TIMESTAMP -> Timestamps.parse(cell) % 1000 == 0;
      case DOUBLE -> server.isPostgres() || Double.isFinite(Double.parseDouble(cell));
      case HUGEINT -> !server.isPostgres();
      case VARCHAR -> !server.isPostgres() || cell.indexOf(0) < 0;
      default -> true;
    };
  }

  @Override
  public Map<String, Object> write(TableData table) {
    schema = schema == null ? server.createSchema() : schema;
    String name = schema + "." + table.name();
    List<String> parts = new ArrayList<>();
    StringBuilder rest = new StringBuilder();
    for (Column column : table.columns()) {
      String quoted = '"' + column.name() + '"';
      boolean nullable = column.declared().contains("Nullable");
      parts.add(quoted + " " + type(column) + (nullable ? "" : " NOT NULL"));
      if (server.isPostgres()) {
        rest.append("; CREATE INDEX ON %s (%s)".formatted(name, quoted));
      } else {
        parts.add("INDEX (" + quoted + ")");
      }
    }
    if (!table.rows().isEmpty()) {
      String rows = table.rows().stream().map(row -> tuple(table, row)).collect(joining(", "));
      rest.append("; INSERT INTO ").append(name).append(" VALUES ").append(rows);
    }
    server.execute("CREATE TABLE %s (%s)%s".formatted(name, String.join(", ", parts), rest));
    return server.source(server.port(), "schema", schema, "table", table.name());
  }

  private String type(Column column) {
    String declared = column.declared();
    return switch (column.type().kind()) {
      case BOOLEAN -> either("boolean", "bit(1)");
      case BIGINT ->
          declared.contains("UInt8")
              ? either("smallint", "tinyint unsigned")
              : declared.contains("UInt32")
                  ? either("bigint", "int unsigned")
                  : declared.contains("Int64") ? "bigint" : "integer";
      case HUGEINT -> either("numeric(20)", "bigint unsigned");
      case REAL -> either("real", "float");
      case DOUBLE -> "double precision";
      case VARCHAR ->
          column.isTag()
              ? "varchar(100) COLLATE " + either("ci", "utf8mb4_general_ci")
              : either("text", "varchar(100) CHARACTER SET utf8mb4");
      case TIMESTAMP ->
          either(
              declared.contains("/") ? "timestamptz" : "timestamp",
              declared.contains("64") ? "datetime(6)" : "datetime");
      default -> column.type().toString();
    };
  }

  private String either(String postgres, String mysql) {
    return server.isPostgres() ? postgres : mysql;
  }

  private static String tuple(TableData table, List<String> row) {
    StringJoiner values = new StringJoiner(", ", "(", ")");
    for (int i = 0; i < row.size(); i++) {
      String cell = row.get(i);
      boolean bare = cell == null || table.columns().get(i).type().equals(Type.BOOLEAN);
      values.add(bare ? cell : "'" + cell.replace("'", "''") + "'");
    }
    return values.toString();
  }

  @Override
  public void close() {
    if (schema != null) {
      server.dropSchema(schema);
    }
  }
}
