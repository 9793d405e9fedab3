package dev.tributary.sql;

import dev.tributary.batch.Type;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.calcite.sql.SqlCall;
import org.apache.calcite.sql.SqlIdentifier;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.SqlLiteral;
import org.apache.calcite.sql.SqlNode;
import org.apache.calcite.sql.SqlNodeList;
import org.apache.calcite.sql.SqlOperator;
import org.apache.calcite.sql.SqlSelect;
import org.apache.calcite.sql.SqlSelectKeyword;
import org.apache.calcite.sql.SqlUtil;
import org.apache.calcite.sql.SqlWith;
import org.apache.calcite.sql.SqlWithItem;
import org.apache.calcite.sql.fun.SqlStdOperatorTable;
import org.apache.calcite.sql.parser.SqlParserPos;
import org.jspecify.annotations.Nullable;

/** Builds the syntax tree of queries for the grammar. */
final class Queries {
  /** Holds DISTINCT ON's keys in the QUALIFY clause, until {@link SelectNames} spells it out. */
  static final String DISTINCT_ON = "distinct on";

  private static final int MAX_GROUPING_SETS = 256;

  /** Calcite compares the items of these lists with each other. */
  private static final int MAX_ITEMS = 2000;

  private final Expressions x;
  private final Deque<Map<String, WindowSyntax>> windows = new ArrayDeque<>();

  /** A window call that waits for the WINDOW clause further on. */
  private static final class Pending extends Operator {
    final CallSyntax call;
    final WindowSyntax window;

    Pending(CallSyntax call, WindowSyntax window) {
      super(call.name, SqlKind.OTHER_FUNCTION);
      this.call = call;
      this.window = window;
    }
  }

  Queries(Expressions x) {
    this.x = x;
  }

  void enter() {
    windows.push(new HashMap<>());
  }

  /** Each SELECT of a set operation names its own windows. */
  void startSelect() {
    windows.element().clear();
  }

  SqlNode leave(
      SqlParserPos position,
      List<SqlNode> with,
      SqlNode body,
      List<SqlNode> order,
      @Nullable SqlNode offset,
      @Nullable SqlNode fetch) {
    SqlNode query = body;
    checkLength(position, "ORDER BY", order);
    if (!order.isEmpty() || offset != null || fetch != null) {
      SqlSelect select =
          body instanceof SqlSelect plain
                  && !plain.hasOrderBy()
                  && plain.getOffset() == null
                  && plain.getFetch() == null
              ? plain
              : simpleSelect(SqlIdentifier.star(position), body, null);
      List<SqlNode> items =
          order.stream()
              .map(item -> Ordering.of(item).wrap(ordinal(withWindows(Ordering.key(item)))))
              .toList();
      select.setOrderBy(new SqlNodeList(items, position));
      select.setOffset(offset == null ? null : rowCount(x, offset));
      select.setFetch(fetch == null ? null : rowCount(x, fetch));
      query = select;
    }
    windows.pop();
    return with.isEmpty() ? query : new SqlWith(position, new SqlNodeList(with, position), query);
  }

  /** A number of rows, as LIMIT, OFFSET and a ROWS frame take it. */
  static SqlNode rowCount(Expressions x, SqlNode count) {
    SqlParserPos position = count.getParserPosition();
    Object literal = x.literal(count);
    if (Trees.contains(count, Queries::readsRows)
        || (literal != null && !(literal instanceof Long rows && rows >= 0))) {
      throw SqlException.at(position, "A number of rows must be a whole number, 0 or more");
    }
    return x.cast(position, count, Type.BIGINT, false);
  }

  private static void checkLength(
      SqlParserPos position, String clause, @Nullable List<SqlNode> items) {
    if (items != null && items.size() > MAX_ITEMS) {
      throw SqlException.at(position, clause + " lists more than " + MAX_ITEMS + " items");
    }
  }

  private static boolean readsRows(SqlNode node) {
    return node instanceof SqlIdentifier
        || node.isA(SqlKind.QUERY)
        || Trees.isAggregate(node)
        || Trees.isWindow(node);
  }

  SqlNode select(
      SqlParserPos position,
      boolean distinct,
      @Nullable List<SqlNode> distinctOn,
      List<SqlNode> items,
      @Nullable SqlNode from,
      @Nullable SqlNode where,
      @Nullable List<SqlNode> groups,
      @Nullable SqlNode having,
      @Nullable SqlNode qualify) {
    checkLength(position, "SELECT", items);
    checkLength(position, "GROUP BY", groups);
    if (distinctOn != null && qualify != null) {
      throw SqlException.unsupported(position, "DISTINCT ON together with QUALIFY");
    }
    if (groups != null && groupingSets(groups) > MAX_GROUPING_SETS) {
      throw SqlException.at(
          position, "There are more than " + MAX_GROUPING_SETS + " grouping sets");
    }
    SqlNode last =
        distinctOn == null
            ? qualify
            : x.call(DISTINCT_ON, position, distinctOn.stream().map(this::ordinal).toList());
    return new SqlSelect(
        position,
        distinct ? SqlNodeList.of(SqlSelectKeyword.DISTINCT.symbol(position)) : null,
        new SqlNodeList(items.stream().map(this::withWindows).toList(), position),
        from,
        where,
        groups == null ? null : new SqlNodeList(groups, position),
        having,
        null,
        last == null ? null : withWindows(last),
        null,
        null,
        null,
        null);
  }

