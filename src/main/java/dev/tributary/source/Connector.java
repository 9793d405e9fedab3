package dev.tributary.source;

import dev.tributary.algebra.Plan;

/**
 * Runs plans at a source. Tables whose connectors are equal (one server, one identity) may be
 * offered together in one plan.
 */
public interface Connector {
  /**
   * Offers a bound plan over this connector's tables. It is taken whole, and only if the source
   * computes it exactly; a bare Scan is always taken. The planner finds the largest part by
   * offering smaller ones, for each request, so this is cheap, does no I/O and is safe on any
   * thread.
   */
  Offer offer(Plan plan);

  /** How much of other sources' data this one may be sent. */
  default Intake intake() {
    return Intake.KEYS;
  }

  /** What a plan that is offered may hold of other sources' data. */
  enum Intake {
    NOTHING,
    /** Values, as constants in conditions. */
    KEYS,
    /** Scans of {@link HeldTable}s too. */
    ROWS
  }

  /** A connector's answer. */
  sealed interface Offer permits SourceQuery, Refusal {}

  /** Names the first thing in the plan that the source does not compute exactly. */
  record Refusal(String reason) implements Offer {}
}
