package dev.tributary.exec.aggregate;

import dev.tributary.algebra.AggregateCall;
import dev.tributary.algebra.Plans;
import dev.tributary.algebra.SortKey;
import dev.tributary.batch.Arena;
import dev.tributary.batch.Buffer;
import dev.tributary.batch.Column;
import dev.tributary.batch.Positions;
import dev.tributary.batch.Type;
import dev.tributary.exec.rows.RowStore;
import dev.tributary.exec.sort.RowOrder;
import dev.tributary.exec.sort.Sorter;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Holds every row, for a function that needs a whole group at once and in order. */
final class AllRows implements Accumulator {
  /** Computes the groups' values. */
  @FunctionalInterface
  interface Finisher {
    /**
     * Gives one value per group.
     *
     * @param inputs the rows of some groups, one group after another
     * @param offsets where each of the groups starts, and then where the last one ends
     */
    Column finish(List<Column> inputs, Buffer offsets, int groups, Type type, Arena arena);
  }

  private final List<SortKey> order;
  private final int arguments;
  private final Finisher finisher;
  private final Type type;
  private final Arena state;

  /** The inputs, then the group. */
  private final RowStore store;

  private final Buffer sizes;
  private @Nullable Buffer sorted;
  private int nextGroup;
  private int nextPlace;

  AllRows(
      AggregateCall call, List<Type> inputs, List<SortKey> order, Finisher finisher, Arena state) {
    order.forEach(key -> RowOrder.requireOrdered(inputs.get(key.column())));
    this.order = Plans.concat(List.of(SortKey.ascending(inputs.size())), order);
    this.arguments = call.arguments().size();
    this.finisher = finisher;
    this.type = call.type();
    this.state = state;
    this.store = new RowStore(Plans.concat(inputs, List.of(Type.BIGINT)), state);
    this.sizes = state.allocate(0);
  }

  @Override
  public void resize(int groups) {
    sizes.ensureZeroed(groups * 4L);
  }

  @Override
  public void add(List<Column> inputs, Selection selection, Arena scratch) {
    Column groups = Positions.toColumn(selection.groups(), inputs.getFirst().length(), scratch);
    store.append(Plans.concat(inputs, List.of(groups)), selection.rows(), selection.count());
    for (int i = 0; i < selection.count(); i++) {
      int group = selection.groups()[selection.rows()[i]];
      sizes.setInt(group, sizes.getInt(group) + 1);
    }
  }

  @Override
  public Column result(int from, int to, Arena arena) {
    assert from == nextGroup : "groups are read in order";
    if (sorted == null) {
      sorted = Sorter.sort(store.columns(), order, store.rows(), state);
    }
    Buffer offsets = arena.allocateZeroed((to - from + 1L) * 4);
    for (int i = 0; i < to - from; i++) {
      offsets.setInt(i + 1, offsets.getInt(i) + sizes.getInt(from + i));
    }
    int count = offsets.getInt(to - from);
    Buffer positions = sorted.slice(nextPlace * 4L, count * 4L);
    nextGroup = to;
    nextPlace += count;
    List<Column> inputs =
        store.columns().subList(0, arguments).stream()
            .map(column -> Positions.take(column, positions, count, arena))
            .toList();
    return finisher.finish(inputs, offsets, to - from, type, arena);
  }
}
