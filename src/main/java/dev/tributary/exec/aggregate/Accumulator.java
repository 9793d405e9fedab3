package dev.tributary.exec.aggregate;

import dev.tributary.batch.Arena;
import dev.tributary.batch.Column;
import java.util.List;

/** One aggregate function's state for every group. Groups are numbered from 0. */
interface Accumulator {
  /** Makes sure that there are this many groups. New ones have no rows. */
  void resize(int groups);

  /** {@code inputs} are the call's arguments, then the columns of its ORDER BY. */
  void add(List<Column> inputs, Selection selection, Arena scratch);

  /** The value of each group from {@code from} up to {@code to}. No rows are added after this. */
  Column result(int from, int to, Arena arena);

  /** How much the state may yet grow without a new group. */
  default long headroomBytes() {
    return 0;
  }

  /** An accumulator that can tell the state of two runs of rows from the state of each. */
  interface Combining extends Accumulator {
    /**
     * Step by step, replaces a target group by the rows of a first group followed by those of a
     * second. The target may be one of the two.
     */
    void combine(int[] targets, int[] firsts, int[] seconds, int steps);

    /**
     * Adds the rows of some groups of another accumulator of the same call, from group {@code from}
     * on, each after the rows of its target here. The targets differ from each other.
     */
    void absorb(Combining other, int from, int[] targets, Arena scratch);
  }
}
