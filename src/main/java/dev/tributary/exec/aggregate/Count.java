package dev.tributary.exec.aggregate;

import dev.tributary.batch.Arena;
import dev.tributary.batch.Buffer;
import dev.tributary.batch.Column;
import dev.tributary.batch.Type;
import java.util.List;

/** Counts rows. */
final class Count extends FixedState {
  private static final int MAX_BYTE = 0xff;

  Count(Arena arena) {
    super(1, arena);
  }

  @Override
  public void add(List<Column> inputs, Selection selection, Arena scratch) {
    if (selection.oneGroup()) {
      increase(0, selection.count());
    } else if (groups() <= Long.BYTES) {
      addToFew(selection.rows(), selection.count(), selection.groups());
    } else {
      addToMany(selection.rows(), selection.count(), selection.groups());
    }
  }

  /** Each group counts in a byte of one word, since a counter in memory waits for its last row. */
  private void addToFew(int[] rows, int count, int[] groups) {
    for (int from = 0; from < count; from += MAX_BYTE) {
      long counts = 0;
      for (int i = from, to = Math.min(count, from + MAX_BYTE); i < to; i++) {
        counts += 1L << (groups[rows[i]] * Byte.SIZE);
      }
      for (int group = 0; counts != 0; group++, counts >>>= Byte.SIZE) {
        increase(at(group), counts & MAX_BYTE);
      }
    }
  }

  private void addToMany(int[] rows, int count, int[] groups) {
    for (int i = 0; i < count; i++) {
      increase(at(groups[rows[i]]), 1);
    }
  }

  @Override
  public void combine(int[] targets, int[] firsts, int[] seconds, int steps) {
    for (int i = 0; i < steps; i++) {
      state.setLong(targets[i], state.getLong(firsts[i]) + state.getLong(seconds[i]));
    }
  }

  @Override
  public Column result(int from, int to, Arena arena) {
    Buffer counts = arena.allocate(at(to - from));
    counts.copy(0, state, at(from), counts.size());
    return Column.fixed(Type.BIGINT, to - from, null, counts);
  }
}