  private static double groupingSets(List<SqlNode> items) {
    double count = 1;
    for (SqlNode item : items) {
      List<SqlNode> parts = item instanceof SqlCall call ? call.getOperandList() : List.of();
      count *=
          switch (item.getKind()) {
            case CUBE -> Math.pow(2, parts.size());
            case ROLLUP -> parts.size() + 1;
            case GROUPING_SETS ->
                parts.stream().mapToDouble(part -> groupingSets(List.of(part))).sum();
            default -> 1;
          };
    }
    return count;
  }

  static SqlSelect simpleSelect(SqlNode item, @Nullable SqlNode from, @Nullable SqlNode where) {
    SqlParserPos position = item.getParserPosition();
    return new SqlSelect(
        position,
        null,
        SqlNodeList.of(item),
        from,
        where,
        null,
        null,
        null,
        null,
        null,
        null,
        null,
        null);
  }

  void defineWindow(SqlIdentifier name, WindowSyntax window) {
    if (windows.element().put(name.getSimple(), window.inherit(windows.element())) != null) {
      throw SqlException.at(name.getParserPosition(), "Window '" + name + "' is defined twice");
    }
  }

  /** Refuses a name that an earlier query of the same WITH has. */
  static void checkUnique(List<SqlNode> with, SqlIdentifier name) {
    if (with.stream().anyMatch(item -> ((SqlWithItem) item).name.names.equals(name.names))) {
      throw SqlException.at(name.getParserPosition(), "WITH query '" + name + "' is defined twice");
    }
  }

  SqlNode over(CallSyntax call, WindowSyntax window) {
    return window.base == null
        ? call.toNode(x, window)
        : new Pending(call, window).at(call.position, List.of());
  }

  private SqlNode withWindows(SqlNode expression) {
    return Trees.replace(
        expression,
        node ->
            node instanceof SqlCall call && call.getOperator() instanceof Pending pending
                ? withWindows(pending.call.toNode(x, pending.window.inherit(windows.element())))
                : null);
  }

  /** A bare integer counts the select list's items. */
  private SqlNode ordinal(SqlNode key) {
    if (!(x.literal(key) instanceof Long number)) {
      return key;
    }
    if (number < 1 || number > Integer.MAX_VALUE) {
      throw SqlException.at(key.getParserPosition(), "There is no column number " + number);
    }
    return SqlLiteral.createExactNumeric(number.toString(), key.getParserPosition());
  }

  SqlNode groupKey(SqlNode key) {
    if (!Expressions.isCall(key, "row")) {
      return ordinal(key);
    }
    List<SqlNode> keys = ((SqlCall) key).getOperandList().stream().map(this::ordinal).toList();
    return SqlStdOperatorTable.ROW.createCall(key.getParserPosition(), keys);
  }

  static List<SqlNode> groupByAll(List<SqlNode> items, SqlParserPos position) {
    List<SqlNode> keys = new ArrayList<>();
    for (SqlNode item : items) {
      if (item instanceof SqlIdentifier name && name.isStar()) {
        throw SqlException.unsupported(position, "GROUP BY ALL with *");
      }
      if (!Trees.contains(item, node -> Trees.isAggregate(node) || Trees.isWindow(node))) {
        keys.add(SqlUtil.stripAs(item));
      }
    }
    return keys;
  }

  static SqlNode alias(SqlNode node, SqlIdentifier name, @Nullable SqlNodeList columns) {
    List<SqlNode> operands = new ArrayList<>(List.of(node, name));
    if (columns != null) {
      operands.addAll(columns);
    }
    return SqlStdOperatorTable.AS.createCall(node.getParserPosition(), operands);
  }

  static SqlNode alias(SqlNode node, String name) {
    return alias(node, new SqlIdentifier(name, node.getParserPosition()), null);
  }

  static SqlNode values(SqlParserPos position, List<List<SqlNode>> rows) {
    List<SqlNode> calls = new ArrayList<>();
    for (List<SqlNode> row : rows) {
      if (row.size() != rows.getFirst().size()) {
        throw SqlException.at(
            row.getFirst().getParserPosition(), "Rows of VALUES differ in length");
      }
      List<SqlNode> named = new ArrayList<>();
      row.forEach(value -> named.add(alias(value, "column" + (named.size() + 1))));
      calls.add(SqlStdOperatorTable.ROW.createCall(position, named));
    }
    return SqlStdOperatorTable.VALUES.createCall(position, calls);
  }

  static SqlNode setOperation(
      String word, boolean all, SqlParserPos position, SqlNode left, SqlNode right) {
    SqlOperator operator =
        switch (word) {
          case "union" -> all ? SqlStdOperatorTable.UNION_ALL : SqlStdOperatorTable.UNION;
          case "except" -> all ? SqlStdOperatorTable.EXCEPT_ALL : SqlStdOperatorTable.EXCEPT;
          default -> all ? SqlStdOperatorTable.INTERSECT_ALL : SqlStdOperatorTable.INTERSECT;
        };
    return operator.createCall(position, left, right);
  }
}
