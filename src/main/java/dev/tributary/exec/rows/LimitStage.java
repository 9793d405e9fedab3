package dev.tributary.exec.rows;

import dev.tributary.batch.Arena;
import dev.tributary.batch.Batch;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Skips some rows, passes on some, and then wants no more. */
final class LimitStage extends MapStage {
  private long toSkip;
  private long toGive;

  LimitStage(long offset, long fetch) {
    toSkip = offset;
    toGive = fetch;
  }

  @Override
  protected @Nullable Batch map(Batch batch, Arena scratch) {
    int from = (int) Math.min(toSkip, batch.rows());
    int count = (int) Math.min(toGive, batch.rows() - from);
    toSkip -= from;
    toGive -= count;
    if (count == 0) {
      return null;
    }
    return from == 0
        ? new Batch(batch.columns().stream().map(column -> column.head(count)).toList(), count)
        : batch.take(IntStream.range(from, from + count).toArray(), count, scratch);
  }

  @Override
  public boolean satisfied() {
    return toGive == 0;
  }
}
