package dev.tributary.testing;

import static org.junit.jupiter.api.Assumptions.assumeFalse;

import com.fasterxml.jackson.databind.JsonNode;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import java.util.StringJoiner;

/** Other people's Parquet readers. */
public final class ParquetReaders {
  private ParquetReaders() {}

  /** The types and then each row, as {@code parquet/read.py} prints them. */
  public static List<JsonNode> pyarrow(Path fileOrDirectory) {
    String python =
        Command.of("bash", "-c", "source scripts/lib.sh && find_backend_python").output().strip();
    return Command.of(python, "-B", "src/test/resources/parquet/read.py", fileOrDirectory)
        .output()
        .lines()
        .map(Reply::parse)
        .toList();
  }

  /** Each row as its values' text, with bars between them. */
  public static List<String> duckDb(String sql) {
    try (Connection connection = DriverManager.getConnection("jdbc:duckdb:");
        Statement statement = connection.createStatement();
        ResultSet result = statement.executeQuery(sql)) {
      List<String> rows = new ArrayList<>();
      while (result.next()) {
        StringJoiner row = new StringJoiner("|");
        for (int i = 1; i <= result.getMetaData().getColumnCount(); i++) {
          row.add(result.getString(i));
        }
        rows.add(row.toString());
      }
      return rows;
    } catch (SQLException e) {
      throw new IllegalStateException(e);
    }
  }

  /** As {@link #duckDb}. The server must be the one that the tests start, to see their files. */
  public static List<String> clickHouse(String sql) {
    ClickHouseServer server = ClickHouseServer.shared();
    assumeFalse(server.isExternal());
    return server.query(sql + " FORMAT TSVRaw").lines().map(row -> row.replace('\t', '|')).toList();
  }
}
