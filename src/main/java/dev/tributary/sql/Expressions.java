package dev.tributary.sql;

import dev.tributary.algebra.Expr;
import dev.tributary.batch.Timestamps;
import dev.tributary.batch.Type;
import dev.tributary.function.Intervals;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.apache.calcite.sql.SqlCall;
import org.apache.calcite.sql.SqlDynamicParam;
import org.apache.calcite.sql.SqlIdentifier;
import org.apache.calcite.sql.SqlNode;
import org.apache.calcite.sql.SqlNodeList;
import org.apache.calcite.sql.parser.SqlParserPos;
import org.apache.calcite.sql.parser.SqlParserUtil;
import org.jspecify.annotations.Nullable;

/** Builds the syntax tree of expressions for the grammar. */
final class Expressions {
  private static final int MAX_NUMBER_LENGTH = 1000;
  private static final Pattern UNIT =
      Pattern.compile("(year|quarter|month|week|day|hour|minute|(milli|micro|nano)?second)s?");
  private static final Map<String, String> OPPOSITE =
      Map.of("=", "<>", "<>", "=", "<", ">=", ">=", "<", ">", "<=", "<=", ">");

  private final Slots slots;

  Expressions(Slots slots) {
    this.slots = slots;
  }

  static boolean isUnit(String word) {
    return UNIT.matcher(word).matches();
  }

  static boolean isCall(@Nullable SqlNode node, String function) {
    return node instanceof SqlCall call
        && call.getOperator() instanceof ScalarOperator operator
        && operator.function().equals(function);
  }

  /** The value of a literal; null for anything else. */
  @Nullable Object literal(SqlNode node) {
    return node instanceof SqlDynamicParam slot
            && slots.get(slot.getIndex()) instanceof Expr.Constant constant
        ? constant.value()
        : null;
  }

  private SqlNode slot(Expr value, SqlParserPos position) {
    return new SqlDynamicParam(slots.add(value), position);
  }

  SqlNode parameter(String name, SqlParserPos position) {
    return slot(slots.parameter(name), position);
  }

  private @Nullable String parameterName(SqlNode node) {
    return node instanceof SqlDynamicParam slot
            && slots.get(slot.getIndex()) instanceof Expr.Parameter parameter
        ? parameter.name()
        : null;
  }

  /** {@code VALUES {rows}}. */
  SqlNode rows(SqlNode parameter) {
    String name = Objects.requireNonNull(parameterName(parameter));
    return slots.lists().isRows(name, parameter.getParserPosition());
  }

  void nameColumns(SqlNode query, @Nullable SqlNodeList names) {
    if (names != null) {
      slots.lists().nameColumns(query, SqlIdentifier.simpleNames(names));
    }
  }

  SqlNode nullTest(boolean not, SqlParserPos position, SqlNode value) {
    String name = parameterName(value);
    if (name != null) {
      slots.lists().isTested(name);
    }
    return call(not ? "is_not_null" : "is_null", position, value);
  }

  SqlNode number(String text, SqlParserPos position) {
    if (text.length() > MAX_NUMBER_LENGTH) {
      throw SqlException.at(position, "A number has more than " + MAX_NUMBER_LENGTH + " digits");
    }
    return slot(
        text.contains("e") || text.contains("E")
            ? new Expr.Constant(Double.parseDouble(text), Type.DOUBLE)
            : Numbers.exact(new BigDecimal(text)),
        position);
  }

  SqlNode text(String text, SqlParserPos position) {
    return slot(Expr.of(text), position);
  }

  SqlNode escapedText(String token, SqlParserPos position) {
    try {
      return text(SqlParserUtil.parseCString(token), position);
    } catch (SqlParserUtil.MalformedUnicodeEscape e) {
      throw SqlException.at(position, "A Unicode escape is malformed");
    }
  }

  SqlNode binary(String hex, SqlParserPos position) {
    return slot(new Expr.Constant(HexFormat.of().parseHex(hex), Type.BINARY), position);
  }

  SqlNode bool(boolean value, SqlParserPos position) {
    return slot(value ? Expr.TRUE : Expr.FALSE, position);
  }

  SqlNode nothing(SqlParserPos position) {
    return slot(new Expr.Constant(null, Type.NULL), position);
  }

  SqlNode typedLiteral(String typeName, SqlParserPos position, SqlNode value) {
    Type type = TypeNames.of(typeName, List.of(), position);
    if (literal(value) instanceof String text && !type.isNumber()) {
      SqlException.locate(position, () -> Timestamps.parseInstant(text));
    }
    return cast(position, value, type, false);
  }

  SqlNode interval(SqlParserPos position, SqlNode amount, @Nullable String unit) {
    Object value = literal(amount);
    if (value != null) {
      String text =
          value instanceof BigDecimal decimal ? decimal.toPlainString() : value.toString();
      String whole = unit == null ? text : text + " " + unit;
      return slot(SqlException.locate(position, () -> Intervals.literal(whole)), position);
    }
    return unit == null
        ? cast(position, amount, Type.INTERVAL, false)
        : call("*", position, slot(Intervals.literal("1 " + unit), position), amount);
  }

  SqlNode call(String function, SqlParserPos position, SqlNode... operands) {
    return call(function, position, List.of(operands));
  }

  SqlNode call(String function, SqlParserPos position, List<SqlNode> operands) {
    return new ScalarOperator(function, null).at(position, operands);
  }

  SqlNode cast(SqlParserPos position, SqlNode value, Type type, boolean nullOnFailure) {
    if (type.equals(Type.INTERVAL) && !nullOnFailure && literal(value) instanceof String) {
      return interval(position, value, null);
    }
    return new ScalarOperator(nullOnFailure ? "try_cast" : "cast", type)
        .at(position, List.of(value));
  }

