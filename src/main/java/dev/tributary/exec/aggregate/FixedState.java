package dev.tributary.exec.aggregate;

import dev.tributary.batch.Arena;
import dev.tributary.batch.Buffer;
import java.util.stream.IntStream;

/** An accumulator with the same few words for each group, all zero while it has no rows. */
abstract class FixedState implements Accumulator.Combining {
  final Buffer state;
  private final int groupBytes;
  private int groups;

  FixedState(int words, Arena arena) {
    this.state = arena.allocate(0);
    this.groupBytes = words * 8;
  }

  @Override
  public final void resize(int count) {
    groups = Math.max(groups, count);
    state.ensureZeroed(at(groups));
  }

  @Override
  public final void absorb(Accumulator.Combining other, int from, int[] targets, Arena scratch) {
    int count = targets.length;
    // The states pass through the groups that are not in use yet.
    state.ensureZeroed(at(groups + count));
    state.copy(at(groups), ((FixedState) other).state, at(from), at(count));
    combine(targets, targets, IntStream.range(groups, groups + count).toArray(), count);
    state.fill(at(groups), at(count), 0);
  }

  final int groups() {
    return groups;
  }

  /** The offset of a group's first word. */
  final long at(int group) {
    return (long) group * groupBytes;
  }

  final void increase(long offset, long amount) {
    state.setWord(offset, state.getWord(offset) + amount);
  }

  final double getDouble(long offset) {
    return Double.longBitsToDouble(state.getWord(offset));
  }

  final void setDouble(long offset, double value) {
    state.setWord(offset, Double.doubleToRawLongBits(value));
  }
}
