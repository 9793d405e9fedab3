package dev.tributary.exec;

import dev.tributary.algebra.Expr;
import dev.tributary.algebra.Plan;
import dev.tributary.batch.Batch;
import dev.tributary.batch.Scope;
import dev.tributary.exec.aggregate.Aggregations;
import dev.tributary.exec.join.Joins;
import dev.tributary.exec.kernel.Evaluator;
import dev.tributary.exec.rows.Expressions;
import dev.tributary.exec.rows.Maps;
import dev.tributary.exec.rows.Sequence;
import dev.tributary.exec.sort.Sorts;
import dev.tributary.exec.spill.Spill;
import dev.tributary.exec.window.Windows;
import dev.tributary.source.Connector;
import dev.tributary.source.HeldTable;
import dev.tributary.source.SourceQuery;
import dev.tributary.source.SourceTable;
import dev.tributary.source.TryInParts;
import io.smallrye.mutiny.Multi;
import java.util.Arrays;
import java.util.List;

/** Turns a bound and placed plan into a stream. */
public final class Execution {
  private static final long ALL_ROWS = Long.MAX_VALUE;

  private final Scope scope;
  private final Observer observer;
  private final boolean unionsInOrder;

  public Execution(Scope scope, Observer observer) {
    this(scope, observer, false);
  }

  private Execution(Scope scope, Observer observer, boolean unionsInOrder) {
    this.scope = scope;
    this.observer = observer;
    this.unionsInOrder = unionsInOrder;
  }

  /** The plan's rows. Nothing starts before subscription. */
  public Multi<Batch> run(Plan plan) {
    return run(plan, ALL_ROWS);
  }

  /** No more than the first {@code wanted} rows will be read, which turns a sort into a top-N. */
  private Multi<Batch> run(Plan plan, long wanted) {
    return Multi.createFrom()
        .deferred(() -> plan instanceof Plan.Fetch fetch ? fetch(fetch) : local(plan, wanted));
  }

  private Multi<Batch> local(Plan plan, long wanted) {
    Observer.Step step = observer.running(plan);
    return observe(operator(plan, wanted, new Spill(scope, step::spilled, 0)), step);
  }

  private Multi<Batch> operator(Plan plan, long wanted, Spill spill) {
    return switch (plan) {
      case Plan.Scan _, Plan.Fetch _ ->
          throw new IllegalArgumentException("A Scan runs only at its source, below a Fetch");
      case Plan.Values values ->
          scope.pipe(Multi.createFrom().<Batch>empty(), _ -> new ValuesStage(values, scope));
      case Plan.Filter filter -> Maps.filter(run(filter.input()), filter.condition(), scope);
      case Plan.Project(Plan.Filter filter, var expressions) ->
          projectKept(run(filter.input()), filter, expressions, observer.running(filter));
      case Plan.Project project ->
          Maps.project(run(project.input(), wanted), project.expressions(), scope);
      case Plan.Limit limit -> limit(limit);
      case Plan.Sort sort -> Sorts.sort(sort, wanted, run(sort.input()), spill);
      case Plan.Aggregate aggregate ->
          Aggregations.aggregate(aggregate, run(aggregate.input()), spill);
      case Plan.Window window -> Windows.window(window, run(window.input()), spill);
      case Plan.GapFill fill -> Windows.gapFill(fill, run(fill.input()), spill);
      case Plan.Union union when unionsInOrder ->
          Sequence.each(union.inputs(), input -> run(input, wanted));
      case Plan.Union union ->
          new Union(union.inputs().stream().map(input -> run(input, wanted)).toList());
      case Plan.Join join -> Joins.join(join, run(join.left()), run(join.right()), spill);
      case Plan.AsofJoin join -> Joins.asof(join, run(join.left()), run(join.right()), spill);
    };
  }

  /** A column that only the condition reads, often a long text, is not copied. */
  private Multi<Batch> projectKept(
      Multi<Batch> input, Plan.Filter filter, List<Expr> expressions, Observer.Step step) {
    int[] read =
        expressions.stream().flatMapToInt(e -> e.columns().stream()).distinct().sorted().toArray();
    Multi<Batch> kept =
        Maps.filter(
            input,
            filter.condition(),
            batch -> Arrays.stream(read).mapToObj(batch::column).toList(),
            scope);
    return Maps.project(
        observe(kept, step),
        expressions.stream()
            .map(e -> e.renumber(column -> Arrays.binarySearch(read, column)))
            .toList(),
        scope);
  }

  private Multi<Batch> limit(Plan.Limit limit) {
    long offset = Evaluator.constant(limit.offset()) instanceof Long rows ? rows : 0;
    long fetch = Evaluator.constant(limit.fetch()) instanceof Long rows ? rows : ALL_ROWS;
    if (fetch == 0) {
      return Multi.createFrom().empty();
    }
    long wanted = offset + Math.min(fetch, ALL_ROWS - offset);
    return Maps.limit(run(limit.input(), wanted), offset, fetch, scope);
  }

  private Multi<Batch> fetch(Plan.Fetch fetch) {
    SourceTable table = SourceTable.runner(fetch);
    return switch (table.connector().offer(fetch.input())) {
      case SourceQuery query -> {
        Observer.Step step =
            table instanceof HeldTable
                ? observer.running(fetch)
                : observer.fetching(fetch, table.source(), query.text());
        Multi<Batch> rows =
            Multi.createFrom()
                .deferred(
                    () ->
                        query.read(scope, step::bytes, it -> new Expressions(List.of(it))::select))
                .onFailure(TryInParts.class)
                .recoverWithMulti(refusal -> inParts(((TryInParts) refusal).parts(), step));
        yield observe(query.onlySkips() ? above(rows, fetch.input()) : rows, step);
      }
      case Connector.Refusal refusal ->
          throw new IllegalStateException(
              "Source '" + table.source() + "' refused a plan that it took: " + refusal.reason());
    };
  }

  /** Computes filters and projections over the rows of the Scan below them. */
  private Multi<Batch> above(Multi<Batch> scanned, Plan plan) {
    return switch (plan) {
      case Plan.Filter filter ->
          Maps.filter(above(scanned, filter.input()), filter.condition(), scope);
      case Plan.Project(Plan.Filter filter, var expressions) ->
          projectKept(above(scanned, filter.input()), filter, expressions, Observer.Step.NONE);
      case Plan.Project project ->
          Maps.project(above(scanned, project.input()), project.expressions(), scope);
      default -> scanned;
    };
  }

  /** To the observer, the parts are the one step that they replace. */
  private Multi<Batch> inParts(Plan parts, Observer.Step whole) {
    Observer bytesOnly =
        new Observer() {
          @Override
          public Step fetching(Plan.Fetch fetch, String source, String text) {
            return new Step() {
              @Override
              public void bytes(long count) {
                whole.bytes(count);
              }
            };
          }
        };
    return new Execution(scope, bytesOnly, true).run(parts);
  }

  private static Multi<Batch> observe(Multi<Batch> batches, Observer.Step step) {
    return batches
        .invoke(batch -> step.rows(batch.rows()))
        .onTermination()
        .invoke((failure, _) -> step.ended(failure));
  }
}
