package dev.tributary.source.clickhouse.dialect;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.tributary.source.sql.NotExact;

/** Refuses a statement that the server's parser would, which no setting in the SQL can prevent. */
final class StatementSize {
  /** Each level of parentheses takes several of the 1,000 levels of the parser and the tree. */
  private static final int MAX_DEPTH = 90;

  private StatementSize() {}

  static void check(String sql, Capabilities limits) {
    if (sql.length() * 3L >= limits.maxBytes() && sql.getBytes(UTF_8).length >= limits.maxBytes()) {
      throw new NotExact("a statement longer than max_query_size");
    }
    // An overestimate: a call is two nodes, and a list of bare literals is one.
    int elements = 0;
    int depth = 0;
    for (int i = 1; i < sql.length(); i++) {
      char symbol = sql.charAt(i);
      if (symbol == '\'' || symbol == '`') {
        i = Literals.closingQuote(sql, i);
      } else if (symbol == '(') {
        elements += 4;
        if (++depth > MAX_DEPTH) {
          throw new NotExact("a statement nested more than " + MAX_DEPTH + " levels deep");
        }
      } else if (symbol == ')') {
        depth--;
      } else if (Character.isLetter(symbol) && sql.charAt(i - 1) == ' ') {
        elements++;
      }
    }
    if (elements > limits.maxElements()) {
      throw new NotExact("a statement larger than max_ast_elements");
    }
  }
}
