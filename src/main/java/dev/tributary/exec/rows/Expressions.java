package dev.tributary.exec.rows;

import dev.tributary.algebra.Expr;
import dev.tributary.batch.Arena;
import dev.tributary.batch.Batch;
import dev.tributary.batch.Column;
import dev.tributary.batch.Type;
import dev.tributary.exec.kernel.Evaluator;
import java.util.Arrays;
import java.util.BitSet;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.function.IntFunction;

/**
 * Expressions that ask only for the columns they read, so that a caller who gathers its input
 * gathers no more than that. Several threads may use them at once.
 */
public final class Expressions {
  private final int[] read;
  private final List<Type> types;
  private final List<Expr> renumbered;

  /** An evaluator serves one thread at a time, so there are as many sets as were used at once. */
  private final Queue<List<Evaluator>> idle = new ConcurrentLinkedQueue<>();

  public Expressions(List<Expr> expressions) {
    BitSet used = new BitSet();
    expressions.forEach(expression -> used.or(expression.columns()));
    int[] columns = used.stream().toArray();
    this.read = columns;
    this.types = expressions.stream().map(Expr::type).toList();
    this.renumbered =
        expressions.stream()
            .map(e -> e.renumber(column -> Arrays.binarySearch(columns, column)))
            .toList();
  }

  public List<Type> types() {
    return types;
  }

  /** One column per expression, valid while both the input and the arena are. */
  public List<Column> evaluate(IntFunction<Column> input, int rows, Arena arena) {
    List<Evaluator> evaluators = borrow();
    try (Batch batch = gather(input, rows)) {
      return evaluators.stream().map(evaluator -> evaluator.evaluate(batch, arena)).toList();
    } finally {
      idle.add(evaluators);
    }
  }

  public List<Column> evaluate(Batch batch, Arena arena) {
    return evaluate(batch::column, batch.rows(), arena);
  }

  /** Writes the rows for which the only expression is true, and gives their count. */
  public int select(IntFunction<Column> input, int rows, Arena arena, int[] selected) {
    List<Evaluator> evaluators = borrow();
    try (Batch batch = gather(input, rows)) {
      return evaluators.getFirst().select(batch, arena, selected);
    } finally {
      idle.add(evaluators);
    }
  }

  private List<Evaluator> borrow() {
    List<Evaluator> evaluators = idle.poll();
    return evaluators == null ? renumbered.stream().map(Evaluator::new).toList() : evaluators;
  }

  private Batch gather(IntFunction<Column> input, int rows) {
    return new Batch(Arrays.stream(read).mapToObj(input).toList(), rows);
  }
}
