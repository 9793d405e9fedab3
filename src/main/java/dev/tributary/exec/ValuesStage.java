package dev.tributary.exec;

import dev.tributary.algebra.Expr;
import dev.tributary.algebra.Plan;
import dev.tributary.batch.Arena;
import dev.tributary.batch.Batch;
import dev.tributary.batch.Column;
import dev.tributary.batch.ColumnBuilder;
import dev.tributary.batch.Scope;
import dev.tributary.batch.Type;
import dev.tributary.exec.kernel.Evaluator;
import dev.tributary.exec.rows.BlockingStage;
import java.util.ArrayList;
import java.util.List;

/** Gives rows of constants. Its input is empty. */
final class ValuesStage extends BlockingStage {
  private final Plan.Values plan;

  ValuesStage(Plan.Values plan, Scope scope) {
    super(scope, true);
    this.plan = plan;
  }

  @Override
  protected void consume(Batch batch, Arena scratch) {
    throw new AssertionError("VALUES has no input");
  }

  @Override
  protected int complete(Arena scratch) {
    return plan.rows().size();
  }

  @Override
  protected Batch emit(int from, int to, Arena scratch) {
    List<Column> columns = new ArrayList<>();
    for (Type type : plan.types()) {
      ColumnBuilder builder = new ColumnBuilder(type, to - from, scratch);
      for (List<Expr> row : plan.rows().subList(from, to)) {
        builder.append(Evaluator.constant(row.get(columns.size())));
      }
      columns.add(builder.build());
    }
    return new Batch(columns, to - from);
  }
}
