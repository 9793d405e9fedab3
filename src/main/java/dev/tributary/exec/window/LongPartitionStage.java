package dev.tributary.exec.window;

import dev.tributary.algebra.Plan;
import dev.tributary.algebra.Plans;
import dev.tributary.batch.Arena;
import dev.tributary.batch.Batch;
import dev.tributary.batch.Column;
import dev.tributary.batch.Positions;
import dev.tributary.batch.Stage;
import dev.tributary.batch.Type;
import dev.tributary.exec.rows.RowStore;
import dev.tributary.exec.sort.Sorter;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Computes the calls over one partition that comes in order, and holds only the rows within their
 * {@link Reach}. Each round computes over the rows at hand, gives those whose reach ends among
 * them, and drops those that no later row reads.
 */
final class LongPartitionStage implements Stage<Batch, Batch> {
  private final Plan.Window plan;
  private final long total;
  private final Earlier earlier;
  private final RowStore store;
  private final Arena round;
  private @Nullable WindowResults results;

  /** The rows before this one are given. */
  private int given;

  /** The rows before this one are computed. */
  private int ready;

  /** The rows before this one are dropped after the round. */
  private int needed;

  private int kept;

  LongPartitionStage(Plan.Window plan, long total, Arena state) {
    this.plan = plan;
    this.total = total;
    this.earlier = new Earlier(plan, total, state);
    this.store = new RowStore(plan.input().types(), state);
    this.round = state.child();
  }

  @Override
  public void add(Batch batch, Arena scratch) {
    try (batch) {
      store.append(batch.columns(), batch.rows());
    }
    boolean last = earlier.rows() + store.rows() == total;
    // Waiting for as many new rows as old ones keeps the work linear.
    if (last || store.rows() > 2L * kept) {
      compute(last, scratch);
    }
  }

  private void compute(boolean last, Arena scratch) {
    int count = store.rows();
    Column onePartition =
        Column.fixed(Type.BIGINT, count, null, scratch.allocateZeroed(count * 8L));
    List<Column> numbered = Plans.concat(store.columns(), List.of(onePartition));
    SortedRows rows =
        new SortedRows(store.columns(), Sorter.partition(numbered, plan.order(), count, round));
    ready = count;
    needed = 0;
    if (!last) {
      measure(rows, scratch);
    }
    kept = count;
    if (ready > given) {
      results = new WindowResults(plan, rows, earlier, round);
    } else {
      round.close();
    }
  }

  private void measure(SortedRows rows, Arena scratch) {
    List<Frames> reaches =
        plan.calls().stream()
            .map(call -> Frames.of(Reach.of(call), plan.order(), rows, scratch))
            .toList();
    // The last row waits in any case: no row to come reads further back than it does.
    ready = rows.count() - 1;
    for (Frames reach : reaches) {
      while (ready > given && reach.end(ready - 1) == rows.count()) {
        ready--;
      }
    }
    needed = ready;
    for (int i = 0; i < reaches.size(); i++) {
      boolean accumulates = earlier.state(plan.calls().get(i)) != null;
      needed =
          Math.min(needed, accumulates ? reaches.get(i).end(ready) : reaches.get(i).start(ready));
    }
  }

  @Override
  public @Nullable Batch next(Arena scratch) {
    if (results == null) {
      return null;
    }
    if (given < ready) {
      Batch batch = results.emit(given, Positions.batchEnd(given, ready), scratch);
      given += batch.rows();
      return batch;
    }
    if (needed > 0) {
      earlier.add(results.rows(), needed, scratch.scope());
    }
    results = null;
    round.close();
    kept = store.rows() - needed;
    given -= needed;
    store.keep(Positions.identity(store.rows(), scratch).slice(needed * 4L, kept * 4L), kept);
    return null;
  }
}
