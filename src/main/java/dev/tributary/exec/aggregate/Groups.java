package dev.tributary.exec.aggregate;

import dev.tributary.algebra.Plan;
import dev.tributary.batch.Arena;
import dev.tributary.batch.Batch;
import dev.tributary.batch.Column;
import dev.tributary.batch.Positions;
import dev.tributary.batch.Type;
import dev.tributary.batch.Widths;
import dev.tributary.batch.hash.KeyTable;
import dev.tributary.exec.rows.BlockingStage;
import dev.tributary.exec.rows.Expressions;
import dev.tributary.exec.rows.RowStore;
import java.util.ArrayList;
import java.util.List;

/** GROUP BY: numbers the keys, and gives each row's number to every call. */
final class Groups extends BlockingStage {
  private final Expressions keys;
  private final KeyTable table;
  private final RowStore groupKeys;
  private final List<Aggregator> calls;
  private final Arena state;
  private volatile long bytes;

  Groups(Plan.Aggregate plan, Arena state) {
    super(state.scope(), plan.calls().stream().anyMatch(Aggregator::holdsAllRows));
    List<Type> columns = plan.input().types();
    this.state = state;
    keys = new Expressions(plan.keys());
    table = new KeyTable(keys.types(), state);
    groupKeys = new RowStore(keys.types(), state);
    calls = plan.calls().stream().map(call -> new Aggregator(call, columns, state)).toList();
  }

  /** The size that the state may reach without a new group. Any thread may ask. */
  long bytes() {
    return bytes;
  }

  /** Each row's group, or -1. */
  int[] find(Batch batch, Arena scratch) {
    return table.find(keys.evaluate(batch, scratch), batch.rows(), scratch);
  }

  @Override
  protected void consume(Batch batch, Arena scratch) {
    int[] groups = insert(keys.evaluate(batch, scratch), batch.rows(), scratch);
    calls.forEach(call -> call.add(batch::column, batch.rows(), groups, groups, scratch));
    measure();
  }

  /** Adds the rows that other groups of the same plan have had, and frees those. */
  void absorb(Groups other) {
    int total = other.table.size();
    for (int from = 0; from < total; from = Positions.batchEnd(from, total)) {
      int to = Positions.batchEnd(from, total);
      try (Arena scratch = state.scope().arena()) {
        int[] groups = insert(other.keys(from, to, scratch), to - from, scratch);
        for (int i = 0; i < calls.size(); i++) {
          calls.get(i).absorb(other.calls.get(i), from, groups, scratch);
        }
      }
    }
    other.state.close();
    measure();
  }

  private void measure() {
    bytes = state.bytes() + calls.stream().mapToLong(Aggregator::headroomBytes).sum();
  }

  private int[] insert(List<Column> values, int rows, Arena scratch) {
    int known = table.size();
    int[] groups = table.insert(values, rows, scratch);
    groupKeys.append(values, table.firstRows(groups, known), table.size() - known);
    calls.forEach(call -> call.resize(table.size()));
    return groups;
  }

  @Override
  protected int complete(Arena scratch) {
    int groups = keys.types().isEmpty() ? 1 : table.size();
    calls.forEach(call -> call.resize(groups));
    return groups;
  }

  @Override
  protected Batch emit(int from, int most, Arena scratch) {
    int to = Math.min(most, from + Widths.rowsPerBatch(bytes, table.size(), scratch.scope()));
    List<Column> columns = new ArrayList<>(keys(from, to, scratch));
    calls.forEach(call -> columns.add(call.result(from, to, scratch)));
    return new Batch(columns, to - from);
  }

  private List<Column> keys(int from, int to, Arena arena) {
    RowStore part = new RowStore(keys.types(), to - from, arena);
    part.appendRange(groupKeys.columns(), from, to);
    return part.columns();
  }
}
