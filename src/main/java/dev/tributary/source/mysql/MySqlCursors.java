package dev.tributary.source.mysql;

import dev.tributary.source.relational.Cursors;
import io.vertx.sqlclient.DatabaseException;
import org.jspecify.annotations.Nullable;

/** MySQL's cursors, which hold their result in a temporary table and need no transaction. */
final class MySqlCursors implements Cursors {
  @Override
  public boolean materialise() {
    return true;
  }

  @Override
  public String begin() {
    return "";
  }

  @Override
  public @Nullable String end() {
    return null;
  }

  @Override
  public @Nullable String explain(String statement) {
    return null;
  }

  @Override
  public boolean needsOneFetch(String line) {
    return false;
  }

  @Override
  public boolean isRefusal(DatabaseException error) {
    return switch (error.getErrorCode()) {
      // The temporary table is full, or has too many columns or too long a row.
      case 1114, 1117, 1118 -> true;
      // An unknown command, something unsupported, no open cursor, or too many statements.
      case 1047, 1235, 1295, 1421, 1461 -> true;
      // A proxy has lost the statement, or its tables keep leaving the server's cache.
      case 1243, 1615 -> true;
      default -> false;
    };
  }
}
