package dev.tributary.exec.aggregate;

import dev.tributary.batch.Arena;
import dev.tributary.batch.Buffer;
import dev.tributary.batch.Column;
import dev.tributary.batch.Type;
import java.util.List;

/** Counts rows. */
final class Count extends FixedState {
  Count(Arena arena) {
    super(1, arena);
  }

  @Override
  public void add(List<Column> inputs, Selection selection, Arena scratch) {
    if (selection.oneGroup()) {
      increase(0, selection.count());
      return;
    }
    int[] rows = selection.rows();
    int[] groups = selection.groups();
    for (int i = 0; i < selection.count(); i++) {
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
