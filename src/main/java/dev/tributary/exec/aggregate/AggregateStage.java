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
import java.util.ArrayList;
import java.util.List;

/** GROUP BY: numbers the keys, and gives each row's number to every call. */
public final class AggregateStage extends BlockingStage {
  private final Expressions keys;
  private final KeyTable table;
  private final RowStore groupKeys;
  private final List<Aggregator> calls;

  public AggregateStage(Plan.Aggregate plan, Arena state) {
    List<Type> columns = plan.input().types();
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
  protected int complete(Arena scratch) {
    int groups = keys.types().isEmpty() ? 1 : table.size();
    calls.forEach(call -> call.resize(groups));
    return groups;
  }

  @Override
  protected List<Column> emit(int from, int to, Arena scratch) {
    List<Column> columns = new ArrayList<>();
    for (Column key : groupKeys.columns()) {
      ColumnBuilder part = new ColumnBuilder(key.type(), to - from, scratch);
      columns.add(part.appendRange(key, from, to).build());
    }
    calls.forEach(call -> columns.add(call.result(from, to, scratch)));
    return columns;
  }
}
