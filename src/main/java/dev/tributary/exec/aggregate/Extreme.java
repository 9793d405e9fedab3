package dev.tributary.exec.aggregate;

import dev.tributary.batch.Arena;
import dev.tributary.batch.Buffer;
import dev.tributary.batch.Column;
import dev.tributary.batch.ColumnBuilder;
import dev.tributary.batch.Type;
import dev.tributary.exec.sort.RowOrder;
import java.util.List;

/** The least or the greatest of values that fit one word: booleans, longs and floats. */
final class Extreme extends FixedState {
  private static final int SEEN = 8;

  private final Type type;
  private final Type.Layout layout;

  /** Turns a value's word into a rank, of which the greatest wins. */
  private final long flip;

  Extreme(Type type, boolean greatest, Arena arena) {
    super(2, arena);
    this.type = type;
    this.layout = type.layout();
    this.flip = greatest ? 0 : -1;
  }

  static boolean takes(Type type) {
    return switch (type.layout()) {
      case BIT, LONG, DOUBLE -> true;
      case INT128, BYTES, LIST, STRUCT -> false;
    };
  }

  @Override
  public void add(List<Column> inputs, Selection selection, Arena scratch) {
    Buffer values = inputs.getFirst().values();
    if (layout == Type.Layout.BIT) {
      values = values.bitsAsLongs(inputs.getFirst().length(), scratch);
    }
    if (selection.oneGroup()) {
      addToFirst(values, selection.rows(), selection.count());
    } else {
      addToGroups(values, selection.rows(), selection.count(), selection.groups());
    }
  }

  private void addToFirst(Buffer values, int[] rows, int count) {
    long best = Long.MIN_VALUE;
    for (int i = 0; i < count; i++) {
      best = Math.max(best, rank(values.getLong(rows[i])));
    }
    store(0, 0, best, count);
  }

  private void addToGroups(Buffer values, int[] rows, int count, int[] groups) {
    for (int i = 0; i < count; i++) {
      int row = rows[i];
      long at = at(groups[row]);
      store(at, at, rank(values.getLong(row)), 1);
    }
  }

  private long rank(long word) {
    return flip
        ^ (layout == Type.Layout.DOUBLE ? RowOrder.word(Double.longBitsToDouble(word)) : word);
  }

  /** The state holds a rank with its sign flipped, so that zero stands for the lowest. */
  private long best(long at) {
    return state.getWord(at) ^ Long.MIN_VALUE;
  }

  private void store(long target, long source, long rank, long seen) {
    state.setWord(target, Math.max(best(source), rank) ^ Long.MIN_VALUE);
    state.setWord(target + SEEN, state.getWord(source + SEEN) | seen);
  }

  @Override
  public void combine(int[] targets, int[] firsts, int[] seconds, int steps) {
    for (int i = 0; i < steps; i++) {
      long second = at(seconds[i]);
      store(at(targets[i]), at(firsts[i]), best(second), state.getWord(second + SEEN));
    }
  }

  @Override
  public Column result(int from, int to, Arena arena) {
    ColumnBuilder result = new ColumnBuilder(type, to - from, arena);
    for (int group = from; group < to; group++) {
      long word = best(at(group)) ^ flip;
      if (state.getWord(at(group) + SEEN) == 0) {
        result.appendNull();
      } else if (layout == Type.Layout.LONG) {
        result.appendLong(word);
      } else if (layout == Type.Layout.DOUBLE) {
        result.appendDouble(RowOrder.toDouble(word));
      } else {
        result.appendBoolean(word != 0);
      }
    }
    return result.build();
  }
}
