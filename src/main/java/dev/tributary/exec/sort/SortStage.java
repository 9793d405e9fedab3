package dev.tributary.exec.sort;

import static java.util.Objects.requireNonNull;

import dev.tributary.algebra.Plan;
import dev.tributary.algebra.SortKey;
import dev.tributary.batch.Arena;
import dev.tributary.batch.Batch;
import dev.tributary.batch.Buffer;
import dev.tributary.batch.Column;
import dev.tributary.batch.Positions;
import dev.tributary.exec.rows.BlockingStage;
import dev.tributary.exec.rows.RowStore;
import dev.tributary.source.Cutoff;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Sorts, and gives at most the first {@code limit} rows. It holds a few times that many: once it
 * has enough, the last of them is a threshold, and rows that do not beat it are never copied.
 */
final class SortStage extends BlockingStage {
  private final List<SortKey> keys;
  private final RowOrder order;
  private final int limit;
  private final Arena state;
  private final RowStore store;

  /** Whether the first {@code limit} rows of the store are in order. */
  private boolean hasThreshold;

  private boolean moved;
  private @Nullable Buffer sorted;

  SortStage(Plan.Sort plan, long limit, Arena state) {
    super(state.scope(), false);
    this.keys = plan.keys();
    this.order = new RowOrder(plan.types(), keys);
    this.limit = Math.clamp(limit, 1, Integer.MAX_VALUE);
    this.state = state;
    this.store = new RowStore(plan.types(), state);
  }

  @Override
  protected void consume(Batch batch, Arena scratch) {
    if (hasThreshold || batch.rows() > limit) {
      appendBest(batch, scratch);
    } else {
      store.append(batch.columns(), batch.rows());
    }
    if (store.rows() >= (hasThreshold ? 2L * limit : limit)) {
      store.keep(sortStore(scratch), limit);
      hasThreshold = true;
      moved = true;
    }
  }

  /** Tells a source of the threshold, if that has moved. */
  void report(Cutoff cutoff) {
    if (moved) {
      moved = false;
      cutoff.reach(store.columns().get(cutoff.key().column()).get(limit - 1));
    }
  }

  /** Adds a part of a batch, to a sort without a limit. */
  void addRange(Batch batch, int from, int to) {
    store.appendRange(batch.columns(), from, to);
  }

  int heldRows() {
    return store.rows();
  }

  private void appendBest(Batch batch, Arena scratch) {
    Buffer positions = Positions.identity(batch.rows(), scratch);
    int count = hasThreshold ? beatThreshold(batch, positions, scratch) : batch.rows();
    if (count > limit) {
      Sorter.sortFirst(batch.columns(), keys, positions, count, limit, scratch.scope());
      count = limit;
    }
    store.append(batch.columns(), Positions.read(positions, 0, count), count);
  }

  /** Narrows all of a batch's positions to those that come before the threshold. */
  private int beatThreshold(Batch batch, Buffer positions, Arena scratch) {
    if (keys.isEmpty()) {
      return 0;
    }
    Column[] held = store.columns().toArray(Column[]::new);
    Column[] given = batch.columns().toArray(Column[]::new);
    SortKey first = keys.getFirst();
    Buffer last = scratch.allocate(4);
    last.setInt(0, limit - 1);
    long bar = new SortWords(held[first.column()], first).leading(last, 1, scratch).getLong(0);
    Buffer words =
        new SortWords(given[first.column()], first).leading(positions, batch.rows(), scratch);
    int count = 0;
    for (int row = 0; row < batch.rows(); row++) {
      long word = words.getLong(row);
      if (word < bar || (word == bar && order.compare(given, row, held, limit - 1) < 0)) {
        positions.setInt(count++, row);
      }
    }
    return count;
  }

  private Buffer sortStore(Arena arena) {
    Buffer positions = Positions.identity(store.rows(), arena);
    Sorter.sortFirst(store.columns(), keys, positions, store.rows(), limit, arena.scope());
    return positions;
  }

  @Override
  protected int complete(Arena scratch) {
    sorted = sortStore(state);
    return Math.min(limit, store.rows());
  }

  @Override
  protected Batch emit(int from, int to, Arena scratch) {
    int[] rows = Positions.read(requireNonNull(sorted), from, to);
    return Positions.takeFitting(store.columns(), rows, scratch);
  }
}
