package dev.tributary.sql;

import dev.tributary.algebra.Expr;
import java.math.BigDecimal;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import org.apache.calcite.sql.SqlCall;
import org.apache.calcite.sql.SqlDynamicParam;
import org.apache.calcite.sql.SqlIdentifier;
import org.apache.calcite.sql.SqlNode;
import org.apache.calcite.sql.validate.SqlValidatorScope;

/** Names a column that has no alias as DataFusion does: {@code count(*)}, {@code sum(o.amount)}. */
final class ColumnNames {
  private static final Set<String> INFIX =
      Set.of(
          "+", "-", "*", "/", "%", "||", "=", "<>", "<", "<=", ">", ">=", "and", "or", "like",
          "ilike");
  private static final int MAX_LENGTH = 200;

  private final Slots slots;
  private final SqlValidatorScope scope;

  ColumnNames(Slots slots, SqlValidatorScope scope) {
    this.slots = slots;
    this.scope = scope;
  }

  /** A column's name as its table spells it. */
  String stored(SqlIdentifier column) {
    return scope.fullyQualify(column).identifier.names.getLast();
  }

  String of(SqlNode expression) {
    String name =
        switch (expression) {
          case SqlIdentifier column ->
              String.join(".", scope.fullyQualify(column).identifier.names);
          case SqlDynamicParam slot -> value(slots.get(slot.getIndex()));
          case SqlCall call when !(call.getOperator() instanceof SubqueryOperator) -> call(call);
          default -> "subquery";
        };
    return name.codePointCount(0, name.length()) > MAX_LENGTH
        ? name.substring(0, name.offsetByCodePoints(0, MAX_LENGTH))
        : name;
  }

  private static String value(Expr value) {
    if (!(value instanceof Expr.Constant constant)) {
      return ((Expr.Parameter) value).name();
    }
    return switch (constant.value()) {
      case null -> "NULL";
      case String text -> "Utf8(\"" + text + "\")";
      case Boolean truth -> "Boolean(" + truth + ")";
      case Long number when value.type().isInteger() -> "Int64(" + number + ")";
      case BigDecimal number -> "Float64(" + number.stripTrailingZeros().toPlainString() + ")";
      case Double number -> "Float64(" + number + ")";
      default -> value.type().toString();
    };
  }

  private String call(SqlCall call) {
    if (!(call.getOperator() instanceof ScalarOperator operator)) {
      CallShape shape =
          call.getOperator() instanceof CallShape.Over over
              ? over.shape
              : ((CallShape.Aggregator) call.getOperator()).shape;
      List<String> arguments = names(call.getOperandList().subList(0, shape.arguments()));
      return shape.function()
          + (shape.distinct() ? "(DISTINCT " : "(")
          + (arguments.isEmpty() && shape.function().equals("count")
              ? "*"
              : String.join(",", arguments))
          + ")";
    }
    List<String> operands = names(call.getOperandList());
    String function = operator.function();
    if (INFIX.contains(function)) {
      return String.join(
          " " + function.replace("<>", "!=").toUpperCase(Locale.ROOT) + " ", operands);
    }
    return switch (function) {
      case "cast", "try_cast" -> operands.getFirst();
      case "negate" -> "(- " + operands.getFirst() + ")";
      case "not" -> "NOT " + operands.getFirst();
      case "is_null" -> operands.getFirst() + " IS NULL";
      case "is_not_null" -> operands.getFirst() + " IS NOT NULL";
      default -> function + "(" + String.join(",", operands) + ")";
    };
  }

  private List<String> names(List<SqlNode> expressions) {
    return expressions.stream().map(this::of).toList();
  }
}
