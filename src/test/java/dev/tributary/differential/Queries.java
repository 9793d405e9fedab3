package dev.tributary.differential;

import static dev.tributary.differential.Node.NOTHING;

import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.LinkedHashMap;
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

  private record From(Node sql, Scope scope) {}

  private final Dice dice;
  private final Expressions expressions;
  private final Map<String, Map<String, Sort>> tables;
  private int room;
  private int aliases;

  private Queries(Dice dice, Tables tables) {
    this.dice = dice;
    this.expressions = new Expressions(dice, this);
    this.tables = new LinkedHashMap<>(tables.schemas());
    this.room = dice.of(List.of(1, 1, 2, 2, 2, 3, 3, 4, 5));
  }

  static Query generate(Dice dice, Tables tables) {
    Queries queries = new Queries(dice, tables);
    return new Query(queries.statement(), queries.expressions.parameters());
  }

  /** Whether the query may read another table, which bounds its size and its intermediate rows. */
  boolean hasRoom() {
    return room > 0;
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
    From from = from(outer);
    return Node.of(
        sort,
        "(SELECT <_> FROM <_><_>)",
        expressions.aggregate(sort, from.scope()),
        from.sql(),
        where(from.scope()));
  }

  private Node statement() {
    Node with = NOTHING;
    if (room > 1 && dice.percent(12)) {
      List<Sort> sorts = sorts();
      with = Node.of(Sort.CLAUSE, "WITH cte AS (<_>) ", query(sorts, List.of()));
      tables.put("cte", schema(sorts));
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
    if (room < 2 || !dice.percent(15)) {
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
    From from = from(outer);
    Node where = where(from.scope());
    From grouped = dice.percent(35) ? group(from.scope(), sorts) : new From(NOTHING, from.scope());
    List<Node> items = new ArrayList<>();
    boolean windows = dice.percent(15) && !grouped.scope().values().isEmpty();
    for (Sort sort : sorts) {
      Node item =
          windows && (items.isEmpty() || dice.percent(30))
              ? expressions.window(sort, grouped.scope(), items.isEmpty())
              : expressions.any(sort, grouped.scope());
      items.add(Node.syntax("<_> AS c" + (items.size() + 1), item));
    }
    Node distinct =
        !sorts.contains(Sort.ROUNDED) && dice.percent(10)
            ? Node.leaf(Sort.CLAUSE, "DISTINCT ")
            : NOTHING;
    return Node.of(
        Sort.QUERY,
        "SELECT <_><_> FROM <_><_><_>",
        distinct,
        Node.list(items),
        from.sql(),
        where,
        grouped.sql());
  }

  private Node where(Scope scope) {
    Node condition = dice.percent(55) ? expressions.condition(scope) : null;
    if (!scope.outer().isEmpty() && dice.percent(60)) {
      condition = both(expressions.link(scope.values(), scope.outer()), condition);
    }
    return condition == null ? NOTHING : Node.of(Sort.CLAUSE, " WHERE <_>", condition);
  }

  private Node both(Node first, Node second) {
    return second == null
        ? first
        : Node.of(Sort.BOOL, dice.percent(85) ? "(<_> AND <_>)" : "(<_> OR <_>)", first, second);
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
    if (plain || fitting.isEmpty() || dice.percent(75)) {
      return dice.of(fitting.isEmpty() ? rows.values() : fitting);
    }
    return expressions.call(sort, rows.local(), 1);
  }

  private From from(List<Node> outer) {
    From left = table(outer);
    while (hasRoom() && dice.percent(outer.isEmpty() ? 55 : 20)) {
      left = join(left, table(outer));
    }
    return left;
  }

  private From join(From left, From right) {
    Scope both = left.scope().plus(right.scope());
    if (dice.percent(4)) {
      return new From(Node.syntax("<_> CROSS JOIN <_>", left.sql(), right.sql()), both);
    }
    String kind =
        dice.of(
            "JOIN",
            "JOIN",
            "JOIN",
            "JOIN",
            "LEFT JOIN",
            "LEFT JOIN",
            "LEFT JOIN",
            "RIGHT JOIN",
            "FULL JOIN",
            "LEFT SEMI JOIN",
            "LEFT ANTI JOIN");
    Node condition = expressions.link(left.scope().values(), right.scope().values());
    Node leftTime = time(left);
    Node rightTime = time(right);
    if (leftTime != null && rightTime != null && dice.percent(5)) {
      kind = dice.of("ASOF JOIN", "ASOF LEFT JOIN");
      String match = leftTime.sql() + dice.of(" >= ", " > ", " <= ", " < ") + rightTime.sql();
      condition =
          Node.syntax(
              dice.percent(30)
                  ? match
                  : match
                      + " AND "
                      + match.replaceAll("\\.time", ".tag").replaceAll("[<>]=?", "="));
    } else if (dice.percent(35)) {
      condition =
          both(
              condition,
              dice.percent(40)
                  ? expressions.link(left.scope().values(), right.scope().values())
                  : expressions.condition(kind.equals("JOIN") ? both : both.local()));
    }
    return new From(
        Node.syntax("<_> <_> <_> ON <_>", left.sql(), Node.syntax(kind), right.sql(), condition),
        kind.matches(".*(SEMI|ANTI).*") ? left.scope() : both);
  }

  private static Node time(From from) {
    return from.scope().values().stream()
        .filter(value -> value.pattern().endsWith(".time"))
        .findFirst()
        .orElse(null);
  }

  private From table(List<Node> outer) {
    String alias = "q" + ++aliases;
    Node sql;
    Map<String, Sort> schema;
    if (hasRoom() && dice.percent(18)) {
      List<Sort> sorts = sorts();
      schema = schema(sorts);
      sql = Node.syntax("(<_>) " + alias, query(sorts, dice.percent(30) ? outer : List.of()));
    } else if (dice.percent(3)) {
      List<Sort> sorts = sorts();
      schema = schema(sorts);
      List<Node> rows =
          dice.some(
              1,
              4,
              () ->
                  Node.syntax(
                      "(<_>)", Node.list(sorts.stream().map(expressions::literal).toList())));
      sql =
          Node.syntax(
              "(VALUES <_>) %s(%s)".formatted(alias, String.join(", ", schema.keySet())),
              Node.list(rows));
    } else {
      room--;
      String name =
          tables.containsKey("cte") && dice.percent(50)
              ? "cte"
              : dice.of(List.copyOf(tables.keySet()));
      schema = tables.get(name);
      sql = Node.syntax(name + " " + alias);
    }
    List<Node> columns =
        schema.entrySet().stream()
            .map(c -> Node.leaf(c.getValue(), alias + "." + c.getKey()))
            .toList();
    List<Node> identity = schema.containsKey("id") ? List.of(columns.getFirst()) : columns;
    return new From(sql, new Scope(columns, outer, identity, true));
  }

  /** The columns of a derived table, of which the first can be joined on. */
  private List<Sort> sorts() {
    List<Sort> sorts = new ArrayList<>(List.of(Sort.INT));
    sorts.addAll(dice.some(1, 3, expressions::anySort));
    return sorts;
  }

  private static Map<String, Sort> schema(List<Sort> sorts) {
    Map<String, Sort> schema = new LinkedHashMap<>();
    sorts.forEach(sort -> schema.put("c" + (schema.size() + 1), sort));
    return schema;
  }

  private static List<Integer> numbers(List<Sort> sorts) {
    return IntStream.rangeClosed(1, sorts.size()).boxed().toList();
  }
}
