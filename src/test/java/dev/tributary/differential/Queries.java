package dev.tributary.differential;

import static dev.tributary.differential.Node.NOTHING;

import dev.tributary.corpus.Differences;
import dev.tributary.differential.Joins.From;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;

/** Makes one query with exactly one right answer. Its columns are named c1, c2 and so on. */
final class Queries {

  record Query(Node tree, Map<String, Object> parameters) {
    boolean ordered() {
      return tree.sql().matches("(?s).* ORDER BY \\d[^()]*");
    }
  }

  private final Dice dice;
  private final Expressions expressions;
  private final Joins joins;
  private final boolean report;

  private Queries(Dice dice, Tables tables) {
    this.dice = dice;
    // A report is a plain aggregate over joins or unions, which the rewrites across sources are
    // for.
    this.report = dice.percent(30);
    this.expressions = new Expressions(dice, this, report);
    this.joins = new Joins(dice, this, expressions, tables, report);
  }

  static Query generate(Dice dice, Tables tables) {
    Queries queries = new Queries(dice, tables);
    return new Query(queries.statement(), queries.expressions.parameters());
  }

  boolean hasRoom() {
    return joins.room() > 0;
  }

  /** {@code outer} holds the columns that it may be correlated with. */
  Node query(List<Sort> sorts, List<Node> outer) {
    return ordered(body(sorts, outer), sorts, 15);
  }

  Node scalar(Sort sort, List<Node> outer) {
    if (dice.percent(30)) {
      return Node.of(
          sort,
          "(<_> ORDER BY 1" + expressions.direction() + " LIMIT 1)",
          body(List.of(sort), outer));
    }
    From from = joins.from(outer);
    return Node.of(
        sort,
        "(SELECT <_> FROM <_><_>)",
        expressions.aggregate(sort, from.scope()),
        from.sql(),
        where(from.scope()));
  }

  private Node statement() {
    Node with = NOTHING;
    if (joins.room() > 1 && dice.percent(12)) {
      List<Sort> sorts = sorts();
      with = Node.of(Sort.CLAUSE, "WITH cte AS (<_>) ", query(sorts, List.of()));
      joins.addCte(sorts);
    }
    List<Sort> sorts = new ArrayList<>(dice.some(1, 3, expressions::anySort));
    if (dice.percent(15)) {
      sorts.add(Sort.ROUNDED);
      return Node.of(Sort.QUERY, "<_><_>", with, select(sorts, List.of()));
    }
    return Node.of(Sort.QUERY, "<_><_>", with, ordered(body(sorts, List.of()), sorts, 30));
  }

  /** Sorts by every column, so that a limit cuts in one place. */
  private Node ordered(Node body, List<Sort> sorts, int chance) {
    if (!dice.percent(chance)) {
      return body;
    }
    List<Node> keys =
        dice.shuffled(numbers(sorts)).stream()
            .map(i -> Node.syntax(i + expressions.direction()))
            .toList();
    Node limit = dice.percent(80) ? Node.of(Sort.CLAUSE, " LIMIT <_>", rowCount(7)) : NOTHING;
    Node offset = dice.percent(30) ? Node.of(Sort.CLAUSE, " OFFSET <_>", rowCount(3)) : NOTHING;
    return Node.of(Sort.QUERY, "<_> ORDER BY <_><_><_>", body, Node.list(keys), limit, offset);
  }

  private Node rowCount(int most) {
    int count = dice.between(0, most);
    return dice.percent(15)
        ? expressions.parameter(BigDecimal.valueOf(count))
        : Node.syntax(String.valueOf(count));
  }

  private Node body(List<Sort> sorts, List<Node> outer) {
    if (joins.room() < 2 || !dice.percent(report && joins.isNested() ? 60 : 15)) {
      return select(sorts, outer);
    }
    String operator =
        dice.of(
            "UNION ALL",
            "UNION ALL",
            "UNION ALL",
            "UNION",
            "UNION",
            "INTERSECT",
            "EXCEPT",
            "INTERSECT ALL",
            "EXCEPT ALL");
    return Node.of(
        Sort.QUERY, "(<_>) " + operator + " (<_>)", query(sorts, outer), query(sorts, outer));
  }

