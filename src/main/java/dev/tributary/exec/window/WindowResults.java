package dev.tributary.exec.window;

import dev.tributary.algebra.AggregateCall;
import dev.tributary.algebra.Plan;
import dev.tributary.algebra.WindowCall;
import dev.tributary.batch.Arena;
import dev.tributary.batch.Batch;
import dev.tributary.batch.Column;
import dev.tributary.batch.Positions;
import dev.tributary.batch.Widths;
import dev.tributary.exec.aggregate.Aggregator;
import java.util.ArrayList;
import java.util.List;

/** The values of a window's calls, at each place of some sorted rows. */
final class WindowResults {
  private final Plan.Window plan;
  private final SortedRows rows;
  private final Earlier earlier;
  private final List<WindowValues> results = new ArrayList<>();

  WindowResults(Plan.Window plan, SortedRows rows, Earlier earlier, Arena arena) {
    this.plan = plan;
    this.rows = rows;
    this.earlier = earlier;
    for (WindowCall call : plan.calls()) {
      try (Arena work = arena.scope().arena()) {
        results.add(compute(call, work, arena));
      }
    }
  }

  SortedRows rows() {
    return rows;
  }

  private WindowValues compute(WindowCall window, Arena work, Arena arena) {
    AggregateCall call = window.call();
    return switch (call.function()) {
      case "row_number", "rank", "dense_rank", "percent_rank", "cume_dist" ->
          new WindowValues(Ranking.rank(call, rows.partitions(), earlier, arena), null);
      case "ntile" -> new WindowValues(Ranking.tiles(call, rows, earlier, work, arena), null);
      case "lag", "lead" -> new Navigation(window, rows, work, arena).shifted();
      default -> {
        Frames frames = Frames.of(window, plan.order(), rows, work);
        Aggregator before = earlier.state(window);
        yield before == null && Navigation.picksFromFrame(call)
            ? new Navigation(window, rows, work, arena).picked(frames)
            : new FrameAggregate(window, rows, frames).compute(before, work, arena);
      }
    };
  }

  /** The input's columns and the calls, from place {@code from} on, for as many as fit a batch. */
  Batch emit(int from, int to, Arena scratch) {
    int[] positions = rows.rows(from, to);
    List<int[]> picked = results.stream().map(result -> result.rows(from, to)).toList();
    Widths widths = new Widths(to - from).add(rows.columns(), positions, 0);
    for (int i = 0; i < results.size(); i++) {
      widths.add(List.of(results.get(i).values()), picked.get(i), 0);
    }
    int count = widths.fitting(scratch.scope());
    List<Column> columns =
        new ArrayList<>(Positions.take(rows.columns(), positions, count, scratch));
    for (int i = 0; i < results.size(); i++) {
      columns.add(results.get(i).values().take(picked.get(i), count, scratch));
    }
    return new Batch(columns, count);
  }
}
