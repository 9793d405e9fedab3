package dev.tributary.corpus;

import dev.tributary.batch.QueryException;
import java.math.BigDecimal;
import java.util.List;
import java.util.Map;

/** Every way in which DuckDB is bent to our dialect, or allowed to differ from it, and why. */
public final class Differences {
  /** Run before any query. A macro hides the built-in function of its name. */
  static final List<String> SETUP =
      List.of(
          // Integer division truncates, NULL sorts as the greatest value, and times are in UTC.
          "SET integer_division = true",
          "SET default_null_order = 'nulls_last_on_asc_first_on_desc'",
          "SET TimeZone = 'UTC'",
          // DataFusion's names for what DuckDB has under another.
          "CREATE MACRO btrim(s) AS trim(s), (s, c) AS trim(s, c)",
          "CREATE MACRO nvl(a, b) AS coalesce(a, b)",
          "CREATE MACRO octet_length(s) AS strlen(s)",
          "CREATE MACRO regexp_like(s, p) AS regexp_matches(s, p)",
          "CREATE MACRO to_char(t, f) AS strftime(t, f)",
          // Bins count from 1970, and DuckDB's from 2000.
          "CREATE MACRO date_bin(w, t) AS time_bucket(w, t, TIMESTAMP '1970-01-01'),"
              + " (w, t, o) AS time_bucket(w, t, o)");

  /** The pattern around each decimal that is an aggregate or stands in a select list. */
  public static final String SIZED_DECIMAL = "<decimal>";

  /**
   * In a correlated subquery DuckDB loses the empty grouping set's row if there is no input, so the
   * generator leaves that set out there. The corpus has such cases, with PostgreSQL's answers.
   */
  public static final String CORRELATED_GROUPING_SETS = " GROUP BY GROUPING SETS (<_>)";

  /** The generator's patterns that DuckDB gets in another spelling, with the same holes. */
  private static final Map<String, String> SPELLINGS =
      Map.ofEntries(
          // A cast to an integer truncates, and DuckDB's rounds.
          Map.entry("TRY_CAST(<float> AS BIGINT)", "TRY_CAST(trunc(<float>) AS BIGINT)"),
          Map.entry("CAST(<decimal> AS BIGINT)", "CAST(trunc(<decimal>) AS BIGINT)"),
          // A sum has 38 digits, and DuckDB rounds what must share a type with one to its scale.
          Map.entry("(<decimal> <sign> <int>)", "(<decimal> <sign> CAST(<int> AS BIGINT))"),
          Map.entry(SIZED_DECIMAL, "CAST(<decimal> AS DECIMAL(28, 10))"),
          // A backslash escapes by default, as in PostgreSQL.
          Map.entry("(<text> <like> <pattern>)", "(<text> <like> <pattern> ESCAPE '\\')"),
          // DuckDB folds a negated literal, and then reads it as a position in GROUP BY.
          Map.entry("(- <int>)", "(0 - <int>)"),
          // The same constructs under other names.
          Map.entry("first_value(<T> ORDER BY <rows>)", "first(<T> ORDER BY <rows>)"),
          Map.entry("last_value(<T> ORDER BY <rows>)", "last(<T> ORDER BY <rows>)"),
          Map.entry("LEFT SEMI JOIN", "SEMI JOIN"),
          Map.entry("LEFT ANTI JOIN", "ANTI JOIN"));

  /**
   * DuckDB has faults too. Where it contradicts its own answer once its optimiser is off, either
   * answer is accepted, and the query is counted apart.
   */
  static final String SECOND_OPINION = "PRAGMA disable_optimizer";

  /** The last digits of float aggregates, and of each library's logarithms, are left open. */
  private static final double TOLERANCE = 1e-9;

  private Differences() {}

  public static String forDuckDb(String pattern) {
    return SPELLINGS.getOrDefault(pattern, pattern);
  }

  /**
   * Numbers compare by value, since the engines choose other widths and scales. The sign of a zero
   * is left open, because either of two equal values may stand for a group.
   */
  public static boolean sameNumber(Number expected, Number actual) {
    if (!(expected instanceof Double) && !(actual instanceof Double)) {
      return new BigDecimal(expected.toString()).compareTo(new BigDecimal(actual.toString())) == 0;
    }
    double left = expected.doubleValue();
    double right = actual.doubleValue();
    return Double.isFinite(left)
        ? Math.abs(left - right) <= TOLERANCE * Math.max(1, Math.abs(left))
        : Double.compare(left, right) == 0;
  }

  /** Whether a row that the result does not need raises an overflow is left open. */
  public static boolean mayRaise(QueryException failure) {
    return failure.code() == QueryException.Code.INVALID_VALUE
        && failure.getMessage().matches("(?is).*(overflow|out of range).*");
  }
}
