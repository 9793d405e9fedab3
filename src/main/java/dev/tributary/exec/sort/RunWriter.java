package dev.tributary.exec.sort;

import dev.tributary.algebra.Plan;
import dev.tributary.batch.Arena;
import dev.tributary.batch.Batch;
import dev.tributary.batch.Claim;
import dev.tributary.batch.SpillFile;
import dev.tributary.batch.Stage;
import dev.tributary.batch.Widths;
import dev.tributary.exec.spill.Run;
import dev.tributary.source.Cutoff;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Sorts in memory while that fits. Otherwise it writes what it has as a sorted run whenever its
 * memory is full, and gives no rows.
 */
final class RunWriter implements Stage<Batch, Batch> {
  /** Each row's position and word, and a spare of both. */
  private static final int SORTING_BYTES = 24;

  private final Plan.Sort plan;
  private final long limit;
  private final @Nullable Cutoff cutoff;
  private final List<Run> runs;
  private final SpillFile file;
  private final Arena memory;
  private final Claim claim;
  private SortStage sort;

  /** The batch that did not fit, which starts the next run. */
  private @Nullable Batch waiting;

  private boolean full;
  private boolean writing;

  RunWriter(
      Plan.Sort plan,
      long limit,
      @Nullable Cutoff cutoff,
      List<Run> runs,
      SpillFile file,
      Arena state) {
    this.plan = plan;
    this.limit = limit;
    this.cutoff = cutoff;
    this.runs = runs;
    this.file = file;
    this.memory = state.child();
    this.claim = state.scope().claim();
    this.sort = new SortStage(plan, limit, memory);
  }

  @Override
  public void add(Batch batch, Arena scratch) {
    long held = memory.bytes();
    long rows = (long) sort.heldRows() + batch.rows();
    long peak = (held + Widths.bytes(batch.columns(), 0, batch.rows())) * 5 / 2;
    full = !claim.grow(held, peak + SORTING_BYTES * rows) && sort.heldRows() > 0;
    if (full) {
      waiting = batch;
    } else {
      sort.add(batch, scratch);
      if (cutoff != null) {
        sort.report(cutoff);
      }
    }
  }

  @Override
  public void finish(Arena scratch) {
    full = !runs.isEmpty();
    if (!full) {
      sort.finish(scratch);
      claim.close();
    }
  }

  @Override
  public @Nullable Batch next(Arena scratch) {
    if (!full) {
      return sort.next(scratch);
    }
    if (!writing) {
      writing = true;
      sort.finish(scratch);
      runs.add(new Run(plan.types()));
    }
    try (Batch sorted = sort.next(scratch)) {
      if (sorted != null) {
        runs.getLast().write(sorted, file, scratch.scope());
        return Batch.NOT_YET;
      }
    }
    full = false;
    writing = false;
    memory.close();
    sort = new SortStage(plan, limit, memory);
    Batch first = waiting;
    waiting = null;
    if (first != null) {
      sort.add(first, scratch);
    }
    return null;
  }

  @Override
  public boolean needsWorker() {
    return full || sort.needsWorker();
  }

  @Override
  public void close() {
    sort.close();
    claim.close();
    if (waiting != null) {
      waiting.close();
    }
  }
}
