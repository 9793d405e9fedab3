package dev.tributary.sql;

import java.util.function.Function;
import java.util.function.Predicate;
import org.apache.calcite.sql.SqlCall;
import org.apache.calcite.sql.SqlIdentifier;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.SqlNode;
import org.apache.calcite.sql.util.SqlShuttle;
import org.jspecify.annotations.Nullable;

/** Walks an expression's syntax tree, and leaves its subqueries alone. */
final class Trees {
  private Trees() {}

  /** Replaces, from the top, each call or name for which {@code rule} gives a node. */
  static SqlNode replace(SqlNode expression, Function<SqlNode, @Nullable SqlNode> rule) {
    SqlNode result =
        expression.accept(
            new SqlShuttle() {
              @Override
              public @Nullable SqlNode visit(SqlCall call) {
                SqlNode replaced = call.isA(SqlKind.QUERY) ? call : rule.apply(call);
                return replaced == null ? super.visit(call) : replaced;
              }

              @Override
              public SqlNode visit(SqlIdentifier name) {
                SqlNode replaced = rule.apply(name);
                return replaced == null ? name : replaced;
              }
            });
    return result == null ? expression : result;
  }

  static boolean contains(SqlNode expression, Predicate<SqlNode> test) {
    return test.test(expression)
        || (expression instanceof SqlCall call
            && !call.isA(SqlKind.QUERY)
            && call.getOperandList().stream().anyMatch(operand -> contains(operand, test)));
  }

  static boolean isAggregate(SqlNode node) {
    return node instanceof SqlCall call && call.getOperator() instanceof CallShape.Aggregator;
  }

  static boolean isWindow(SqlNode node) {
    return node instanceof SqlCall call && call.getOperator() instanceof CallShape.Over;
  }
}
