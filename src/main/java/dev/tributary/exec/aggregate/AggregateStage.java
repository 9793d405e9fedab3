package dev.tributary.exec.aggregate;

import dev.tributary.algebra.Plan;
import dev.tributary.batch.Arena;
import dev.tributary.batch.Batch;
import dev.tributary.batch.Column;
import dev.tributary.batch.ColumnBuilder;
import dev.tributary.batch.Type;
import dev.tributary.exec.hash.KeyTable;
import dev.tributary.exec.rows.BlockingStage;
import dev.tributary.exec.rows.Expressions;
import dev.tributary.exec.rows.RowStore;
import dev.tributary.exec.rows.Widths;
import dev.tributary.exec.spill.FreezingStage;
import java.util.ArrayList;
import java.util.List;

/** GROUP BY: numbers the keys, and gives each row's number to every call. */
final class AggregateStage extends BlockingStage implements FreezingStage.Keyed {
  private final Expressions keys;
  private final KeyTable table;
  private final RowStore groupKeys;
  private final List<Aggregator> calls;
  private final Arena state;

  AggregateStage(Plan.Aggregate plan, Arena state) {
    List<Type> columns = plan.input().types();
    this.state = state;
    keys = new Expressions(plan.keys());
    table = new KeyTable(keys.types(), state);
    groupKeys = new RowStore(keys.types(), state);
    calls = plan.calls().stream().map(call -> new Aggregator(call, columns, state)).toList();
  }

  @Override
  protected void consume(Batch batch, Arena scratch) {
    List<Column> values = keys.evaluate(batch, scratch);
    int known = table.size();
    int[] groups = table.insert(values, batch.rows(), scratch);
    groupKeys.append(values, table.firstRows(groups, known), table.size() - known);
    for (Aggregator call : calls) {
      call.resize(table.size());
      call.add(batch::column, batch.rows(), groups, groups, scratch);
    }
  }

  @Override
  public long bytes() {
    return state.bytes();
  }

  @Override
  public int[] find(Batch batch, Arena scratch) {
    return table.find(keys.evaluate(batch, scratch), batch.rows(), scratch);
  }

  @Override
  protected int complete(Arena scratch) {
    int groups = keys.types().isEmpty() ? 1 : table.size();
    calls.forEach(call -> call.resize(groups));
    return groups;
  }

  @Override
  protected Batch emit(int from, int most, Arena scratch) {
    int to = Math.min(most, from + Widths.rowsPerBatch(bytes(), table.size(), scratch.scope()));
    List<Column> columns = new ArrayList<>();
    for (Column key : groupKeys.columns()) {
      ColumnBuilder part = new ColumnBuilder(key.type(), to - from, scratch);
      columns.add(part.appendRange(key, from, to).build());
    }
    calls.forEach(call -> columns.add(call.result(from, to, scratch)));
    return new Batch(columns, to - from);
  }
}
