package dev.tributary.plan;

import java.util.ArrayList;
import java.util.List;
import org.apache.calcite.plan.RelOptRule;
import org.apache.calcite.plan.RelOptRuleCall;
import org.apache.calcite.plan.RelOptUtil;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.core.AsofJoin;
import org.apache.calcite.rel.core.Filter;
import org.apache.calcite.rel.logical.LogicalFilter;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.rex.RexUtil;

/**
 * Moves the conditions on an ASOF join's left side into that side. Those on the right side stay,
 * since dropping a right row would make another one the nearest.
 */
final class AsofFilterRule extends RelOptRule {
  // The other way to give operands is a configuration class, which Calcite generates.
  @SuppressWarnings("deprecation")
  AsofFilterRule() {
    super(operand(Filter.class, operand(AsofJoin.class, any())));
  }

  @Override
  public void onMatch(RelOptRuleCall call) {
    Filter filter = call.rel(0);
    AsofJoin join = call.rel(1);
    int width = join.getLeft().getRowType().getFieldCount();
    List<RexNode> moved = new ArrayList<>();
    List<RexNode> kept = new ArrayList<>();
    for (RexNode condition : RelOptUtil.conjunctions(filter.getCondition())) {
      (RelOptUtil.InputFinder.bits(condition).length() <= width ? moved : kept).add(condition);
    }
    if (!moved.isEmpty()) {
      List<RelNode> inputs = List.of(filtered(join.getLeft(), moved), join.getRight());
      call.transformTo(filtered(join.copy(join.getTraitSet(), inputs), kept));
    }
  }

  private static RelNode filtered(RelNode input, List<RexNode> conditions) {
    return conditions.isEmpty()
        ? input
        : LogicalFilter.create(
            input, RexUtil.composeConjunction(input.getCluster().getRexBuilder(), conditions));
  }
}
