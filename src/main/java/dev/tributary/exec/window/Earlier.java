package dev.tributary.exec.window;

import dev.tributary.algebra.Plan;
import dev.tributary.algebra.WindowCall;
import dev.tributary.batch.Arena;
import dev.tributary.batch.Positions;
import dev.tributary.batch.Scope;
import dev.tributary.exec.aggregate.Aggregator;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** What is kept of the first rows of a long partition, once they are no longer held. */
final class Earlier {
  private final long total;
  private final Map<WindowCall, Aggregator> states = new HashMap<>();
  private long rows;
  private long peersStart;
  private long peerGroups;

  /** For partitions that are held whole. */
  Earlier() {
    total = -1;
  }

  Earlier(Plan.Window plan, long total, Arena state) {
    this.total = total;
    for (WindowCall call : plan.calls()) {
      if (Reach.accumulates(call)) {
        states.put(
            call, new Aggregator(FrameAggregate.asAggregate(call), plan.input().types(), state));
      }
    }
    states.values().forEach(aggregator -> aggregator.resize(1));
  }

  long rows() {
    return rows;
  }

  /** The place in the partition of the first held row's first peer. */
  long peersStart() {
    return peersStart;
  }

  /** How many sets of peers come before that one. */
  long peerGroups() {
    return peerGroups;
  }

  /** The size of a partition of which so many rows are held. */
  long partitionSize(int held) {
    return total < 0 ? held : total;
  }

  /** The call's state over the earlier rows, as group 0, if it has one. */
  @Nullable Aggregator state(WindowCall call) {
    return states.get(call);
  }

  /** Takes in the first {@code count} of the held rows, which are not all of them. */
  void add(SortedRows held, int count, Scope scope) {
    for (int end = held.partitions().peersEnd(0);
        end <= count;
        end = held.partitions().peersEnd(end)) {
      peersStart = rows + end;
      peerGroups++;
    }
    rows += count;
    for (int from = 0; from < count; from = Positions.batchEnd(from, count)) {
      int[] members = held.rows(from, Positions.batchEnd(from, count));
      int[] groups = new int[members.length];
      try (Arena scratch = scope.arena()) {
        for (Aggregator state : states.values()) {
          state.add(
              held.at(members, members.length, scratch), members.length, groups, groups, scratch);
        }
      }
    }
  }
}
