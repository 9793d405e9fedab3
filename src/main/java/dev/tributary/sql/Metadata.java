package dev.tributary.sql;

import org.apache.calcite.plan.RelOptCost;
import org.apache.calcite.plan.RelOptPredicateList;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.metadata.DefaultRelMetadataProvider;
import org.apache.calcite.rel.metadata.ProxyingMetadataHandlerProvider;
import org.apache.calcite.rel.metadata.RelMetadataQuery;
import org.apache.calcite.util.ImmutableBitSet;
import org.jspecify.annotations.Nullable;

/**
 * Tells Calcite nothing about a relation's rows. To find out it would simplify and evaluate our
 * expressions, which it does not understand.
 */
final class Metadata extends RelMetadataQuery {
  /** The default provider compiles Java at run time. */
  private static final ProxyingMetadataHandlerProvider PROVIDER =
      new ProxyingMetadataHandlerProvider(DefaultRelMetadataProvider.INSTANCE);

  Metadata() {
    super(PROVIDER);
  }

  @Override
  public RelOptPredicateList getPulledUpPredicates(RelNode relation) {
    return RelOptPredicateList.EMPTY;
  }

  @Override
  public @Nullable Boolean areColumnsUnique(
      RelNode relation, ImmutableBitSet columns, boolean ignoreNulls) {
    return null;
  }

  @Override
  public @Nullable Double getMaxRowCount(RelNode relation) {
    return null;
  }

  /**
   * Only the planner's trace log asks, and Calcite's own answer overflows the stack on deep plans.
   */
  @Override
  public Double getRowCount(RelNode relation) {
    return 1.0;
  }

  @Override
  public RelOptCost getCumulativeCost(RelNode relation) {
    return relation.getCluster().getPlanner().getCostFactory().makeZeroCost();
  }
}
