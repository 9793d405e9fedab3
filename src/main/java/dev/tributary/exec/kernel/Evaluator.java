package dev.tributary.exec.kernel;

import dev.tributary.algebra.Expr;
import dev.tributary.batch.Arena;
import dev.tributary.batch.Batch;
import dev.tributary.batch.Column;
import dev.tributary.batch.ColumnBuilder;
import dev.tributary.function.RowFunction;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** A bound expression, ready to run over batches. Used by one thread at a time. */
public final class Evaluator {
  private final Expr expression;

  public Evaluator(Expr expression) {
    this.expression = expression;
  }

  /** One value per row, valid while both the batch and the arena are. */
  public Column evaluate(Batch batch, Arena arena) {
    if (expression instanceof Expr.Ref ref) {
      return batch.column(ref.index());
    }
    ColumnBuilder result = new ColumnBuilder(expression.type(), batch.rows(), arena);
    IntStream.range(0, batch.rows())
        .forEach(row -> result.append(RowFunction.evaluate(expression, i -> batch.column(i).get(row))));
    return result.build();
  }

  /** Writes the rows for which the condition is true into {@code rows}, and gives their count. */
  public int select(Batch batch, Arena arena, int[] rows) {
    Column condition = evaluate(batch, arena);
    int count = 0;
    for (int row = 0; row < batch.rows(); row++) {
      if (!condition.isNull(row) && condition.values().getBit(row)) {
        rows[count++] = row;
      }
    }
    return count;
  }

  /** The value of an expression that reads no column. It needs no Arrow memory. */
  public static @Nullable Object constant(Expr expression) {
    return RowFunction.evaluate(
        expression,
        column -> {
          throw new IllegalArgumentException(expression + " reads a column");
        });
  }
}
