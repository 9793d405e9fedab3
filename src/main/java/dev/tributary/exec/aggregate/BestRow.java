package dev.tributary.exec.aggregate;

import dev.tributary.algebra.SortKey;
import dev.tributary.batch.Arena;
import dev.tributary.batch.Buffer;
import dev.tributary.batch.Column;
import dev.tributary.batch.Positions;
import dev.tributary.batch.Type;
import dev.tributary.batch.Widths;
import dev.tributary.exec.rows.RowStore;
import dev.tributary.exec.sort.RowOrder;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;

/**
 * Keeps the row of each group that comes first in some order. A winner is appended to a store,
 * which is compacted whenever most of its rows have since been beaten.
 */
final class BestRow implements Accumulator.Combining {
  /** What happens when a row ties with its group's best one. */
  enum Tie {
    KEEP,
    REPLACE
  }

  private static final int SLACK_ROWS = 64;

  private final Type type;
  private final boolean wholeRow;
  private final RowOrder order;
  private final Tie tie;
  private final RowStore store;

  /** Per group: 0 for no row, a stored row plus one, or the complement of a row being added. */
  private final Buffer winners;

  private int groups;

  /**
   * The result is the first input, or a struct of all the inputs if {@code type} is not its type.
   */
  BestRow(List<Type> inputs, List<SortKey> order, Tie tie, Type type, Arena arena) {
    this.type = type;
    this.wholeRow = type.isNested() && !type.equals(inputs.getFirst());
    this.order = new RowOrder(inputs, order);
    this.tie = tie;
    this.store = new RowStore(inputs, arena);
    this.winners = arena.allocate(0);
  }

  @Override
  public void resize(int count) {
    groups = Math.max(groups, count);
    winners.ensureZeroed(groups * 4L);
  }

  @Override
  public void add(List<Column> inputs, Selection selection, Arena scratch) {
    Column[] given = inputs.toArray(Column[]::new);
    Column[] held = store.columns().toArray(Column[]::new);
    int[] changed = new int[Math.min(selection.count(), groups)];
    int count = 0;
    for (int i = 0; i < selection.count(); i++) {
      int row = selection.rows()[i];
      int group = selection.groups()[row];
      int best = winners.getInt(group);
      if (best == 0 || beats(given, row, best > 0 ? held : given, best > 0 ? best - 1 : ~best)) {
        winners.setInt(group, ~row);
        if (best >= 0) {
          changed[count++] = group;
        }
      }
    }
    int[] rows = new int[count];
    for (int i = 0; i < count; i++) {
      rows[i] = ~winners.getInt(changed[i]);
      winners.setInt(changed[i], store.rows() + i + 1);
    }
    store.append(inputs, rows, count);
    if (store.rows() > 2L * groups + SLACK_ROWS) {
      compact(scratch);
    }
  }

  /** Beaten rows stay in the store for a while, and it grows by doubling. */
  @Override
  public long headroomBytes() {
    return 2L
        * groups
        * (Widths.bytes(store.columns(), 0, store.rows()) / Math.max(1, store.rows()));
  }

  private boolean beats(Column[] later, int laterRow, Column[] earlier, int earlierRow) {
    return order.compare(later, laterRow, earlier, earlierRow) < (tie == Tie.REPLACE ? 1 : 0);
  }

  private void compact(Arena scratch) {
    Buffer kept = scratch.allocate(groups * 4L);
    int count = 0;
    for (int group = 0; group < groups; group++) {
      if (winners.getInt(group) != 0) {
        kept.setInt(count++, winners.getInt(group) - 1);
        winners.setInt(group, count);
      }
    }
    store.keep(kept, count);
  }

  @Override
  public void combine(int[] targets, int[] firsts, int[] seconds, int steps) {
    Column[] held = store.columns().toArray(Column[]::new);
    for (int i = 0; i < steps; i++) {
      int first = winners.getInt(firsts[i]);
      int second = winners.getInt(seconds[i]);
      boolean later = first == 0 || (second != 0 && beats(held, second - 1, held, first - 1));
      winners.setInt(targets[i], later ? second : first);
    }
  }

  @Override
  public void absorb(Accumulator.Combining other, int from, int[] targets, Arena scratch) {
    BestRow source = (BestRow) other;
    int[] rows = source.winnersOf(from, from + targets.length);
    int[] won = IntStream.range(0, rows.length).filter(i -> rows[i] >= 0).toArray();
    add(
        Positions.take(source.store.columns(), rows, rows.length, scratch),
        new Selection(won, won.length, targets, false),
        scratch);
  }

  /** Each group's stored row, or -1. */
  private int[] winnersOf(int from, int to) {
    int[] rows = Positions.read(winners, from, to);
    Arrays.setAll(rows, i -> rows[i] - 1);
    return rows;
  }

  @Override
  public Column result(int from, int to, Arena arena) {
    int[] rows = winnersOf(from, to);
    List<Column> held = store.columns();
    if (!wholeRow) {
      return held.getFirst().take(rows, rows.length, arena).withType(type);
    }
    List<Column> fields = Positions.take(held, rows, rows.length, arena);
    return Column.nested(
        type, rows.length, fields.getFirst().validity(), arena.allocate(0), fields);
  }
}
