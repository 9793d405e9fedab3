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
    if (selection.oneGroup()) {
      addToFirst(values, selection.rows(), selection.count());
    } else {
      addToGroups(values, selection.rows(), selection.count(), selection.groups());
    }
  }

  private void addToFirst(Buffer values, int[] rows, int count) {
    double sum = 0;
    for (int i = 0; i < count; i++) {
      sum += values.getDouble(rows[i]);
    }
    setDouble(0, getDouble(0) + sum);
    increase(COUNT, count);
  }

  private void addToGroups(Buffer values, int[] rows, int count, int[] groups) {
    for (int i = 0; i < count; i++) {
      int row = rows[i];
      long at = at(groups[row]);
      setDouble(at, getDouble(at) + values.getDouble(row));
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
