package dev.tributary.differential;

import static java.util.Map.entry;

import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/**
 * The forms of expressions. A hole names a {@link Sort} or one of the {@link #WORDS}. {@code <T>}
 * is the result's sort, {@code <U>} any one sort, and {@code <literal>}, {@code <bare>} (without
 * its type), {@code <param>} and {@code <column>} (a subquery) are of that sort too.
 */
final class Patterns {
  static final Map<String, List<String>> WORDS =
      Map.ofEntries(
          entry("cmp", words("=;=;<>;<;<=;>;>=")),
          entry("not", words(";NOT")),
          entry("count", words("0;1;2;3")),
          entry("positive", words("1;2;3")),
          entry("nonzero", words("1;2;3;(-2);(-1);7")),
          entry("like", words("LIKE;LIKE;NOT LIKE;ILIKE")),
          entry(
              "pattern",
              words(
                  "'a%';'%b';'_';'__';'%';'a_b';'a\\_b';'%\\%';'%\\\\%';'é';'% %';'x_y';'%''%';'%本';''")),
          entry("regex", words("'^a';'b$';'^.$';'x.y';'\\\\';'[a-z]+';'a|é';'\\d';'^\\w+$';'\\s'")),
          entry(
              "unit",
              words(
                  "'year';'quarter';'month';'week';'day';'hour';'minute';'second';'millisecond'")),
          entry("datepart", words("year;quarter;month;week;day;dow;doy")),
          entry("timepart", words("hour;minute;second")),
          entry(
              "span",
              words(
                  "'1 second';'500 milliseconds';'7 minutes';'90 minutes';'1 hour';'1 day';'7 days'")),
          entry("months", words("'1 month';'3 months';'1 year'")),
          entry("sign", words("+;-")),
          entry("extreme", words("min;max")),
          entry("distinct", words(";;DISTINCT")));

  private static final String ANY_SORT =
      """
      CASE WHEN <bool> THEN <T> ELSE <T> END
      CASE WHEN <bool> THEN <T> WHEN <bool> THEN <T> END
      CASE <U> WHEN <U> THEN <T> ELSE <T> END
      coalesce(<T>, <T>)
      nullif(<T>, <T>)
      greatest(<T>, <T>)
      least(<T>, <T>)
      """;

