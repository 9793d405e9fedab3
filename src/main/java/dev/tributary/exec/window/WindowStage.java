package dev.tributary.exec.window;

import static java.util.Objects.requireNonNull;

import dev.tributary.algebra.Plan;
import dev.tributary.batch.Arena;
import dev.tributary.batch.Batch;
import dev.tributary.exec.rows.BlockingStage;
import org.jspecify.annotations.Nullable;

/** Sorts its input into partitions, computes each call over all of them, and gives the rows. */
final class WindowStage extends BlockingStage {
  /** Recomputing a frame for each of more rows than this is too much for an event loop. */
  private static final int LIGHT_ROWS = 128;

  private final Plan.Window plan;
  private final Arena state;
  private final PartitionStore store;
  private @Nullable WindowResults results;

  WindowStage(Plan.Window plan, Arena state) {
    super(state.scope(), false);
    this.plan = plan;
    this.state = state;
    this.store = new PartitionStore(plan.input().types(), plan.partition(), state);
  }

  @Override
  public boolean isHeavy(Batch batch) {
    return store.rows() + batch.rows() > LIGHT_ROWS
        && plan.calls().stream().anyMatch(call -> FrameAggregate.mayBeQuadratic(call.call()));
  }

  @Override
  protected void consume(Batch batch, Arena scratch) {
    store.add(batch, scratch);
  }

  @Override
  protected int complete(Arena scratch) {
    results = new WindowResults(plan, store.sort(plan.order()), new Earlier(), state);
    return store.rows();
  }

  @Override
  protected Batch emit(int from, int to, Arena scratch) {
    return requireNonNull(results).emit(from, to, scratch);
  }
}
