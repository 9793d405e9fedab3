package dev.tributary.sql;

import dev.tributary.batch.QueryException;
import java.util.Map;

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

  /** The line within the query, from 1; 0 if the fault has no one place. */
  public int line() {
    return line;
  }

  /** As fits: {@code operation}, {@code statement_count}, or the {@code table} that is unknown. */
  public Map<String, Object> details() {
    return details;
  }
}
