package dev.tributary.exec.rows;

import dev.tributary.batch.Arena;
import dev.tributary.batch.Batch;
import dev.tributary.batch.Column;
import dev.tributary.batch.Stage;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A stage that reads all of its input, and then gives its result in batches of bounded size. */
public abstract class BlockingStage implements Stage<Batch, Batch> {
  private int total;
  private int sent;

  /** Reads a batch, which is closed afterwards. */
  protected abstract void consume(Batch batch, Arena scratch);

  /** Called at the end of the input; gives the number of rows in the result. */
  protected abstract int complete(Arena scratch);

  /** The result's rows from {@code from} up to {@code to}. */
  protected abstract List<Column> emit(int from, int to, Arena scratch);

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
    int from = sent;
    sent = Positions.batchEnd(from, total);
    return from == sent ? null : new Batch(emit(from, sent, scratch), sent - from);
  }
}
