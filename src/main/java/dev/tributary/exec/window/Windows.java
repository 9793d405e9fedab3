package dev.tributary.exec.window;

import dev.tributary.algebra.AggregateCall;
import dev.tributary.algebra.Plan;
import dev.tributary.algebra.WindowCall;
import dev.tributary.batch.Arena;
import dev.tributary.batch.Batch;
import dev.tributary.batch.Scope;
import dev.tributary.batch.Stage;
import dev.tributary.exec.aggregate.Aggregations;
import dev.tributary.exec.join.SideBySide;
import dev.tributary.exec.sort.Sorts;
import dev.tributary.exec.spill.Footprint;
import dev.tributary.exec.spill.HoldingStage;
import dev.tributary.exec.spill.Run;
import dev.tributary.exec.spill.Spill;
import io.smallrye.mutiny.Multi;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import java.util.stream.IntStream;

/** The operators that sort their input into partitions. */
public final class Windows {
  /** A row's partition number, and what sorting it takes. */
  private static final int SORTING_BYTES = 48;

  /** A call's frames, partial states and result. */
  private static final int CALL_BYTES = 48;

  private Windows() {}

  public static Multi<Batch> window(Plan.Window plan, Multi<Batch> input, Spill spill) {
    // The table of partitions is freed before the calls are computed.
    int hashing = Footprint.hashing(plan.partition().size(), 0).perRow();
    return HoldingStage.byKey(
        input,
        plan.input().types(),
        plan.partition().stream().map(plan.refs()::get).toList(),
        new Footprint(SORTING_BYTES + Math.max(hashing, CALL_BYTES * (1 + plan.calls().size()))),
        state -> new WindowStage(plan, state),
        rows ->
            plan.order().isEmpty()
                ? longPartition(plan, rows, spill)
                : Sorts.withSorted(
                    rows.read(spill.scope()),
                    rows.types(),
                    plan.order(),
                    spill,
                    sorted -> longPartition(plan, sorted, spill)),
        spill);
  }

  /** One series has to fit. */
  public static Multi<Batch> gapFill(Plan.GapFill plan, Multi<Batch> input, Spill spill) {
    Function<Arena, Stage<Batch, Batch>> stage = state -> new GapFillStage(plan, state);
    return HoldingStage.byKey(
        input,
        plan.types(),
        GapFillStage.series(plan).stream().map(plan.refs()::get).toList(),
        new Footprint(SORTING_BYTES + 16 * plan.width()),
        stage,
        series -> spill.scope().pipe(series.read(spill.scope()), stage),
        spill);
  }

  /** A call over the whole partition is an aggregate, in a pass of its own. */
  private static Multi<Batch> longPartition(Plan.Window plan, Run sorted, Spill spill) {
    Scope scope = spill.scope();
    int width = plan.input().width();
    List<Integer> slidingColumns = new ArrayList<>(IntStream.range(0, width).boxed().toList());
    List<Integer> wholeColumns = new ArrayList<>();
    List<WindowCall> sliding = new ArrayList<>();
    List<AggregateCall> whole = new ArrayList<>();
    for (int i = 0; i < plan.calls().size(); i++) {
      WindowCall call = plan.calls().get(i);
      if (Reach.isWholePartition(call, plan.order())) {
        whole.add(FrameAggregate.asAggregate(call));
        wholeColumns.add(width + i);
      } else {
        sliding.add(call);
        slidingColumns.add(width + i);
      }
    }
    Plan.Window rest = new Plan.Window(plan.input(), List.of(), plan.order(), sliding);
    Multi<Batch> rows =
        scope.pipe(sorted.read(scope), state -> new LongPartitionStage(rest, sorted.rows(), state));
    if (whole.isEmpty()) {
      return rows;
    }
    Plan.Aggregate totals = new Plan.Aggregate(plan.input(), List.of(), whole);
    SideBySide result = new SideBySide(rows, slidingColumns, plan.types(), scope);
    result.add(Aggregations.aggregate(totals, sorted.read(scope), spill), wholeColumns);
    return result.rows();
  }
}
