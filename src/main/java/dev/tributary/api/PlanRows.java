package dev.tributary.api;

import dev.tributary.algebra.Plan;
import dev.tributary.batch.Arena;
import dev.tributary.batch.Batch;
import dev.tributary.batch.ColumnBuilder;
import dev.tributary.batch.Field;
import dev.tributary.batch.Scope;
import dev.tributary.batch.Summary;
import dev.tributary.batch.Type;
import dev.tributary.exec.Observer;
import dev.tributary.plan.BoundQuery;
import dev.tributary.plan.Explanation;
import io.smallrye.mutiny.Multi;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The result of EXPLAIN: a row for each line of the plan, in place of the query's own rows. */
final class PlanRows extends Summary {
  static final List<Field> FIELDS = List.of(new Field("plan", Type.VARCHAR));

  private final Explanation explanation;

  private PlanRows(Explanation explanation) {
    this.explanation = explanation;
  }

  /** With {@code analyze} the query runs to its end first, and {@code observer} hears of it. */
  static Multi<Batch> of(BoundQuery query, boolean analyze, Scope scope, Observer observer) {
    Explanation explanation = new Explanation(query);
    Multi<Batch> rows =
        analyze ? query.run(scope, new Both(explanation, observer)) : Multi.createFrom().empty();
    return scope.pipe(rows, _ -> new PlanRows(explanation));
  }

  @Override
  public void add(Batch input, Arena scratch) {
    input.close();
  }

  @Override
  protected Batch result(Arena scratch) {
    List<String> lines = explanation.text().lines().toList();
    ColumnBuilder column = new ColumnBuilder(Type.VARCHAR, lines.size(), scratch);
    lines.forEach(column::append);
    return new Batch(List.of(column.build()), lines.size());
  }

  private record Both(Observer first, Observer second) implements Observer {
    @Override
    public void planned(String name, Plan plan) {
      first.planned(name, plan);
      second.planned(name, plan);
    }

    @Override
    public Step fetching(Plan.Fetch fetch, String source, String text) {
      return new Steps(first.fetching(fetch, source, text), second.fetching(fetch, source, text));
    }

    @Override
    public Step running(Plan operator) {
      return new Steps(first.running(operator), second.running(operator));
    }
  }

  private record Steps(Observer.Step first, Observer.Step second) implements Observer.Step {
    @Override
    public void rows(int count) {
      first.rows(count);
      second.rows(count);
    }

    @Override
    public void bytes(long count) {
      first.bytes(count);
      second.bytes(count);
    }

    @Override
    public void spilled(long count) {
      first.spilled(count);
      second.spilled(count);
    }

    @Override
    public void ended(@Nullable Throwable failure) {
      first.ended(failure);
      second.ended(failure);
    }
  }
}
