package dev.tributary.batch;

import org.jspecify.annotations.Nullable;

/** A stage that gives one batch, once all its input has come. */
public abstract class Summary implements Stage<Batch, Batch> {
  private boolean due;

  /** Called once, and only if the input was whole. */
  protected abstract Batch result(Arena scratch);

  @Override
  public final void finish(Arena scratch) {
    due = true;
  }

  @Override
  public final @Nullable Batch next(Arena scratch) {
    if (!due) {
      return null;
    }
    due = false;
    return result(scratch);
  }
}
