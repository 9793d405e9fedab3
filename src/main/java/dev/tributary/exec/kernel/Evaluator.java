package dev.tributary.exec.kernel;

import dev.tributary.algebra.Expr;
import dev.tributary.batch.Arena;
import dev.tributary.batch.Batch;
import dev.tributary.batch.Column;
import dev.tributary.batch.QueryException;
import dev.tributary.function.RowFunction;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A bound expression, ready to run over batches. Used by one thread at a time. */
public final class Evaluator {
  private final Expr expression;
  private @Nullable Kernel values;
  private @Nullable List<Kernel> conditions;

  public Evaluator(Expr expression) {
    this.expression = expression;
  }

  /** One value per row, valid while both the batch and the arena are. */
  public Column evaluate(Batch batch, Arena arena) {
    if (values == null) {
      values = Kernels.compile(expression);
    }
    Vector result = values.evaluate(Frame.of(batch, arena));
    int rows = batch.rows();
    return result.isConstant() ? result.column().take(new int[rows], rows, arena) : result.column();
  }

  /**
   * Writes the rows for which the condition is true into {@code rows}, and gives their count. A row
   * that one conjunct drops, even with NULL, raises no error in a later one.
   */
  public int select(Batch batch, Arena arena, int[] rows) {
    if (conditions == null) {
      conditions = expression.conjuncts().stream().map(Kernels::compile).toList();
    }
    Frame frame = Frame.of(batch, arena).narrowable();
    for (Kernel condition : conditions) {
      Vector result = condition.evaluate(frame);
      if (!frame.retain(result::trueWord)) {
        return 0;
      }
    }
    return frame.activeRows(rows);
  }

  /**
   * A call on constants as its value. One that fails is kept, and fails only if a row reaches it.
   */
  public static Expr fold(Expr expression) {
    if (expression instanceof Expr.Call call
        && call.arguments().stream().allMatch(Expr.Constant.class::isInstance)) {
      try {
        return new Expr.Constant(constant(call), call.type());
      } catch (QueryException e) {
        return call;
      }
    }
    return expression;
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
