package dev.tributary.exec.window;

import dev.tributary.algebra.AggregateCall;
import dev.tributary.algebra.WindowCall;
import dev.tributary.batch.Arena;
import dev.tributary.batch.Batch;
import dev.tributary.batch.Buffer;
import dev.tributary.batch.ColumnBuilder;
import dev.tributary.batch.Scope;
import dev.tributary.exec.aggregate.Aggregator;
import org.jspecify.annotations.Nullable;

/**
 * An aggregate over each row's frame. Frames that overlap are built from shared parts by {@link
 * SlidingFrames} where the function allows it. Otherwise each distinct frame is a group of its
 * rows.
 */
final class FrameAggregate {
  /** About how many rows one aggregator takes before its groups are read and freed. */
  private static final int ROWS_PER_ROUND = 1 << 16;

  private final AggregateCall call;
  private final boolean fromPartitionStart;
  private final SortedRows rows;
  private final Frames frames;

  FrameAggregate(WindowCall window, SortedRows rows, Frames frames) {
    this.call = asAggregate(window);
    this.fromPartitionStart = window.start().edge() == WindowCall.Edge.UNBOUNDED;
    this.rows = rows;
    this.frames = frames;
  }

  static boolean mayBeQuadratic(AggregateCall call) {
    return call.distinct() || Aggregator.holdsAllRows(call);
  }

  static AggregateCall asAggregate(WindowCall window) {
    return window.ignoreNulls() ? window.call().withoutNulls() : window.call();
  }

  /**
   * Group 0 of {@code before} has the rows with which every frame starts, and that are not held.
   */
  WindowValues compute(@Nullable Aggregator before, Arena work, Arena arena) {
    // A frame that starts with its partition holds the first occurrence of each of its values.
    boolean combines = !Aggregator.holdsAllRows(call) && (!call.distinct() || fromPartitionStart);
    if (before != null || (combines && overlap())) {
      Aggregator aggregator = new Aggregator(call, rows.types(), work);
      SlidingFrames sliding = new SlidingFrames(aggregator, rows, work.scope());
      if (before != null) {
        sliding.startWith(before, work);
      }
      return new WindowValues(sliding.compute(frames, call.type(), arena), null);
    }
    ColumnBuilder values = new ColumnBuilder(call.type(), 0, arena);
    Buffer index = arena.allocate(rows.count() * 4L);
    for (int place = 0; place < rows.count(); ) {
      try (Arena round = work.scope().arena()) {
        place = groupFrames(place, values, index, round);
      }
    }
    return new WindowValues(values.build(), index);
  }

  private boolean overlap() {
    long total = 0;
    for (int place = 0; place < rows.count() && total <= rows.count(); place++) {
      total += frames.repeats(place) ? 0 : frames.end(place) - frames.start(place);
    }
    return total > rows.count();
  }

  /** Appends the values of some frames from a place on, and gives the first place that is left. */
  private int groupFrames(int first, ColumnBuilder values, Buffer index, Arena round) {
    Aggregator aggregator = new Aggregator(call, rows.types(), round);
    int[] members = new int[Math.min(Batch.TARGET_ROWS, rows.count())];
    int[] groups = new int[members.length];
    int pending = 0;
    int groupCount = 0;
    long cost = 0;
    int place = first;
    for (; place < rows.count() && (cost < ROWS_PER_ROUND || frames.repeats(place)); place++) {
      if (!frames.repeats(place)) {
        aggregator.resize(++groupCount);
        for (int member = frames.start(place); member < frames.end(place); member++) {
          members[pending] = rows.partitions().row(member);
          groups[pending++] = groupCount - 1;
          if (pending == members.length) {
            add(aggregator, members, groups, pending, round.scope());
            pending = 0;
          }
        }
        cost += frames.end(place) - frames.start(place) + 1L;
      }
      index.setInt(place, values.length() + groupCount - 1);
    }
    add(aggregator, members, groups, pending, round.scope());
    values.appendRange(aggregator.result(0, groupCount, round), 0, groupCount);
    return place;
  }

  private void add(Aggregator aggregator, int[] members, int[] groups, int count, Scope scope) {
    try (Arena scratch = scope.arena()) {
      aggregator.add(rows.at(members, count, scratch), count, groups, groups, scratch);
    }
  }
}
