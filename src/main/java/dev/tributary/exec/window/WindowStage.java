package dev.tributary.exec.window;

import static java.util.Objects.requireNonNull;

import dev.tributary.algebra.AggregateCall;
import dev.tributary.algebra.Plan;
import dev.tributary.algebra.WindowCall;
import dev.tributary.batch.Arena;
import dev.tributary.batch.Batch;
import dev.tributary.batch.Column;
import dev.tributary.exec.rows.BlockingStage;
import dev.tributary.exec.rows.Lists;
import dev.tributary.exec.rows.Positions;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Sorts its input into partitions, computes each call over all of them, and gives the rows. */
public final class WindowStage extends BlockingStage {
  /** Recomputing a frame for each of more rows than this is too much for an event loop. */
  private static final int LIGHT_ROWS = 128;

  private final Plan.Window plan;
  private final Arena state;
  private final PartitionStore store;
  private final List<WindowValues> results = new ArrayList<>();
  private @Nullable SortedRows sorted;

  public WindowStage(Plan.Window plan, Arena state) {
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
    SortedRows rows = store.sort(plan.order());
    sorted = rows;
    for (WindowCall call : plan.calls()) {
      try (Arena work = state.scope().arena()) {
        results.add(compute(call, rows, work));
      }
    }
    return rows.count();
  }

  private WindowValues compute(WindowCall window, SortedRows rows, Arena work) {
    AggregateCall call = window.call();
    return switch (call.function()) {
      case "row_number", "rank", "dense_rank", "percent_rank", "cume_dist" ->
          new WindowValues(Ranking.rank(call, rows.partitions(), state), null);
      case "ntile" -> new WindowValues(Ranking.tiles(call, rows, work, state), null);
      case "lag", "lead" -> new Navigation(window, rows, work, state).shifted();
      default -> {
        Frames frames = Frames.of(window, plan.order(), rows, work);
        yield Navigation.picksFromFrame(call)
            ? new Navigation(window, rows, work, state).picked(frames)
            : new FrameAggregate(window, rows, frames).compute(work, state);
      }
    };
  }

  @Override
  protected List<Column> emit(int from, int to, Arena scratch) {
    SortedRows rows = requireNonNull(sorted);
    return Lists.concat(
        Positions.take(rows.columns(), rows.rows(from, to), to - from, scratch),
        results.stream().map(result -> result.slice(from, to, scratch)).toList());
  }
}
