package dev.tributary.exec.rows;

import dev.tributary.algebra.Expr;
import dev.tributary.batch.Arena;
import dev.tributary.batch.Batch;
import dev.tributary.exec.kernel.Evaluator;
import org.jspecify.annotations.Nullable;

/** Keeps the rows for which a condition is true. */
final class FilterStage extends MapStage {
  private final Evaluator condition;

  FilterStage(Expr condition) {
    this.condition = new Evaluator(condition);
  }

  @Override
  protected @Nullable Batch map(Batch batch, Arena scratch) {
    int[] rows = new int[batch.rows()];
    int count = condition.select(batch, scratch, rows);
    if (count == 0) {
      return null;
    }
    return count == batch.rows()
        ? new Batch(batch.columns(), count)
        : batch.take(rows, count, scratch);
  }
}
