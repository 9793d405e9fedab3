package dev.tributary.exec.window;

import dev.tributary.algebra.AggregateCall;
import dev.tributary.algebra.Expr;
import dev.tributary.algebra.WindowCall;
import dev.tributary.batch.Arena;
import dev.tributary.batch.Buffer;
import dev.tributary.batch.Column;
import dev.tributary.exec.sort.Partitions;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The window functions that give another row's value. They count through the rows that IGNORE NULLS
 * and FILTER leave, whose numbers are their <i>ranks</i>.
 */
final class Navigation {
  private final AggregateCall call;
  private final Partitions partitions;

  /** The argument by place, and then the default by place, if there is one. */
  private final Column values;

  private final @Nullable Column steps;
  private final Buffer index;

  /** For each place and one past the last, how many counted rows come before it. */
  private final Buffer ranks;

  /** The place of each rank. */
  private final Buffer places;

  Navigation(WindowCall window, SortedRows rows, Arena work, Arena arena) {
    call = window.call();
    partitions = rows.partitions();
    List<Expr> arguments = call.arguments();
    Expr value = arguments.getFirst();
    values =
        rows.evaluate(
            arguments.size() > 2
                ? List.of(value, arguments.get(2).castTo(value.type()))
                : List.of(value),
            arena);
    steps = arguments.size() > 1 ? rows.evaluate(List.of(arguments.get(1)), work) : null;
    index = arena.allocate(rows.count() * 4L);
    ranks = work.allocate((rows.count() + 1L) * 4);
    places = work.allocate(rows.count() * 4L);
    Expr condition = call.filter();
    Column filter = condition == null ? null : rows.evaluate(List.of(condition), work);
    int rank = 0;
    for (int place = 0; place < rows.count(); place++) {
      ranks.setInt(place, rank);
      boolean passes = filter == null || (!filter.isNull(place) && filter.values().getBit(place));
      if (passes && !(window.ignoreNulls() && values.isNull(place))) {
        places.setInt(rank++, place);
      }
    }
    ranks.setInt(rows.count(), rank);
  }

  /** With an order of their own or DISTINCT, {@code first_value} and its kin are aggregates. */
  static boolean picksFromFrame(AggregateCall call) {
    return switch (call.function()) {
      case "first_value", "last_value", "nth_value" -> call.order().isEmpty() && !call.distinct();
      default -> false;
    };
  }

  /** {@code lag} or {@code lead}. A negative offset looks the other way. */
  WindowValues shifted() {
    int rows = partitions.rows();
    int direction = call.function().equals("lag") ? -1 : 1;
    boolean hasDefault = call.arguments().size() > 2;
    for (int start = 0, end; start < rows; start = end) {
      end = partitions.partitionEnd(start);
      for (int place = start; place < end; place++) {
        if (steps != null && steps.isNull(place)) {
          index.setInt(place, -1);
          continue;
        }
        int step =
            direction
                * (steps == null ? 1 : Math.clamp(steps.values().getLong(place), -rows, rows));
        long rank = (long) step + (step > 0 ? ranks.getInt(place + 1) - 1 : ranks.getInt(place));
        int found = step == 0 ? place : within(rank, start, end);
        index.setInt(place, found < 0 && hasDefault ? rows + place : found);
      }
    }
    return new WindowValues(values, index);
  }

  /** {@code first_value}, {@code last_value} or {@code nth_value}. */
  WindowValues picked(Frames frames) {
    boolean last = call.function().equals("last_value");
    for (int place = 0; place < partitions.rows(); place++) {
      int start = frames.start(place);
      int end = frames.end(place);
      long rank = last ? ranks.getInt(end) - 1 : ranks.getInt(start);
      if (steps != null) {
        // A rank that overflows is negative, and so outside the frame.
        rank = steps.isNull(place) ? -1 : rank + Ranking.positive(call, steps, place) - 1;
      }
      index.setInt(place, within(rank, start, end));
    }
    return new WindowValues(values, index);
  }

  /** The place of a rank, or -1 if it is outside a range of places. */
  private int within(long rank, int start, int end) {
    return rank >= ranks.getInt(start) && rank < ranks.getInt(end) ? places.getInt((int) rank) : -1;
  }
}
