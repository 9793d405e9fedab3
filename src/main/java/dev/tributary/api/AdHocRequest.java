package dev.tributary.api;

import java.math.BigDecimal;

/** The checked body of {@code POST /query}. */
record AdHocRequest(String sql, long maxRows) {
  static final long DEFAULT_MAX_ROWS = 1000;
  private static final int MAX_AI_CONTEXT_BYTES = 4096;
  private static final int MAX_PURPOSE_LENGTH = 2000;
  private static final int MAX_SESSION_LENGTH = 200;

  static AdHocRequest of(JsonFields body, int maxSqlLength) {
    if (!(body.values().get("sql") instanceof String sql) || sql.isBlank()) {
      throw ApiError.field("sql", "is required, as text");
    }
    if (sql.length() > maxSqlLength) {
      throw ApiError.field("sql", "is longer than " + maxSqlLength + " characters");
    }
    if (body.values().containsKey("ai_context")) {
      checkAiContext(body);
    }
    return new AdHocRequest(sql, maxRows(body));
  }

  private static long maxRows(JsonFields body) {
    Object value = body.values().get("max_rows");
    if (value == null) {
      return DEFAULT_MAX_ROWS;
    }
    if (!(value instanceof BigDecimal count)
        || count.signum() <= 0
        || count.stripTrailingZeros().scale() > 0) {
      throw ApiError.field("max_rows", "must be a whole number of at least 1");
    }
    return count.min(BigDecimal.valueOf(Long.MAX_VALUE - 1)).longValueExact();
  }

  private static void checkAiContext(JsonFields body) {
    byte[] json = body.objects().get("ai_context");
    if (json == null) {
      throw ApiError.field("ai_context", "must be an object");
    }
    if (json.length > MAX_AI_CONTEXT_BYTES) {
      throw ApiError.field("ai_context", "is larger than " + MAX_AI_CONTEXT_BYTES + " bytes");
    }
    JsonFields context = JsonFields.parse(json);
    requireText(context, "purpose", MAX_PURPOSE_LENGTH);
    requireText(context, "session_id", MAX_SESSION_LENGTH);
  }

  private static void requireText(JsonFields context, String name, int maxLength) {
    if (!(context.values().get(name) instanceof String text)
        || text.isBlank()
        || text.codePointCount(0, text.length()) > maxLength) {
      throw ApiError.field(
          "ai_context." + name, "must be text of 1 to " + maxLength + " characters");
    }
  }
}
