package dev.tributary.source.influxdb;

import java.util.HashSet;
import java.util.Locale;
import java.util.Set;

/**
 * What a source reads: a measurement, or a query in InfluxDB's own SQL, which is split into tokens
 * and never parsed.
 *
 * @param from text that can follow FROM
 * @param ordered whether the rows have an order of their own
 * @param limited whether there is a LIMIT anywhere in the query
 * @param grouped whether the query may group rows anywhere
 */
record Relation(String from, boolean isQuery, boolean ordered, boolean limited, boolean grouped) {
  private static final Set<String> NOT_SUBQUERIES = Set.of("SHOW", "EXPLAIN", "DESCRIBE");
  private static final Set<String> GROUPING =
      Set.of("GROUP", "DISTINCT", "UNION", "INTERSECT", "EXCEPT");

  static Relation measurement(String name) {
    return new Relation('"' + name.replace("\"", "\"\"") + '"', false, false, false, false);
  }

  /**
   * A query as a subquery, less the comments and semicolons that end it.
   *
   * @throws IllegalArgumentException if it cannot be one
   */
  static Relation query(String sql) {
    SqlTokens tokens = new SqlTokens(sql);
    Set<String> outerWords = new HashSet<>();
    String previous = "";
    int end = 0;
    boolean ended = false;
    boolean limited = false;
    boolean grouped = false;
    while (tokens.advance()) {
      String word = tokens.text().toUpperCase(Locale.ROOT);
      if (word.equals(";")) {
        ended = end > 0;
        continue;
      }
      if (ended) {
        throw new IllegalArgumentException("holds more than one statement");
      }
      if (end == 0 && NOT_SUBQUERIES.contains(word)) {
        throw new IllegalArgumentException("must be a SELECT; information_schema lists the tables");
      }
      if (tokens.depth() < 0) {
        break;
      }
      if (tokens.depth() == 0) {
        // Before ORDER BY, a word such as OFFSET may be a column's name.
        if (previous.equals("ORDER") && word.equals("BY")) {
          outerWords.add("ORDER BY");
        } else if (outerWords.contains("ORDER BY") && !previous.matches("BY|[,.]")) {
          outerWords.add(word);
        }
      }
      limited |= word.equals("LIMIT") || word.equals("FETCH");
      grouped |= GROUPING.contains(word);
      previous = word;
      end = tokens.end();
    }
    if (end == 0 || tokens.depth() != 0) {
      throw new IllegalArgumentException(
          end == 0 ? "holds no statement" : "has an unmatched parenthesis");
    }
    boolean ordered = outerWords.contains("ORDER BY");
    // DataFusion drops a subquery's ORDER BY unless a LIMIT or an OFFSET rests on it.
    boolean unpinned = ordered && !outerWords.contains("LIMIT") && !outerWords.contains("OFFSET");
    return new Relation(
        "(" + sql.substring(0, end) + (unpinned ? " OFFSET 0)" : ")"),
        true,
        ordered,
        limited,
        grouped);
  }
}