  private static final Map<Sort, String> SCALARS =
      Map.of(
          Sort.INT,
          """
          (<int> + <int>)
          (<int> - <int>)
          (<int> * <int>)
          (<int> / <nonzero>)
          (<int> % <nonzero>)
          (<int> / nullif(<int>, 0))
          (<wide> % 10)
          (- <int>)
          abs(<int>)
          CAST(sign(<int>) AS BIGINT)
          length(<text>)
          octet_length(<text>)
          strpos(<text>, <text>)
          CAST(<bool> AS BIGINT)
          CAST(<decimal> AS BIGINT)
          TRY_CAST(<float> AS BIGINT)
          extract(<datepart> FROM <time>)
          extract(<timepart> FROM <time>)
          extract(<datepart> FROM <date>)
          (<date> - <date>)
          """,
          Sort.WIDE,
          """
          (<wide> / <positive>)
          CAST(<int> AS BIGINT)
          """,
          Sort.FLOAT,
          """
          (<float> <sign> <float>)
          (<float> * <float>)
          (<float> <sign> <int>)
          (<float> / 4)
          (- <float>)
          abs(<float>)
          floor(<float>)
          ceil(<float>)
          round(<float>)
          trunc(<float>)
          CAST(<int> AS DOUBLE)
          """,
          Sort.DECIMAL,
          """
          (<decimal> <sign> <decimal>)
          (<decimal> <sign> <int>)
          (<decimal> * <nonzero>)
          (<decimal> * 0.5)
          (- <decimal>)
          abs(<decimal>)
          round(<decimal>, <count>)
          floor(<decimal>)
          ceil(<decimal>)
          CAST(<int> AS DECIMAL(18, 1))
          CAST(<decimal> AS DECIMAL(18, 1))
          """,
          Sort.TEXT,
          """
          (<text> || <text>)
          concat(<text>, <int>, <text>)
          concat_ws('-', <text>, <text>)
          upper(<text>)
          lower(<text>)
          trim(<text>)
          ltrim(<text>)
          rtrim(<text>, 'ab ')
          substr(<text>, <positive>)
          substr(<text>, <count>, <count>)
          left(<text>, <nonzero>)
          right(<text>, <nonzero>)
          replace(<text>, <text>, <text>)
          reverse(<text>)
          repeat(<text>, <count>)
          lpad(<text>, <count>, '日.')
          rpad(<text>, <count>, '.')
          split_part(<text>, ' ', <nonzero>)
          regexp_replace(<text>, <regex>, '#')
          CAST(<int> AS VARCHAR)
          CAST(<wide> AS VARCHAR)
          CAST(<bool> AS VARCHAR)
          CAST(<date> AS VARCHAR)
          to_char(<time>, '%Y-%m-%d %H')
          """,
          Sort.BOOL,
          """
          (<U> <cmp> <U>)
          (<U> <cmp> <U>)
          (<U> <cmp> <literal>)
          (<U> <cmp> <bare>)
          (<U> <cmp> <param>)
          (<int> <cmp> <int>)
          (<int> <cmp> <float>)
          (<int> <cmp> <decimal>)
          (<wide> <cmp> <int>)
          (<float> <cmp> 0.5)
          (<date> <cmp> <time>)
          (<bool> AND <bool>)
          (<bool> AND <bool>)
          (<bool> OR <bool>)
          (<bool> OR <bool>)
          (NOT <bool>)
          (NOT <bool>)
          (<bool> IS <not> TRUE)
          (<bool> IS <not> FALSE)
          (<U> IS <not> NULL)
          (<U> IS <not> NULL)
          (<U> IS <not> DISTINCT FROM <U>)
          (<U> <not> BETWEEN <U> AND <U>)
          (<U> <not> IN (<literal>, <literal>, <literal>))
          (<U> <not> IN (<literal>, NULL))
          (<U> <not> IN (<U>, <param>))
          (<text> <like> <pattern>)
          (<text> <like> <pattern>)
          regexp_like(<text>, <regex>)
          starts_with(<text>, <text>)
          ends_with(<text>, <text>)
          contains(<text>, <text>)
          isnan(<float>)
          """,
          Sort.TIME,
          """
          (<time> <sign> INTERVAL <span>)
          (<time> <sign> INTERVAL <months>)
          date_trunc(<unit>, <time>)
          date_bin(INTERVAL <span>, <time>)
          date_bin(INTERVAL <span>, <time>, TIMESTAMP '2001-02-03T04:05:06')
          CAST(<date> AS TIMESTAMP)
          """,
          Sort.DATE,
          """
          (<date> <sign> <count>)
          CAST(<time> AS DATE)
          """,
          Sort.ROUNDED,
          """
          (<float> / nullif(<float>, 0))
          (<int> / 3.0)
          (<decimal> / <nonzero>)
          sqrt(abs(<int>))
          ln(abs(<int>) + 1)
          power(<int>, 2)
          round(<float>, 1)
          CAST(<decimal> AS DOUBLE)
          CAST(<wide> AS DOUBLE)
          extract(epoch FROM <time>)
          """);

  static final List<String> SUBQUERY_TESTS =
      words(
          "(<U> <not> IN (<column>));(<U> <not> IN (<column>));(<not> EXISTS (<column>));(<not> EXISTS (<column>));(<U> <cmp> ANY (<column>));(<U> <cmp> ALL (<column>))");

  private static final Map<Sort, List<String>> AGGREGATES =
      Map.of(
          Sort.INT,
              words("count(*);count(*);count(<distinct> <U>);sum(<distinct> <int>);sum(<int>)"),
          Sort.FLOAT, words("sum(<distinct> <float>)"),
          Sort.DECIMAL, words("sum(<distinct> <decimal>)"),
          Sort.BOOL, words("bool_and(<bool>);bool_or(<bool>)"),
          Sort.ROUNDED,
              words(
                  "avg(<distinct> <int>);avg(<float>);avg(<decimal>);sum(<wide>);stddev(<int>);var_pop(<int>);median(<int>);quantile_cont(<int>, 0.25)"));

  private Patterns() {}

  static List<String> scalars(Sort sort) {
    return ((sort == Sort.ROUNDED ? "" : ANY_SORT) + SCALARS.get(sort)).lines().toList();
  }

  /** Those that the order of rows does not affect. */
  static List<String> aggregates(Sort sort) {
    Stream<String> extreme = sort == Sort.ROUNDED ? Stream.empty() : Stream.of("<extreme>(<T>)");
    return Stream.concat(extreme, AGGREGATES.getOrDefault(sort, List.of()).stream()).toList();
  }

  private static List<String> words(String text) {
    return List.of(text.split(";", -1));
  }
}
