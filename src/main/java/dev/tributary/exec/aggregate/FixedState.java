package dev.tributary.exec.aggregate;

import dev.tributary.batch.Arena;
import dev.tributary.batch.Buffer;

/** An accumulator with the same few words for each group, all zero while it has no rows. */
abstract class FixedState implements Accumulator.Combining {
  final Buffer state;
  private final int groupBytes;

  FixedState(int words, Arena arena) {
    this.state = arena.allocate(0);
    this.groupBytes = words * 8;
  }

  @Override
  public final void resize(int groups) {
    state.ensureZeroed(at(groups));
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
