package dev.tributary.exec;

import dev.tributary.algebra.Plan;
import dev.tributary.batch.Batch;
import dev.tributary.batch.Scope;
import dev.tributary.exec.aggregate.AggregateStage;
import dev.tributary.exec.join.Joins;
import dev.tributary.exec.kernel.Evaluator;
import dev.tributary.exec.sort.SortStage;
import dev.tributary.exec.window.GapFillStage;
import dev.tributary.exec.window.WindowStage;
import dev.tributary.source.Connector;
import dev.tributary.source.HeldTable;
import dev.tributary.source.SourceQuery;
import dev.tributary.source.SourceTable;
import dev.tributary.source.TryInParts;
import io.smallrye.mutiny.Multi;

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
        .deferred(
            () ->
                plan instanceof Plan.Fetch fetch
                    ? fetch(fetch)
                    : observe(operator(plan, wanted), observer.running(plan)));
  }

  private Multi<Batch> operator(Plan plan, long wanted) {
    return switch (plan) {
      case Plan.Scan _, Plan.Fetch _ ->
          throw new IllegalArgumentException("A Scan runs only at its source, below a Fetch");
      case Plan.Values values ->
          scope.pipe(Multi.createFrom().<Batch>empty(), _ -> new ValuesStage(values));
      case Plan.Filter filter -> scope.pipe(run(filter.input()), _ -> new FilterStage(filter));
      case Plan.Project project ->
          scope.pipe(run(project.input(), wanted), _ -> new ProjectStage(project));
      case Plan.Limit limit -> limit(limit);
      case Plan.Sort sort ->
          scope.pipe(run(sort.input()), state -> new SortStage(sort, wanted, state));
      case Plan.Aggregate aggregate ->
          scope.pipe(run(aggregate.input()), state -> new AggregateStage(aggregate, state));
      case Plan.Window window ->
          scope.pipe(run(window.input()), state -> new WindowStage(window, state));
      case Plan.GapFill fill ->
          scope.pipe(run(fill.input()), state -> new GapFillStage(fill, state));
      case Plan.Union union when unionsInOrder ->
          Multi.createBy()
              .concatenating()
              .streams(union.inputs().stream().map(input -> run(input, wanted)).toList());
      case Plan.Union union ->
          Multi.createBy()
              .merging()
              .withConcurrency(union.inputs().size())
              .withRequests(1)
              .streams(union.inputs().stream().map(input -> run(input, wanted)).toList());
      case Plan.Join join -> Joins.join(join, run(join.left()), run(join.right()), scope);
      case Plan.AsofJoin join -> Joins.asof(join, run(join.left()), run(join.right()), scope);
    };
  }

  private Multi<Batch> limit(Plan.Limit limit) {
    long offset = Evaluator.constant(limit.offset()) instanceof Long rows ? rows : 0;
    long fetch = Evaluator.constant(limit.fetch()) instanceof Long rows ? rows : ALL_ROWS;
    if (fetch == 0) {
      return Multi.createFrom().empty();
    }
    long wanted = offset + Math.min(fetch, ALL_ROWS - offset);
    return scope.pipe(run(limit.input(), wanted), _ -> new LimitStage(offset, fetch));
  }

  private Multi<Batch> fetch(Plan.Fetch fetch) {
    SourceTable table = SourceTable.runner(fetch);
    return switch (table.connector().offer(fetch.input())) {
      case SourceQuery query -> {
        Observer.Step step =
            table instanceof HeldTable
                ? observer.running(fetch)
                : observer.fetching(fetch, table.source(), query.text());
        yield observe(
            Multi.createFrom()
                .deferred(() -> query.read(scope, step::bytes))
                .onFailure(TryInParts.class)
                .recoverWithMulti(refusal -> inParts(((TryInParts) refusal).parts(), step)),
            step);
      }
      case Connector.Refusal refusal ->
          throw new IllegalStateException(
              "Source '" + table.source() + "' refused a plan that it took: " + refusal.reason());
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
