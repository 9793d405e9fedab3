package dev.tributary.sql;

import dev.tributary.batch.QueryException;
import java.util.Map;
import java.util.function.Supplier;
import org.apache.calcite.sql.parser.SqlParserPos;

/** SQL that is refused. The message ends with the position, where there is one. */
public final class SqlException extends QueryException {
  private static final long serialVersionUID = 1L;

  private final int line;
  private final transient Map<String, Object> details;

  public SqlException(String reason, int line, int column, Map<String, Object> details) {
    super(
        Code.INVALID_SQL,
        line > 0 ? "%s (line %d, column %d of the query)".formatted(reason, line, column) : reason);
    this.line = line;
    this.details = details;
  }

  static SqlException at(SqlParserPos position, String reason) {
    return at(position, reason, Map.of());
  }

  static SqlException at(SqlParserPos position, String reason, Map<String, Object> details) {
    return new SqlException(reason, position.getLineNum(), position.getColumnNum(), details);
  }

  static SqlException unsupported(SqlParserPos position, String construct) {
    return at(position, construct + " is not supported");
  }

  /** Runs {@code work}, and gives its refusal this position unless it has one. */
  static <T> T locate(SqlParserPos position, Supplier<T> work) {
    try {
      return work.get();
    } catch (SqlException e) {
      throw e;
    } catch (QueryException e) {
      throw at(position, e.getMessage());
    }
  }

  /** The line within the query, from 1; 0 if the fault has no one place. */
  public int line() {
    return line;
  }

  /**
   * As fits: {@code operation}, {@code statement_count}, or the {@code table} or {@code column}
   * that is unknown.
   */
  public Map<String, Object> details() {
    return details;
  }
}
