package dev.tributary.function;

import dev.tributary.batch.QueryException;

/** The failures of typing and of computing. */
final class Errors {
  private static final int QUOTED_LENGTH = 80;

  private Errors() {}

  static QueryException invalidSql(String message) {
    return new QueryException(QueryException.Code.INVALID_SQL, message);
  }

  static QueryException invalidValue(String message) {
    return new QueryException(QueryException.Code.INVALID_VALUE, message);
  }

  static QueryException invalidValue(String message, Exception cause) {
    return new QueryException(QueryException.Code.INVALID_VALUE, message, cause);
  }

  /** Quotes the start of a text for a message. */
  static String quote(String text) {
    return text.codePointCount(0, text.length()) <= QUOTED_LENGTH
        ? "'" + text + "'"
        : "'" + text.substring(0, text.offsetByCodePoints(0, QUOTED_LENGTH)) + "...'";
  }
}
