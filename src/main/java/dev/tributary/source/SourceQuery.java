package dev.tributary.source;

import dev.tributary.batch.Batch;
import dev.tributary.batch.Scope;
import io.smallrye.mutiny.Multi;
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
}
