package dev.tributary.exec.kernel;

import dev.tributary.algebra.Expr;
import dev.tributary.batch.Arena;
import dev.tributary.batch.Batch;
import dev.tributary.batch.Column;
import org.jspecify.annotations.Nullable;

/** A bound expression, ready to run over batches. Used by one thread at a time. */
public final class Evaluator {
  public Evaluator(Expr expression) {}

  /** One value per row, valid while both the batch and the arena are. */
  public Column evaluate(Batch batch, Arena arena) {
    throw new UnsupportedOperationException();
  }

  /** Writes the rows for which the condition is true into {@code rows}, and gives their count. */
  public int select(Batch batch, Arena arena, int[] rows) {
    throw new UnsupportedOperationException();
  }

  /** The value of an expression that reads no column. It needs no Arrow memory. */
  public static @Nullable Object constant(Expr expression) {
    throw new UnsupportedOperationException();
  }
}
