package dev.tributary.exec;

import dev.tributary.algebra.Plan;
import dev.tributary.batch.Arena;
import dev.tributary.batch.Batch;
import dev.tributary.exec.rows.Expressions;

/** Computes a row of expressions from each row. */
final class ProjectStage extends MapStage {
  private final Expressions expressions;

  ProjectStage(Plan.Project plan) {
    expressions = new Expressions(plan.expressions());
  }

  @Override
  Batch map(Batch batch, Arena scratch) {
    return new Batch(expressions.evaluate(batch, scratch), batch.rows());
  }
}
