package dev.tributary.exec;

import dev.tributary.algebra.Plan;
import org.jspecify.annotations.Nullable;

/** Hears what one query does, for metrics, traces and EXPLAIN ANALYZE. Called from any thread. */
public interface Observer {
  Observer NONE = new Observer() {};

  /** A plan is about to run, whose rows are the result or a table that is held under this name. */
  default void planned(String name, Plan plan) {}

  /** A source's query starts. {@code text} holds the caller's values. */
  default Step fetching(Plan.Fetch fetch, String source, String text) {
    return Step.NONE;
  }

  /** A local operator starts. */
  default Step running(Plan operator) {
    return Step.NONE;
  }

  /** One running step. */
  interface Step {
    Step NONE = new Step() {};

    /** It gave more rows. */
    default void rows(int count) {}

    /** More bytes came from its source. */
    default void bytes(long count) {}

    /** It wrote more bytes to disk. */
    default void spilled(long count) {}

    /** Called once. There is no failure if the step completed or was cancelled. */
    default void ended(@Nullable Throwable failure) {}
  }
}
