package dev.tributary.sql;

import dev.tributary.algebra.Expr;
import dev.tributary.algebra.Plan;
import dev.tributary.algebra.Plans;
import java.util.HashMap;
import java.util.Map;
import java.util.stream.IntStream;
import org.apache.calcite.plan.RelOptUtil;
import org.apache.calcite.rex.RexCall;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.rex.RexUtil;
import org.apache.calcite.util.ImmutableBitSet;

/**
 * Lowers an outer join whose condition has subqueries, by computing each on the side that it reads.
 */
final class OuterJoinSubqueries {
  private final Lowering lowering;
  private final int leftWidth;
  private final int rightWidth;
  private final Row left;
  private final Row right;
  private final Map<RexNode, Expr> onLeft = new HashMap<>();
  private final Map<RexNode, Expr> onRight = new HashMap<>();

  OuterJoinSubqueries(Lowering lowering, Plan left, Plan right) {
    this.lowering = lowering;
    this.leftWidth = left.width();
    this.rightWidth = right.width();
    this.left = new Row(lowering, left);
    this.right = new Row(lowering, right);
  }

  Plan join(Plan.Join.Kind kind, RexNode condition) {
    compute(condition);
    int width = left.plan().width();
    // The condition is lowered over the original columns, followed by both sides' new ones.
    Row row = new Row(lowering, new Plan.Join(kind, left.plan(), right.plan(), Expr.TRUE));
    onLeft.forEach(row::define);
    onRight.forEach((subquery, value) -> row.define(subquery, value.shift(width)));
    row.renumber(index -> index < leftWidth ? index : index - leftWidth + width);
    Plan join = new Plan.Join(kind, left.plan(), right.plan(), row.scalar(condition));
    return Plans.select(
        join,
        IntStream.concat(
            IntStream.range(0, leftWidth), IntStream.range(width, width + rightWidth)));
  }

  private void compute(RexNode node) {
    if (!(node instanceof RexCall call)) {
      return;
    }
    if (!(call.getOperator() instanceof SubqueryOperator.Converted subquery)) {
      call.operands.forEach(this::compute);
      return;
    }
    ImmutableBitSet columns = RelOptUtil.InputFinder.bits(call);
    if (columns.length() <= leftWidth) {
      onLeft.put(call, left.scalar(call));
    } else if (columns.nextSetBit(0) >= leftWidth) {
      onRight.put(call, right.scalar(RexUtil.shift(call, -leftWidth)));
    } else {
      throw SqlException.unsupported(
          subquery.position, "A subquery that reads both sides of an outer join");
    }
  }
}
