package dev.tributary.exec.rows;

import dev.tributary.batch.Arena;
import dev.tributary.batch.Batch;
import dev.tributary.batch.Stage;
import org.jspecify.annotations.Nullable;

/** A stage that reads all of its input, and then gives its result in batches of bounded size. */
public abstract class BlockingStage implements Stage<Batch, Batch> {
  private int total;
  private int sent;
  private int span = Batch.TARGET_ROWS;

  /** Reads a batch, which is closed afterwards. */
  protected abstract void consume(Batch batch, Arena scratch);

  /** Called at the end of the input; gives the number of rows in the result. */
  protected abstract int complete(Arena scratch);

  /** The result's rows from {@code from} on: at least one, and none from {@code to} on. */
  protected abstract Batch emit(int from, int to, Arena scratch);

  @Override
  public final void add(Batch batch, Arena scratch) {
    try (batch) {
      consume(batch, scratch);
    }
  }

  @Override
  public final void finish(Arena scratch) {
    total = complete(scratch);
  }

  @Override
  public final @Nullable Batch next(Arena scratch) {
    if (sent == total) {
      return null;
    }
    Batch batch = emit(sent, sent + Math.min(span, total - sent), scratch);
    sent += batch.rows();
    // Where rows are wide, many more than fit would be measured again and again.
    span = Math.min(2 * batch.rows(), Batch.TARGET_ROWS);
    return batch;
  }
}
