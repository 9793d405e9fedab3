package dev.tributary.source.influxdb;

import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Steps through the words, quoted texts and signs of DataFusion's SQL, past its comments. */
final class SqlTokens {
  private static final Pattern DOLLAR_QUOTE = Pattern.compile("\\$(?:[\\p{L}_][\\p{L}\\d_]*)?\\$");

  private final String sql;
  private int start;
  private int end;
  private int depth;

  SqlTokens(String sql) {
    this.sql = sql;
  }

  /** How deep the parentheses of a statement go. */
  static int deepest(String sql) {
    SqlTokens tokens = new SqlTokens(sql);
    int deepest = 0;
    while (tokens.advance()) {
      deepest = Math.max(deepest, tokens.depth);
    }
    return deepest;
  }

  /**
   * Moves to the next token, if there is one. A doubled quote ends one token and starts another.
   *
   * @throws IllegalArgumentException if a quote or a comment is not closed
   */
  boolean advance() {
    start = skipBlanks(end);
    if (start == sql.length()) {
      return false;
    }
    char first = sql.charAt(start);
    end = start + 1;
    switch (first) {
      case '(' -> depth++;
      case ')' -> depth--;
      case '\'', '"', '`' -> end = after(String.valueOf(first), end);
      case '$' -> {
        Matcher quote = DOLLAR_QUOTE.matcher(sql).region(start, sql.length());
        end = quote.lookingAt() ? after(quote.group(), quote.end()) : end;
      }
      default -> {
        if (sql.regionMatches(true, start, "e'", 0, 2)) {
          end = afterEscapedText(start + 2);
        } else if (isWordPart(first)) {
          while (end < sql.length() && isWordPart(sql.charAt(end))) {
            end++;
          }
        }
      }
    }
    return true;
  }

  String text() {
    return sql.substring(start, end);
  }

  int end() {
    return end;
  }

  /** The parentheses that are open after this token. */
  int depth() {
    return depth;
  }

  private static boolean isWordPart(char c) {
    return Character.isLetterOrDigit(c) || c == '_' || c == '$';
  }

  private int skipBlanks(int from) {
    int at = from;
    while (at < sql.length()) {
      if (Character.isWhitespace(sql.charAt(at))) {
        at++;
      } else if (sql.startsWith("--", at)) {
        int newline = sql.indexOf('\n', at);
        at = newline < 0 ? sql.length() : newline;
      } else if (sql.startsWith("/*", at)) {
        at = afterComment(at);
      } else {
        break;
      }
    }
    return at;
  }

  private int afterComment(int from) {
    int open = 0;
    int at = from;
    while (at < sql.length()) {
      int change = sql.startsWith("/*", at) ? 1 : sql.startsWith("*/", at) ? -1 : 0;
      open += change;
      at += change == 0 ? 1 : 2;
      if (open == 0) {
        return at;
      }
    }
    throw new IllegalArgumentException("has a comment that is not closed");
  }

  private int afterEscapedText(int from) {
    int at = from;
    while (at < sql.length() && (sql.charAt(at) != '\'' || sql.startsWith("''", at))) {
      at += sql.charAt(at) == '\\' || sql.charAt(at) == '\'' ? 2 : 1;
    }
    return after("'", at);
  }

  private int after(String closing, int from) {
    int found = sql.indexOf(closing, from);
    if (found < 0) {
      throw new IllegalArgumentException("has a quote that is not closed");
    }
    return found + closing.length();
  }
}