  SqlNode junction(String function, List<SqlNode> terms) {
    SqlNode first = terms.getFirst();
    return terms.size() == 1 ? first : call(function, first.getParserPosition(), terms);
  }

  SqlNode notIf(boolean not, SqlNode condition) {
    return not ? call("not", condition.getParserPosition(), condition) : condition;
  }

  SqlNode row(List<SqlNode> fields) {
    return junction("row", fields);
  }

  private static List<SqlNode> fields(SqlNode value) {
    return isCall(value, "row") ? ((SqlCall) value).getOperandList() : List.of(value);
  }

  private static String comparison(String token) {
    return switch (token) {
      case "==" -> "=";
      case "!=" -> "<>";
      case "<=>" -> "not_distinct";
      default -> token;
    };
  }

  SqlNode compare(String token, SqlParserPos position, SqlNode left, SqlNode right) {
    String function = comparison(token);
    List<SqlNode> lefts = fields(left);
    List<SqlNode> rights = fields(right);
    if (lefts.size() != rights.size()) {
      throw SqlException.at(position, "The two sides have different numbers of values");
    }
    if (lefts.size() == 1) {
      return call(function, position, left, right);
    }
    if (function.contains("<") != function.contains(">")) {
      // Rows are ordered by their first values, and on a tie by the rest.
      SqlNode rest =
          compare(
              token,
              position,
              row(lefts.subList(1, lefts.size())),
              row(rights.subList(1, rights.size())));
      SqlNode tie = call("=", position, lefts.getFirst(), rights.getFirst());
      SqlNode first = call(function.substring(0, 1), position, lefts.getFirst(), rights.getFirst());
      return call("or", position, first, call("and", position, tie, rest));
    }
    return junction(
        function.equals("<>") ? "or" : "and",
        IntStream.range(0, lefts.size())
            .mapToObj(i -> call(function, position, lefts.get(i), rights.get(i)))
            .toList());
  }

  SqlNode in(SqlParserPos position, SqlNode value, List<SqlNode> members) {
    if (members.isEmpty()) {
      return bool(false, position);
    }
    String name = members.size() == 1 ? parameterName(members.getFirst()) : null;
    if (name != null) {
      if (isCall(value, "row")) {
        return quantified("=", false, position, value, rows(members.getFirst()));
      }
      slots.lists().isAllMembers(name);
    }
    if (isCall(value, "row")) {
      return junction("or", members.stream().map(m -> compare("=", position, value, m)).toList());
    }
    List<SqlNode> operands = new ArrayList<>(members);
    operands.addFirst(value);
    return call("in", position, operands);
  }

  SqlNode textOperator(String token, SqlParserPos position, SqlNode left, SqlNode right) {
    if (token.equals("||")) {
      return call(token, position, left, right);
    }
    return notIf(
        token.startsWith("!"),
        token.endsWith("*")
            ? call("regexp_like", position, left, right, text("i", position))
            : call("regexp_like", position, left, right));
  }

  /** Rewrites a LIKE pattern so that backslash is its escape. */
  SqlNode escape(SqlNode pattern, String escape, SqlParserPos position) {
    if (escape.equals("\\")) {
      return pattern;
    }
    if (escape.length() > 1 || !(literal(pattern) instanceof String text)) {
      throw SqlException.at(position, "ESCAPE takes one character and a literal pattern");
    }
    StringBuilder result = new StringBuilder();
    boolean escaped = false;
    for (int i = 0; i < text.length(); i++) {
      char c = text.charAt(i);
      if (!escaped && escape.indexOf(c) == 0) {
        escaped = true;
      } else {
        result.append(c == '\\' || (escaped && (c == '%' || c == '_')) ? "\\" : "").append(c);
        escaped = false;
      }
    }
    if (escaped) {
      throw SqlException.at(position, "The LIKE pattern ends with its escape character");
    }
    return text(result.toString(), position);
  }

  SqlNode scalar(SqlNode query) {
    return new SubqueryOperator(SubqueryOperator.SCALAR)
        .at(query.getParserPosition(), List.of(), query);
  }

  SqlNode exists(SqlParserPos position, SqlNode query) {
    return new SubqueryOperator(SubqueryOperator.EXISTS).at(position, List.of(), query);
  }

  /** {@code value = ANY ([1, 2])} is IN, and {@code <> ALL} is NOT IN. */
  SqlNode quantifiedList(
      String token, boolean all, SqlParserPos position, SqlNode value, SqlNode list) {
    boolean parameter = parameterName(list) != null;
    if (!(parameter || isCall(list, "make_array")) || !comparison(token).equals(all ? "<>" : "=")) {
      throw SqlException.at(
          position,
          "ANY and ALL take a subquery; = ANY and <> ALL also take a list such as [1, 2]");
    }
    return notIf(
        all, in(position, value, parameter ? List.of(list) : ((SqlCall) list).getOperandList()));
  }

  /** {@code value = ANY (query)} and its kin. {@code < ALL} is NOT {@code >= ANY}. */
  SqlNode quantified(
      String token, boolean all, SqlParserPos position, SqlNode value, SqlNode query) {
    String function = comparison(token);
    String any = all ? OPPOSITE.get(function) : function;
    List<SqlNode> operands = fields(value);
    if (!OPPOSITE.containsKey(function) || (operands.size() > 1 && !"=".equals(any))) {
      throw SqlException.unsupported(position, "This use of " + token + " with a subquery");
    }
    slots.lists().countColumns(query, operands.size());
    return notIf(
        all, new SubqueryOperator(Objects.requireNonNull(any)).at(position, operands, query));
  }
}
