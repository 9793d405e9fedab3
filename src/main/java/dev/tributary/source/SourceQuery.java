package dev.tributary.source;

import dev.tributary.algebra.Expr;
import dev.tributary.algebra.Plan;
import dev.tributary.batch.Arena;
import dev.tributary.batch.Batch;
import dev.tributary.batch.Column;
import dev.tributary.batch.Scope;
import io.smallrye.mutiny.Multi;
import java.util.function.Function;
import java.util.function.IntFunction;
import java.util.function.LongConsumer;

/** A plan that a connector took. */
public non-sealed interface SourceQuery extends Connector.Offer {
  /** What the source is sent, for EXPLAIN. */
  String text();

  /**
   * The plan's rows, with exactly its types. The query starts on subscription, follows demand, and
   * is stopped at the source on cancellation. The stream completes only if the result is whole.
   *
   * @param received told of the bytes as they arrive
   */
  Multi<Batch> read(Scope scope, LongConsumer received);

  /**
   * Whether the source uses the plan, which is filters and projections over one Scan, only to skip
   * rows. Then {@link #read} gives the Scan's rows, less some that the plan would drop, and the
   * engine computes the rest.
   */
  default boolean onlySkips() {
    return false;
  }

  /** As the other {@code read}, for a source that tests rows itself, with the engine's kernels. */
  default Multi<Batch> read(
      Scope scope, LongConsumer received, Function<Expr, Selector> compiler, Need need) {
    return read(scope, received);
  }

  /**
   * If it {@link #onlySkips}: the plan less the conditions that a read with the engine's kernels
   * applies exactly. In such a read, a column that the remainder does not use may be all NULL.
   */
  default Plan remainder(Plan plan) {
    return plan;
  }

  /** A condition, ready to run. It is safe on any thread. */
  interface Selector {
    /** Writes the rows for which it is true, and gives their count. */
    int select(IntFunction<Column> columns, int rows, Arena arena, int[] selected);
  }
}
