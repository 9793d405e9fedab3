package dev.tributary.sql;

import dev.tributary.algebra.AggregateCall;
import dev.tributary.algebra.Expr;
import dev.tributary.algebra.Plan.GapFill.Fill;
import dev.tributary.algebra.SortKey;
import dev.tributary.algebra.WindowCall.Edge;
import dev.tributary.batch.Type;
import dev.tributary.function.Functions;
import dev.tributary.function.Functions.Role;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.sql.SqlAggFunction;
import org.apache.calcite.sql.SqlFunctionCategory;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.SqlOperatorBinding;
import org.apache.calcite.sql.parser.SqlParserPos;
import org.apache.calcite.util.Optionality;
import org.jspecify.annotations.Nullable;

/**
 * What the operands of an aggregate or window call are. In order: the arguments, the filter, the
 * call's own sort keys, and for a window its partition keys, its sort keys and its frame's offsets.
 *
 * @param fill what {@code locf} or {@code interpolate} around the call asks for
 */
record CallShape(
    String function,
    int arguments,
    boolean distinct,
    boolean filtered,
    List<Ordering> order,
    boolean ignoreNulls,
    Fill fill,
    @Nullable Window window) {
  static final String GROUPING = "grouping";

  record Window(int partitionKeys, List<Ordering> order, boolean rows, Edge start, Edge end) {}

  CallShape withFill(Fill other) {
    return new CallShape(
        function, arguments, distinct, filtered, order, ignoreNulls, other, window);
  }

  Expr.Call resolve(List<Expr> operands) {
    List<Expr> values = operands.subList(0, arguments);
    if (function.equals(GROUPING)) {
      return new Expr.Call(GROUPING, values, Type.BIGINT);
    }
    boolean ranking = window != null && Functions.exists(function, Role.WINDOW);
    return Functions.resolve(function, ranking ? Role.WINDOW : Role.AGGREGATE, values);
  }

  /** How many operands the call has without its window's. */
  int ownOperands() {
    return arguments + (filtered ? 1 : 0) + order.size();
  }

  /** The call on these operands, of which its own sort keys must be columns. */
  AggregateCall toCall(List<Expr> operands) {
    Expr.Call typed = resolve(operands);
    List<SortKey> keys = new ArrayList<>();
    for (int i = 0; i < order.size(); i++) {
      if (operands.get(ownOperands() - order.size() + i) instanceof Expr.Ref column) {
        keys.add(order.get(i).on(column.index()));
      }
    }
    Expr filter = filtered ? operands.get(arguments) : null;
    AggregateCall call =
        new AggregateCall(
            typed.function(), typed.arguments(), distinct, filter, keys, typed.type());
    return ignoreNulls && window == null ? call.withoutNulls() : call;
  }

  /** The operator of an aggregate call, and of a window call once it is converted. */
  static final class Aggregator extends SqlAggFunction {
    final CallShape shape;
    final SqlParserPos position;

    /** Set by the validator, before any rule can ask. */
    @Nullable RelDataType type;

    Aggregator(CallShape shape, SqlParserPos position) {
      super(
          shape.toString(),
          null,
          SqlKind.OTHER_FUNCTION,
          null,
          null,
          null,
          SqlFunctionCategory.USER_DEFINED_FUNCTION,
          false,
          false,
          Optionality.FORBIDDEN);
      this.shape = shape;
      this.position = position;
    }

    @Override
    public RelDataType inferReturnType(SqlOperatorBinding binding) {
      return Objects.requireNonNull(type);
    }
  }

  /** The operator of a window call, which the validator checks as it does a scalar function. */
  static final class Over extends Operator {
    final CallShape shape;

    Over(CallShape shape) {
      super(shape.toString(), SqlKind.OTHER_FUNCTION);
      this.shape = shape;
    }
  }
}
