package dev.tributary.exec.window;

import dev.tributary.batch.Arena;
import dev.tributary.batch.Batch;
import dev.tributary.batch.Column;
import dev.tributary.batch.ColumnBuilder;
import dev.tributary.batch.Positions;
import dev.tributary.batch.Scope;
import dev.tributary.batch.Type;
import dev.tributary.exec.aggregate.Aggregator;

/**
 * Aggregates overlapping frames in linear time, and never takes a row out of a state, which would
 * make floats drift. A frame is split at a <i>pivot</i>: the part before it is one of the suffixes
 * computed when the pivot was set, and the part after it is a prefix that only grows. A frame that
 * starts past the pivot sets a new one at its own end.
 *
 * <p>Every state is a group of one aggregator: an empty one, the prefix, the rows before those
 * held, a batch of results, a leaf for each row, and the suffixes by length.
 */
final class SlidingFrames {
  private static final int EMPTY = 0;
  private static final int PREFIX = 1;
  private static final int BEFORE = 2;
  private static final int RESULTS = 3;

  private final Aggregator aggregator;
  private final SortedRows rows;
  private final Scope scope;
  private final int leaves;
  private final int suffixes;

  private final int[] targets;
  private final int[] firsts;
  private final int[] seconds;
  private boolean hasBefore;
  private int steps;

  private int earliestStart;
  private int pivot;
  private int prefixEnd;

  SlidingFrames(Aggregator aggregator, SortedRows rows, Scope scope) {
    int batch = Math.min(rows.count(), Batch.TARGET_ROWS);
    this.aggregator = aggregator;
    this.rows = rows;
    this.scope = scope;
    this.leaves = RESULTS + batch;
    this.suffixes = leaves + rows.count();
    this.targets = new int[batch];
    this.firsts = new int[batch];
    this.seconds = new int[batch];
    aggregator.resize(suffixes + batch);
  }

  /** Puts group 0 of another aggregator before every frame. */
  void startWith(Aggregator before, Arena scratch) {
    aggregator.absorb(before, 0, new int[] {BEFORE}, scratch);
    hasBefore = true;
  }

  Column compute(Frames frames, Type type, Arena arena) {
    addLeaves();
    ColumnBuilder values = new ColumnBuilder(type, rows.count(), arena);
    for (int from = 0; from < rows.count(); from = values.length()) {
      int count = Positions.batchEnd(from, rows.count()) - from;
      for (int i = 0; i < count; i++) {
        frame(RESULTS + i, frames.start(from + i), frames.end(from + i));
        if (hasBefore) {
          combine(RESULTS + i, BEFORE, RESULTS + i);
        }
      }
      flush();
      try (Arena scratch = scope.arena()) {
        values.appendRange(aggregator.result(RESULTS, RESULTS + count, scratch), 0, count);
      }
    }
    return values.build();
  }

  private void addLeaves() {
    int partitionEnd = 0;
    for (int from = 0; from < rows.count(); from = Positions.batchEnd(from, rows.count())) {
      int[] members = rows.rows(from, Positions.batchEnd(from, rows.count()));
      int[] groups = new int[members.length];
      int[] scopes = new int[members.length];
      for (int i = 0; i < members.length; i++) {
        if (from + i == partitionEnd) {
          partitionEnd = rows.partitions().partitionEnd(from + i);
        }
        groups[i] = leaves + from + i;
        scopes[i] = partitionEnd;
      }
      try (Arena scratch = scope.arena()) {
        aggregator.add(
            rows.at(members, members.length, scratch), members.length, groups, scopes, scratch);
      }
    }
  }

  private void frame(int result, int start, int end) {
    if (start == end) {
      combine(result, EMPTY, EMPTY);
      return;
    }
    if (start >= pivot || start < earliestStart || end < prefixEnd) {
      setPivot(start, end);
    }
    for (; prefixEnd < end; prefixEnd++) {
      combine(PREFIX, PREFIX, leaves + prefixEnd);
    }
    combine(result, suffixes + pivot - start, PREFIX);
  }

  private void setPivot(int start, int end) {
    earliestStart = start;
    pivot = end;
    prefixEnd = end;
    aggregator.resize(suffixes + end - start + 1);
    for (int length = 1; length <= end - start; length++) {
      combine(suffixes + length, leaves + end - length, suffixes + length - 1);
    }
    combine(PREFIX, EMPTY, EMPTY);
  }

  private void combine(int target, int first, int second) {
    targets[steps] = target;
    firsts[steps] = first;
    seconds[steps++] = second;
    if (steps == targets.length) {
      flush();
    }
  }

  private void flush() {
    scope.check();
    aggregator.combine(targets, firsts, seconds, steps);
    steps = 0;
  }
}
