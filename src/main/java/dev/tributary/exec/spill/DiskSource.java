package dev.tributary.exec.spill;

import dev.tributary.batch.Arena;
import dev.tributary.batch.Batch;
import dev.tributary.batch.Stage;

/** A stage with no input, whose rows come from runs. */
public abstract class DiskSource implements Stage<Batch, Batch> {
  @Override
  public final void add(Batch input, Arena scratch) {
    throw new AssertionError("There is no input");
  }

  @Override
  public final boolean needsWorker() {
    return true;
  }
}
