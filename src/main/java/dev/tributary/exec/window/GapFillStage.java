package dev.tributary.exec.window;

import dev.tributary.algebra.Plan;
import dev.tributary.algebra.SortKey;
import dev.tributary.batch.Arena;
import dev.tributary.batch.Batch;
import dev.tributary.batch.Column;
import dev.tributary.batch.Stage;
import dev.tributary.batch.Widths;
import dev.tributary.exec.sort.Partitions;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Sorts each series by time and merges it with the bins. A row outside the bins, or with no time,
 * passes through and is no neighbour to the others.
 */
final class GapFillStage implements Stage<Batch, Batch> {
  private final Plan.GapFill plan;
  private final Bins bins;
  private final Arena state;
  private final PartitionStore store;
  private final List<Filler> fillers = new ArrayList<>();
  private @Nullable SortedRows sorted;
  private @Nullable Column times;

  private int place;
  private int bin;
  private int seriesEnd;

  /** The places of the series' rows that the bins cover. */
  private int coveredStart;

  private int coveredEnd;

  GapFillStage(Plan.GapFill plan, Arena state) {
    this.plan = plan;
    this.bins = Bins.of(plan);
    this.bin = bins.count();
    this.state = state;
    this.store = new PartitionStore(plan.types(), series(plan), state);
  }

  /** The columns that tell series apart. */
  static List<Integer> series(Plan.GapFill plan) {
    return IntStream.range(0, plan.width())
        .filter(i -> i != plan.time() && plan.fills().get(i) == Plan.GapFill.Fill.KEY)
        .boxed()
        .toList();
  }

  @Override
  public void add(Batch batch, Arena scratch) {
    try (batch) {
      store.add(batch, scratch);
    }
  }

  @Override
  public void finish(Arena scratch) {
    SortedRows rows = store.sort(List.of(SortKey.ascending(plan.time())));
    Column byPlace = rows.partitions().arrange(rows.columns().get(plan.time()), state);
    for (int i = 0; i < plan.width(); i++) {
      Column values = rows.partitions().arrange(rows.columns().get(i), state);
      fillers.add(new Filler(plan.fills().get(i), values, byPlace, state));
    }
    sorted = rows;
    times = byPlace;
  }

  @Override
  public @Nullable Batch next(Arena scratch) {
    if (sorted == null || times == null || !hasMore(sorted)) {
      return null;
    }
    long most = (long) sorted.count() * (bins.count() + 1);
    long bytes = Widths.bytes(sorted.columns(), 0, sorted.count());
    int fitting = Widths.rowsPerBatch(bytes, sorted.count(), scratch.scope());
    Filler.Slots slots = new Filler.Slots((int) Math.min(most, fitting));
    while (!slots.isFull() && hasMore(sorted)) {
      if (place == seriesEnd && bin == bins.count()) {
        startSeries(sorted.partitions(), times);
      }
      step(times, slots);
    }
    List<Column> columns = new ArrayList<>();
    for (Filler filler : fillers) {
      columns.add(
          columns.size() == plan.time()
              ? filler.times(slots, scratch)
              : filler.fill(slots, scratch));
    }
    return new Batch(columns, slots.count);
  }

  private boolean hasMore(SortedRows rows) {
    return place < rows.count() || bin < bins.count();
  }

  private void startSeries(Partitions partitions, Column times) {
    seriesEnd = partitions.partitionEnd(place);
    bin = 0;
    coveredStart = place;
    while (coveredStart < seriesEnd && !isCovered(times, coveredStart)) {
      coveredStart++;
    }
    coveredEnd = coveredStart;
    while (coveredEnd < seriesEnd && isCovered(times, coveredEnd)) {
      coveredEnd++;
    }
  }

  private boolean isCovered(Column times, int at) {
    return !times.isNull(at) && bins.covers(times.values().getLong(at));
  }

  /** Gives the series' next row or its next missing bin, whichever is earlier. */
  private void step(Column times, Filler.Slots slots) {
    boolean timed = place < seriesEnd && !times.isNull(place);
    long time = timed ? times.values().getLong(place) : 0;
    if (bin < bins.count() && (!timed || bins.start(bin) < time)) {
      slots.add(-1, place, seriesEnd - 1, bins.start(bin++), coveredStart, coveredEnd);
      return;
    }
    if (bin < bins.count() && bins.start(bin) == time) {
      bin++;
    }
    boolean covered = place >= coveredStart && place < coveredEnd;
    slots.add(place, place, place, time, coveredStart, covered ? coveredEnd : coveredStart);
    place++;
  }
}
