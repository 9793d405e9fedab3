package dev.tributary.exec.sort;

import dev.tributary.algebra.Plan;
import dev.tributary.batch.Arena;
import dev.tributary.batch.Batch;
import dev.tributary.batch.Column;
import dev.tributary.exec.spill.DiskSource;
import dev.tributary.exec.spill.Run;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Merges sorted runs, and keeps ties in the order of the runs. With one batch of each at hand, no
 * row still on disk comes before the least of their last rows. So each round takes the rows up to
 * that one, and leaves their order to the in-memory sort.
 */
final class RunMerger extends DiskSource {
  private final Plan.Sort plan;
  private final RowOrder order;
  private final List<Head> heads = new ArrayList<>();
  private final Arena round;
  private @Nullable SortStage sorted;

  /** A run's batch at hand, of which the rows before {@code taken} are merged. */
  private static final class Head {
    final DiskSource reader;
    final Arena memory;
    Batch batch = Batch.NOT_YET;
    Column[] columns = {};
    int taken;

    Head(Run run, Arena state) {
      reader = run.reader();
      memory = state.child();
    }

    /** Whether rows are left. */
    boolean refill(Arena scratch) {
      if (taken < batch.rows()) {
        return true;
      }
      memory.close();
      Batch next = reader.next(scratch);
      if (next != null) {
        batch = memory.adopt(next);
        columns = batch.columns().toArray(Column[]::new);
        taken = 0;
      }
      return next != null;
    }

    int last() {
      return batch.rows() - 1;
    }
  }

  RunMerger(Plan.Sort plan, List<Run> runs, Arena state) {
    this.plan = plan;
    this.order = new RowOrder(plan.types(), plan.keys());
    this.round = state.child();
    runs.forEach(run -> heads.add(new Head(run, state)));
  }

  @Override
  public @Nullable Batch next(Arena scratch) {
    Batch ready = sorted == null ? null : sorted.next(scratch);
    if (ready != null) {
      return ready;
    }
    sorted = null;
    round.close();
    heads.removeIf(head -> !head.refill(scratch));
    if (heads.isEmpty()) {
      return null;
    }
    Head bound =
        Collections.min(heads, (a, b) -> order.compare(a.columns, a.last(), b.columns, b.last()));
    sorted = new SortStage(plan, Long.MAX_VALUE, round);
    boolean takesTies = true;
    for (Head head : heads) {
      int end = end(head, bound, takesTies);
      sorted.addRange(head.batch, head.taken, end);
      head.taken = end;
      takesTies &= !head.equals(bound);
    }
    sorted.finish(scratch);
    return Batch.NOT_YET;
  }

  @Override
  public void close() {
    if (sorted != null) {
      sorted.close();
    }
  }

  /** The first row of a head that comes after the last row of the bound. */
  private int end(Head head, Head bound, boolean takesTies) {
    int low = head.taken;
    int high = head.batch.rows();
    while (low < high) {
      int middle = (low + high) >>> 1;
      if (order.compare(head.columns, middle, bound.columns, bound.last()) < (takesTies ? 1 : 0)) {
        low = middle + 1;
      } else {
        high = middle;
      }
    }
    return low;
  }
}
