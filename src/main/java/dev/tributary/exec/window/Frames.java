package dev.tributary.exec.window;

import static java.util.Objects.requireNonNull;

import dev.tributary.algebra.SortKey;
import dev.tributary.algebra.WindowCall;
import dev.tributary.batch.Arena;
import dev.tributary.batch.Buffer;
import dev.tributary.batch.QueryException;
import dev.tributary.batch.QueryException.Code;
import dev.tributary.exec.kernel.Evaluator;
import dev.tributary.exec.sort.Partitions;
import java.util.List;

/** Each place's frame, as the range of places from its start up to its end. */
record Frames(Buffer starts, Buffer ends) {
  static Frames of(WindowCall call, List<SortKey> order, SortedRows rows, Arena arena) {
    return new Frames(
        edges(call, false, order, rows, arena), edges(call, true, order, rows, arena));
  }

  int start(int place) {
    return starts.getInt(place);
  }

  /** Never before the start. */
  int end(int place) {
    return Math.max(starts.getInt(place), ends.getInt(place));
  }

  /** Whether a place has the same frame as the one before it. */
  boolean repeats(int place) {
    return place > 0 && start(place) == start(place - 1) && end(place) == end(place - 1);
  }

  private static Buffer edges(
      WindowCall call, boolean isEnd, List<SortKey> order, SortedRows rows, Arena arena) {
    WindowCall.Bound bound = isEnd ? call.end() : call.start();
    Partitions partitions = rows.partitions();
    Buffer edges = arena.allocate(rows.count() * 4L);
    long shift = call.rows() ? shift(bound, rows.count()) + (isEnd ? 1 : 0) : 0;
    RangeEdge range =
        call.rows() || !hasOffset(bound) ? null : new RangeEdge(bound, isEnd, order, rows, arena);
    for (int start = 0, end; start < rows.count(); start = end) {
      end = partitions.partitionEnd(start);
      if (bound.edge() == WindowCall.Edge.UNBOUNDED) {
        fill(edges, start, end, isEnd ? end : start);
      } else if (call.rows()) {
        for (int place = start; place < end; place++) {
          edges.setInt(place, Math.clamp(place + shift, start, end));
        }
      } else {
        for (int peers = start, peersEnd, edge = start; peers < end; peers = peersEnd) {
          peersEnd = partitions.peersEnd(peers);
          edge =
              range != null && range.applies(peers)
                  ? range.find(peers, edge, start, end)
                  : isEnd ? peersEnd : peers;
          fill(edges, peers, peersEnd, edge);
        }
      }
    }
    arena.scope().check();
    return edges;
  }

  private static void fill(Buffer edges, int from, int to, int edge) {
    for (int place = from; place < to; place++) {
      edges.setInt(place, edge);
    }
  }

  private static boolean hasOffset(WindowCall.Bound bound) {
    return bound.edge() == WindowCall.Edge.PRECEDING || bound.edge() == WindowCall.Edge.FOLLOWING;
  }

  private static long shift(WindowCall.Bound bound, int rows) {
    long count = hasOffset(bound) ? Math.min(offset(bound).longValue(), rows) : 0;
    return bound.edge() == WindowCall.Edge.PRECEDING ? -count : count;
  }

  static Number offset(WindowCall.Bound bound) {
    Object value = Evaluator.constant(requireNonNull(bound.offset()));
    if (value instanceof Number number && number.doubleValue() >= 0) {
      return number;
    }
    throw new QueryException(
        Code.INVALID_VALUE, "The offset of a window frame must not be negative, NaN or NULL");
  }
}
