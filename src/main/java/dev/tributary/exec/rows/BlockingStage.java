package dev.tributary.exec.rows;

import dev.tributary.batch.Arena;
import dev.tributary.batch.Batch;
import dev.tributary.batch.Positions;
import dev.tributary.batch.Scope;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A stage that reads all of its input, and then gives its result in batches of bounded size. */
public abstract class BlockingStage extends JobStage {
  private final boolean emitsInOrder;
  private int total;
  private int queued;

  /** Unless {@code emitsInOrder}, several threads may {@link #emit} at once. */
  protected BlockingStage(Scope scope, boolean emitsInOrder) {
    super(scope);
    this.emitsInOrder = emitsInOrder;
  }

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
    Batch output = jobs.next(scratch);
    if (output != null || queued == total) {
      return output;
    }
    int from = queued;
    queued = emitsInOrder ? total : Positions.batchEnd(from, total);
    jobs.add(new Batch(List.of(), queued - from), new Range(from, queued));
    if (queued == total) {
      jobs.finish();
    }
    return Batch.NOT_YET;
  }

  private final class Range implements Job {
    private final int end;
    private int sent;
    private int span = Batch.TARGET_ROWS;

    Range(int start, int end) {
      this.sent = start;
      this.end = end;
    }

    @Override
    public @Nullable Batch next(Arena scratch) {
      if (sent == end) {
        return null;
      }
      Batch batch = emit(sent, sent + Math.min(span, end - sent), scratch);
      sent += batch.rows();
      // Where rows are wide, many more than fit would be measured again and again.
      span = Math.min(2 * batch.rows(), Batch.TARGET_ROWS);
      return batch;
    }
  }
}
