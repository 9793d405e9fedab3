package dev.tributary.differential;

import java.math.BigDecimal;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;

/** Makes typed expressions whose values do not depend on the order in which rows arrive. */
final class Expressions {
  private static final List<Sort> USUAL =
      List.of(
          Sort.INT,
          Sort.INT,
          Sort.INT,
          Sort.INT,
          Sort.TEXT,
          Sort.TEXT,
          Sort.FLOAT,
          Sort.FLOAT,
          Sort.BOOL,
          Sort.TIME,
          Sort.TIME,
          Sort.WIDE,
          Sort.DECIMAL,
          Sort.DATE);

  private final Dice dice;
  private final Queries queries;
  private final List<Integer> depths;
  private final Map<String, Object> parameters = new LinkedHashMap<>();

  /** {@code plain} keeps to shallow expressions. */
  Expressions(Dice dice, Queries queries, boolean plain) {
    this.depths = plain ? List.of(0, 0, 0, 0, 1) : List.of(0, 0, 1, 1, 2, 3);
    this.dice = dice;
    this.queries = queries;
  }

  Map<String, Object> parameters() {
    return parameters;
  }

  Sort anySort() {
    return dice.of(USUAL);
  }

  /** Mostly shallow, so that sources often take the whole query. */
  Node any(Sort sort, Scope scope) {
    return make(sort, scope, dice.of(depths));
  }

  Node condition(Scope scope) {
    if (scope.subqueries() && queries.hasRoom() && dice.percent(25)) {
      return fill(Sort.BOOL, dice.of(Patterns.SUBQUERY_TESTS), scope, 1);
    }
    return call(Sort.BOOL, scope, Math.max(1, dice.of(depths)));
  }

  /** Compares a column of each list, usually small integers for equality. */
  Node link(List<Node> left, List<Node> right) {
    Sort sort = dice.percent(60) ? Sort.INT : anySort();
    if (only(sort, left).isEmpty() || only(sort, right).isEmpty()) {
      return literal(Sort.BOOL);
    }
    String operator = dice.percent(75) ? "=" : dice.of("<", ">=", "<>", "IS NOT DISTINCT FROM");
    return Node.of(
        Sort.BOOL,
        "(<_> " + operator + " <_>)",
        dice.of(only(sort, left)),
        dice.of(only(sort, right)));
  }

  /** Either connective, or only the first if the second is null. */
  Node both(Node first, Node second) {
    return second == null
        ? first
        : Node.of(Sort.BOOL, dice.percent(85) ? "(<_> AND <_>)" : "(<_> OR <_>)", first, second);
  }

  /** Sort keys under which only equal rows tie. */
  Node rowOrder(Scope scope) {
    return Node.list(
        scope.identity().stream().map(key -> Node.syntax(key.sql() + direction())).toList());
  }

  Node call(Sort sort, Scope scope, int depth) {
    return fill(sort, dice.of(Patterns.scalars(sort)), scope, depth);
  }

  Node aggregate(Sort sort, Scope rows) {
    return Node.sized(plainAggregate(sort, rows));
  }

  private Node plainAggregate(Sort sort, Scope rows) {
    if (sort != Sort.ROUNDED && dice.percent(10)) {
      String pattern =
          dice.of("first_value(<T> ORDER BY <rows>)", "last_value(<T> ORDER BY <rows>)");
      return fill(
          sort,
          sort == Sort.TEXT && dice.percent(50) ? "string_agg(<T>, ',' ORDER BY <rows>)" : pattern,
          rows.local(),
          1);
    }
    Node call =
        fill(
            sort,
            dice.of(Patterns.aggregates(sort)),
            rows.local(),
            1 + Math.min(1, dice.of(depths)));
    return dice.percent(15)
        ? Node.of(sort, "<_> FILTER (WHERE <_>)", call, condition(rows.local()))
        : call;
  }

