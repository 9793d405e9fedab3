package dev.tributary.pipeline;

import dev.tributary.batch.Scope;
import dev.tributary.plan.BoundQuery;
import dev.tributary.plan.PreparedQuery;
import io.smallrye.mutiny.Uni;

/** Runs a bound query and takes its result to the caller. */
public interface Delivery {
  /**
   * Completes when the caller has the whole result; cancelling stops the query. After a failure it
   * may be called once more, with a new plan, unless it is {@link #committed}.
   */
  Uni<Void> deliver(PreparedQuery prepared, BoundQuery query, Scope scope);

  /** Whether the caller has been sent anything. */
  boolean committed();
}
