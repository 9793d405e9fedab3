package dev.tributary.plan;

import dev.tributary.sql.Statement;
import java.util.List;
import org.apache.calcite.plan.Contexts;
import org.apache.calcite.plan.RelOptRule;
import org.apache.calcite.plan.RelRule;
import org.apache.calcite.plan.hep.HepPlanner;
import org.apache.calcite.plan.hep.HepProgram;
import org.apache.calcite.rel.RelHomogeneousShuttle;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.core.Aggregate;
import org.apache.calcite.rel.core.Filter;
import org.apache.calcite.rel.core.Join;
import org.apache.calcite.rel.core.Project;
import org.apache.calcite.rel.logical.LogicalJoin;
import org.apache.calcite.rel.rules.FilterAggregateTransposeRule;
import org.apache.calcite.rel.rules.FilterJoinRule;
import org.apache.calcite.rel.rules.FilterMergeRule;
import org.apache.calcite.rel.rules.FilterProjectTransposeRule;
import org.apache.calcite.rel.rules.FilterSetOpTransposeRule;
import org.apache.calcite.rex.RexCall;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.rex.RexShuttle;
import org.apache.calcite.rex.RexUtil;
import org.apache.calcite.tools.RelBuilder;

/** Calcite's rules that move each condition as near to its table as it can go. */
final class Rules {
  private static final HepProgram PROGRAM =
      HepProgram.builder()
          .addRuleCollection(
              List.of(
                  new AsofFilterRule(),
                  rule(FilterMergeRule.Config.DEFAULT),
                  rule(FilterProjectTransposeRule.Config.DEFAULT),
                  rule(FilterSetOpTransposeRule.Config.DEFAULT),
                  rule(
                      FilterAggregateTransposeRule.Config.DEFAULT.withOperandSupplier(
                          filter ->
                              filter
                                  .operand(Filter.class)
                                  .oneInput(
                                      in ->
                                          in.operand(Aggregate.class)
                                              .predicate(Rules::isPlain)
                                              .anyInputs()))),
                  rule(
                      FilterJoinRule.FilterIntoJoinRule.FilterIntoJoinRuleConfig.DEFAULT
                          .withOperandSupplier(
                              filter ->
                                  filter
                                      .operand(Filter.class)
                                      .oneInput(in -> in.operand(LogicalJoin.class).anyInputs()))),
                  rule(
                      FilterJoinRule.JoinConditionPushRule.JoinConditionPushRuleConfig.DEFAULT
                          .withOperandSupplier(
                              join -> join.operand(LogicalJoin.class).anyInputs()))))
          .build();

  private Rules() {}

  static RelNode apply(RelNode query) {
    HepPlanner planner = new HepPlanner(PROGRAM);
    planner.setRoot(query.accept(new Factoring()));
    return planner.findBestExp();
  }

  private static RelOptRule rule(RelRule.Config config) {
    return config.withRelBuilderFactory(RelBuilder.proto(Contexts.of(Statement.BUILDER))).toRule();
  }

  /**
   * A condition may not pass an aggregate that makes rows out of none: a total, or filled gaps.
   * Calcite would pass one that reads no column.
   */
  private static boolean isPlain(Aggregate aggregate) {
    return !aggregate.hasEmptyGroup()
        && !(aggregate.getInput().stripped() instanceof Project project
            && project.getProjects().stream().anyMatch(Statement::fillsGaps));
  }

  /**
   * Turns {@code (a AND b) OR (a AND c)} into {@code a AND (b OR c)}, which frees {@code a} to
   * move.
   */
  private static final class Factoring extends RelHomogeneousShuttle {
    @Override
    public RelNode visit(RelNode node) {
      RelNode visited = super.visit(node);
      if (!(visited instanceof Filter || visited instanceof Join)) {
        return visited;
      }
      return visited.accept(
          new RexShuttle() {
            @Override
            public RexNode visitCall(RexCall condition) {
              return RexUtil.pullFactors(node.getCluster().getRexBuilder(), condition);
            }
          });
    }
  }
}
