package dev.tributary.exec;

import dev.tributary.algebra.Plan;
import dev.tributary.batch.Batch;
import dev.tributary.batch.Scope;
import io.smallrye.mutiny.Multi;

/** Turns a bound and placed plan into a stream. */
public final class Execution {
  public Execution(Scope scope, Observer observer) {}

  /** The plan's rows. Nothing starts before subscription. */
  public Multi<Batch> run(Plan plan) {
    throw new UnsupportedOperationException();
  }
}
