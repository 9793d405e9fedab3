package dev.tributary.differential;

import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** Makes the FROM clauses of one query. */
final class Joins {
  /** A clause, and what the clauses after it may read. */
  record From(Node sql, Scope scope) {}

  private final Dice dice;
  private final Queries queries;
  private final Expressions expressions;
  private final Map<String, Map<String, Sort>> tables;
  private final boolean report;
  private int room;
  private int aliases;
  private int depth;

  Joins(Dice dice, Queries queries, Expressions expressions, Tables tables, boolean report) {
    this.dice = dice;
    this.queries = queries;
    this.expressions = expressions;
    this.tables = new LinkedHashMap<>(tables.schemas());
    this.report = report;
    this.room = dice.of(report ? List.of(2, 2, 3) : List.of(1, 1, 1, 2, 2, 3, 3, 4, 5));
  }

  /** How many more tables the query may read, which bounds its size and its intermediate rows. */
  int room() {
    return room;
  }

  /** Whether a derived table is being made. */
  boolean isNested() {
    return depth > 0;
  }

  void addCte(List<Sort> sorts) {
    tables.put("cte", schema(sorts));
  }

  From from(List<Node> outer) {
    From left = table(outer);
    while (room > 0 && dice.percent(!outer.isEmpty() || isNested() ? 25 : report ? 90 : 55)) {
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
    } else if (dice.percent(report ? 15 : 35)) {
      condition =
          expressions.both(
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
    if (room > 0 && dice.percent(18)) {
      List<Sort> sorts = queries.sorts();
      schema = schema(sorts);
      depth++;
      sql =
          Node.syntax("(<_>) " + alias, queries.query(sorts, dice.percent(30) ? outer : List.of()));
      depth--;
    } else if (dice.percent(3)) {
      List<Sort> sorts = queries.sorts();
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

  private static Map<String, Sort> schema(List<Sort> sorts) {
    Map<String, Sort> schema = new LinkedHashMap<>();
    sorts.forEach(sort -> schema.put("c" + (schema.size() + 1), sort));
    return schema;
  }
}
