package dev.tributary.exec.rows;

import dev.tributary.algebra.Expr;
import dev.tributary.batch.Arena;
import dev.tributary.batch.Batch;
import java.util.List;

/** Computes a row of expressions from each row. */
final class ProjectStage extends MapStage {
  private final Expressions expressions;

  ProjectStage(List<Expr> expressions) {
    this.expressions = new Expressions(expressions);
  }

  @Override
  protected Batch map(Batch batch, Arena scratch) {
    return new Batch(expressions.evaluate(batch, scratch), batch.rows());
  }
}