  private Node select(List<Sort> sorts, List<Node> outer) {
    boolean summary = report && !joins.isNested();
    From from = joins.from(outer);
    Node where = where(from.scope());
    From grouped =
        dice.percent(summary ? 80 : 35)
            ? group(from.scope(), sorts)
            : new From(NOTHING, from.scope());
    List<Node> items = new ArrayList<>();
    boolean windows = !report && dice.percent(20) && !grouped.scope().values().isEmpty();
    for (Sort sort : sorts) {
      Node item =
          windows && (items.isEmpty() || dice.percent(30))
              ? expressions.window(sort, grouped.scope(), items.isEmpty())
              : expressions.any(sort, grouped.scope());
      items.add(Node.syntax("<_> AS c" + (items.size() + 1), Node.sized(item)));
    }
    Node rest =
        Node.syntax("<_> FROM <_><_><_>", Node.list(items), from.sql(), where, grouped.sql());
    if (!windows && !grouped.scope().identity().isEmpty() && dice.percent(12)) {
      return chooseRows(rest, grouped.scope());
    }
    boolean distinct = !sorts.contains(Sort.ROUNDED) && dice.percent(10);
    return Node.of(
        Sort.QUERY,
        "SELECT <_><_>",
        distinct ? Node.leaf(Sort.CLAUSE, "DISTINCT ") : NOTHING,
        rest);
  }

  /** Keeps some of the rows, by values that need not be selected. */
  private Node chooseRows(Node rest, Scope scope) {
    String key = dice.of(scope.values()).sql();
    String order = key + expressions.direction() + ", " + expressions.rowOrder(scope).sql();
    Node query =
        switch (dice.between(0, 3)) {
          case 0 -> Node.syntax("DISTINCT ON (" + key + ") <_> ORDER BY " + order, rest);
          case 1 ->
              Node.syntax("<_> QUALIFY <_> <= 2", rest, expressions.window(Sort.INT, scope, true));
          default ->
              Node.syntax(
                  "<_> ORDER BY " + order + " LIMIT <_> OFFSET <_>",
                  rest,
                  rowCount(7),
                  rowCount(2));
        };
    return Node.of(Sort.QUERY, "SELECT * FROM (SELECT <_>) chosen", query);
  }

  private Node where(Scope scope) {
    Node condition = dice.percent(report ? 30 : 55) ? expressions.condition(scope) : null;
    if (!scope.outer().isEmpty() && dice.percent(60)) {
      condition = expressions.both(expressions.link(scope.values(), scope.outer()), condition);
    }
    return condition == null ? NOTHING : Node.of(Sort.CLAUSE, " WHERE <_>", condition);
  }

  /** The GROUP BY and HAVING clauses, and the scope that they leave. */
  private From group(Scope rows, List<Sort> wanted) {
    boolean sets = dice.percent(15);
    List<Node> keys =
        dice.some(sets ? 1 : 0, 2, () -> key(rows, wanted, sets)).stream().distinct().toList();
    List<Node> values = new ArrayList<>(keys);
    wanted.forEach(sort -> values.add(expressions.aggregate(sort, rows)));
    values.add(expressions.aggregate(Sort.INT, rows));
    String pattern = keys.isEmpty() ? "<_>" : " GROUP BY <_>";
    if (sets) {
      pattern =
          dice.of(
              " GROUP BY ROLLUP (<_>)",
              " GROUP BY CUBE (<_>)",
              " GROUP BY GROUPING SETS ((<_>), ())");
      pattern = rows.outer().isEmpty() ? pattern : Differences.CORRELATED_GROUPING_SETS;
      values.add(Node.of(Sort.INT, "grouping(<_>)", Node.list(keys)));
    }
    Scope groups = new Scope(values, rows.outer(), List.of(), true);
    Node having =
        dice.percent(25)
            ? Node.of(Sort.CLAUSE, " HAVING <_>", expressions.condition(groups))
            : NOTHING;
    return new From(Node.syntax(pattern + "<_>", Node.list(keys), having), groups);
  }

  private Node key(Scope rows, List<Sort> wanted, boolean plain) {
    Sort sort = dice.of(wanted);
    List<Node> fitting = rows.values().stream().filter(value -> value.sort() == sort).toList();
    if (plain || fitting.isEmpty() || dice.percent(report ? 85 : 70)) {
      return dice.of(fitting.isEmpty() ? rows.values() : fitting);
    }
    return expressions.call(sort, rows.local(), 1);
  }

  /** The columns of a derived table, of which the first can be joined on. */
  List<Sort> sorts() {
    List<Sort> sorts = new ArrayList<>(List.of(Sort.INT));
    sorts.addAll(dice.some(1, 3, expressions::anySort));
    return sorts;
  }

  private static List<Integer> numbers(List<Sort> sorts) {
    return IntStream.rangeClosed(1, sorts.size()).boxed().toList();
  }
}
