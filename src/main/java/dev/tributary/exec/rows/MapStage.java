package dev.tributary.exec.rows;

import dev.tributary.batch.Arena;
import dev.tributary.batch.Batch;
import dev.tributary.batch.Stage;
import org.jspecify.annotations.Nullable;

/** A stage that turns each batch into at most one other. */
public abstract class MapStage implements Stage<Batch, Batch> {
  private @Nullable Batch output;

  /** A new batch, or null for no rows. The input is closed afterwards. */
  protected abstract @Nullable Batch map(Batch batch, Arena scratch);

  @Override
  public final void add(Batch batch, Arena scratch) {
    try (batch) {
      output = map(batch, scratch);
    }
  }

  @Override
  public final @Nullable Batch next(Arena scratch) {
    Batch ready = output;
    output = null;
    return ready;
  }

  @Override
  public final void close() {
    if (output != null) {
      output.close();
    }
  }
}