  /** {@code sequence} allows the calls that tell peers apart, of which a query may have one. */
  Node window(Sort sort, Scope rows, boolean sequence) {
    Scope scope = rows.local();
    String partition = dice.percent(60) ? "PARTITION BY <U> " : "";
    String aggregate = dice.of(Patterns.aggregates(sort)).replace("<distinct> ", "");
    String pattern;
    if (sequence && !scope.identity().isEmpty() && dice.percent(55)) {
      String frame =
          dice.of(
              "UNBOUNDED PRECEDING",
              "BETWEEN <count> PRECEDING AND <count> FOLLOWING",
              "BETWEEN 3 PRECEDING AND 1 PRECEDING",
              "BETWEEN 1 FOLLOWING AND UNBOUNDED FOLLOWING");
      String over = " OVER (" + partition + "ORDER BY <rows>";
      if (sort == Sort.ROUNDED || dice.percent(40)) {
        pattern = aggregate + over + " ROWS " + frame + ")";
      } else if (sort == Sort.INT && dice.percent(50)) {
        pattern = dice.of("row_number()", "ntile(<positive>)") + over + ")";
      } else if (dice.percent(50)) {
        pattern = dice.of("lag(<T>)", "lead(<T>, <count>)", "lag(<T>, <count>, <T>)") + over + ")";
      } else {
        pattern =
            dice.of("first_value(<T>)", "last_value(<T>)", "nth_value(<T>, 2)")
                + over
                + " ROWS "
                + frame
                + ")";
      }
    } else if ((sort == Sort.INT || sort == Sort.ROUNDED) && dice.percent(40)) {
      String rank =
          sort == Sort.INT
              ? dice.of("rank()", "dense_rank()")
              : dice.of("percent_rank()", "cume_dist()");
      pattern = rank + " OVER (" + partition + "ORDER BY <U>" + direction() + ")";
    } else {
      String order =
          dice.of(
              "",
              "ORDER BY <U>" + direction(),
              "ORDER BY <int>"
                  + direction()
                  + " RANGE BETWEEN <count> PRECEDING AND <count> FOLLOWING",
              "ORDER BY <time>"
                  + direction()
                  + " RANGE BETWEEN INTERVAL <span> PRECEDING AND CURRENT ROW");
      pattern = aggregate + " OVER (" + partition + order + ")";
    }
    return fill(sort, pattern, scope, 1);
  }

  String direction() {
    return dice.of("", "", " DESC", " DESC", " NULLS FIRST", " DESC NULLS LAST");
  }

  Node literal(Sort sort) {
    return Node.leaf(
        sort,
        dice.percent(6)
            ? "CAST(NULL AS " + sort.type() + ")"
            : sort.literal(dice.of(sort.samples())));
  }

  Node parameter(Object value) {
    String name = "p" + parameters.size();
    parameters.put(name, value);
    return Node.syntax("{" + name + "}");
  }

  private Node make(Sort sort, Scope scope, int depth) {
    List<Node> own = only(sort, scope.values());
    List<Node> outer = only(sort, scope.outer());
    if (sort == Sort.ROUNDED) {
      return own.isEmpty() ? call(sort, scope, 1) : dice.of(own);
    }
    if (depth > 0 && scope.subqueries() && queries.hasRoom() && dice.percent(8)) {
      return sort == Sort.BOOL ? condition(scope) : queries.scalar(sort, scope.columns());
    }
    if (depth > 0 && dice.percent(75)) {
      return call(sort, scope, depth);
    }
    if (!outer.isEmpty() && dice.percent(12)) {
      return dice.of(outer);
    }
    return own.isEmpty() || dice.percent(15) ? literal(sort) : dice.of(own);
  }

  private Node fill(Sort sort, String pattern, Scope scope, int depth) {
    Sort other = anySort();
    List<Node> parts =
        Node.HOLE
            .matcher(pattern)
            .results()
            .map(hole -> hole.group(1))
            .map(
                hole ->
                    switch (hole) {
                      case "T" -> make(sort, scope, depth - 1);
                      case "U" -> make(other, scope, depth - 1);
                      case "literal" -> literal(other);
                      case "bare" ->
                          Node.syntax(
                              literal(other).pattern().replaceFirst("^(TIMESTAMP|DATE) ", ""));
                      case "param" -> parameter(dice.percent(15) ? null : value(other));
                      case "column" -> queries.query(List.of(other), scope.columns());
                      case "rows" -> rowOrder(scope);
                      default ->
                          Patterns.WORDS.containsKey(hole)
                              ? Node.syntax(dice.of(Patterns.WORDS.get(hole)))
                              : make(Sort.valueOf(hole.toUpperCase(Locale.ROOT)), scope, depth - 1);
                    })
            .toList();
    return new Node(sort, pattern, parts);
  }

  private Object value(Sort sort) {
    String sample = dice.of(sort.samples());
    return switch (sort) {
      case INT, WIDE, DECIMAL, FLOAT -> sample.matches(".*\\d") ? new BigDecimal(sample) : sample;
      case BOOL -> Boolean.valueOf(sample);
      default -> sample;
    };
  }

  private static List<Node> only(Sort sort, List<Node> nodes) {
    return nodes.stream().filter(node -> node.sort() == sort).toList();
  }
}
