package dev.tributary.exec.aggregate;

import dev.tributary.batch.Arena;
import dev.tributary.batch.Buffer;
import dev.tributary.batch.Column;
import dev.tributary.batch.ColumnBuilder;
import dev.tributary.batch.Type;
import java.util.List;

/** The sum or the average of floats. */
final class FloatSum extends FixedState {
  private static final int COUNT = 8;

  private final Type type;
  private final boolean average;

  FloatSum(Type type, boolean average, Arena arena) {
    super(2, arena);
    this.type = type;
    this.average = average;
  }

  @Override
  public void add(List<Column> inputs, Selection selection, Arena scratch) {
    Buffer values = inputs.getFirst().values();
    int[] rows = selection.rows();
    if (selection.oneGroup()) {
      double sum = 0;
      for (int i = 0; i < selection.count(); i++) {
        sum += values.getDouble(rows[i]);
      }
      setDouble(0, getDouble(0) + sum);
      increase(COUNT, selection.count());
      return;
    }
    int[] groups = selection.groups();
    for (int i = 0; i < selection.count(); i++) {
      long at = at(groups[rows[i]]);
      setDouble(at, getDouble(at) + values.getDouble(rows[i]));
      increase(at + COUNT, 1);
    }
  }

  @Override
  public void combine(int[] targets, int[] firsts, int[] seconds, int steps) {
    for (int i = 0; i < steps; i++) {
      long first = at(firsts[i]);
      long second = at(seconds[i]);
      long target = at(targets[i]);
      setDouble(target, getDouble(first) + getDouble(second));
      state.setWord(target + COUNT, state.getWord(first + COUNT) + state.getWord(second + COUNT));
    }
  }

  @Override
  public Column result(int from, int to, Arena arena) {
    ColumnBuilder result = new ColumnBuilder(type, to - from, arena);
    for (int group = from; group < to; group++) {
      long count = state.getWord(at(group) + COUNT);
      if (count == 0) {
        result.appendNull();
      } else {
        result.appendDouble(getDouble(at(group)) / (average ? count : 1));
      }
    }
    return result.build();
  }
}
