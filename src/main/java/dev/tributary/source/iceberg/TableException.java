package dev.tributary.source.iceberg;

import dev.tributary.batch.QueryException;
import org.jspecify.annotations.Nullable;

/** The table is damaged, or uses what we cannot honour. The source puts its name in front. */
final class TableException extends QueryException {
  private static final long serialVersionUID = 1L;

  TableException(String reason) {
    this(reason, null);
  }

  TableException(String reason, @Nullable Throwable cause) {
    super(Code.SOURCE_FAILED, reason, cause);
  }

  static TableException unsupported(String feature) {
    return new TableException("the table uses " + feature + ", which is not supported");
  }
}
