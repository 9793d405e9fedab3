package dev.tributary.exec.rows;

import dev.tributary.algebra.Expr;
import dev.tributary.algebra.Plan;
import dev.tributary.batch.Batch;
import dev.tributary.batch.Scope;
import dev.tributary.batch.Type;
import io.smallrye.mutiny.Multi;
import java.util.List;

/** The operators that look at one row at a time. */
public final class Maps {
  private Maps() {}

  public static Multi<Batch> filter(Multi<Batch> input, Expr condition, Scope scope) {
    return scope.pipe(input, _ -> new FilterStage(condition));
  }

  public static Multi<Batch> project(Multi<Batch> input, List<Expr> expressions, Scope scope) {
    return scope.pipe(input, _ -> new ProjectStage(expressions));
  }

  /** Skips {@code offset} rows, and gives at most {@code fetch}. */
  public static Multi<Batch> limit(Multi<Batch> input, long offset, long fetch, Scope scope) {
    return scope.pipe(input, _ -> new LimitStage(offset, fetch));
  }

  /** Stands for a stream's columns, where an operator is described by a plan. */
  public static Plan shape(List<Type> types) {
    return new Plan.Values(types, List.of());
  }
}
