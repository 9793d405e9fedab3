package dev.tributary.exec.rows;

import dev.tributary.algebra.Expr;
import dev.tributary.algebra.Plan;
import dev.tributary.batch.Arena;
import dev.tributary.batch.Batch;
import dev.tributary.batch.Column;
import dev.tributary.batch.Positions;
import dev.tributary.batch.Scope;
import dev.tributary.batch.Type;
import io.smallrye.mutiny.Multi;
import java.util.List;
import java.util.function.BiFunction;
import java.util.function.Function;

/** The operators that look at one row at a time. */
public final class Maps {
  private Maps() {}

  public static Multi<Batch> filter(Multi<Batch> input, Expr condition, Scope scope) {
    return filter(input, condition, Batch::columns, scope);
  }

  /** As the other {@code filter}, and it gives, and so copies, only some of the columns. */
  public static Multi<Batch> filter(
      Multi<Batch> input, Expr condition, Function<Batch, List<Column>> kept, Scope scope) {
    Expressions test = new Expressions(List.of(condition));
    return map(
        input,
        scope,
        (batch, scratch) -> {
          int[] rows = new int[batch.rows()];
          int count = test.select(batch::column, batch.rows(), scratch, rows);
          if (count == 0) {
            return Batch.NOT_YET;
          }
          List<Column> columns = kept.apply(batch);
          return new Batch(
              count == batch.rows() ? columns : Positions.take(columns, rows, count, scratch),
              count);
        });
  }

  public static Multi<Batch> project(Multi<Batch> input, List<Expr> expressions, Scope scope) {
    if (expressions.stream().allMatch(Expr.Ref.class::isInstance)) {
      return input.map(batch -> pick(batch, expressions));
    }
    Expressions values = new Expressions(expressions);
    return map(
        input, scope, (batch, scratch) -> new Batch(values.evaluate(batch, scratch), batch.rows()));
  }

  /** It reads no buffer, and so needs neither a stage nor a worker. */
  private static Batch pick(Batch batch, List<Expr> columns) {
    try (batch) {
      return new Batch(
          columns.stream().map(it -> batch.column(((Expr.Ref) it).index())).toList(), batch.rows());
    }
  }

  /** Skips {@code offset} rows, and gives at most {@code fetch}. */
  public static Multi<Batch> limit(Multi<Batch> input, long offset, long fetch, Scope scope) {
    return scope.pipe(input, _ -> new LimitStage(offset, fetch));
  }

  private static Multi<Batch> map(
      Multi<Batch> input, Scope scope, BiFunction<Batch, Arena, Batch> function) {
    return scope.pipe(
        input,
        _ ->
            new JobStage(scope) {
              @Override
              public void add(Batch batch, Arena unused) {
                jobs.add(batch, Job.once(scratch -> function.apply(batch, scratch)));
              }
            });
  }

  /** Stands for a stream's columns, where an operator is described by a plan. */
  public static Plan shape(List<Type> types) {
    return new Plan.Values(types, List.of());
  }
}
