package dev.tributary.exec;

import dev.tributary.algebra.Expr;
import dev.tributary.algebra.Plan;
import dev.tributary.batch.Batch;
import dev.tributary.batch.Scope;
import dev.tributary.exec.aggregate.Aggregations;
import dev.tributary.exec.aggregate.Aggregator;
import dev.tributary.exec.join.Joins;
import dev.tributary.exec.kernel.Evaluator;
import dev.tributary.exec.rows.Expressions;
import dev.tributary.exec.rows.Maps;
import dev.tributary.exec.rows.Sequence;
import dev.tributary.exec.sort.Sorts;
import dev.tributary.exec.spill.Spill;
import dev.tributary.exec.window.Windows;
import dev.tributary.source.Connector;
import dev.tributary.source.Cutoff;
import dev.tributary.source.HeldTable;
import dev.tributary.source.Need;
import dev.tributary.source.SourceQuery;
import dev.tributary.source.SourceTable;
import dev.tributary.source.TryInParts;
import io.smallrye.mutiny.Multi;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Function;
import java.util.function.ObjLongConsumer;

/** Turns a bound and placed plan into a stream. */
public final class Execution {

  private final Scope scope;
  private final Observer observer;
  private final ObjLongConsumer<Plan> fetched;
  private final boolean unionsInOrder;

  public Execution(Scope scope, Observer observer) {
    this(scope, observer, (_, _) -> {});
  }

  /** {@code fetched} is told of each Fetch that is read to its end, and of its rows. */
  public Execution(Scope scope, Observer observer, ObjLongConsumer<Plan> fetched) {
    this(scope, observer, fetched, false);
  }

  private Execution(
      Scope scope, Observer observer, ObjLongConsumer<Plan> fetched, boolean unionsInOrder) {
    this.scope = scope;
    this.observer = observer;
    this.fetched = fetched;
    this.unionsInOrder = unionsInOrder;
  }

  /** The plan's rows. Nothing starts before subscription. */
  public Multi<Batch> run(Plan plan) {
    return run(plan, Need.ALL);
  }

  private Multi<Batch> run(Plan plan, Need need) {
    return Multi.createFrom()
        .deferred(() -> plan instanceof Plan.Fetch fetch ? fetch(fetch, need) : local(plan, need));
  }

  private Multi<Batch> local(Plan plan, Need need) {
    Observer.Step step = observer.running(plan);
    return observe(operator(plan, need, new Spill(scope, step::spilled, 0)), step);
  }

  private Multi<Batch> operator(Plan plan, Need need, Spill spill) {
    return switch (plan) {
      case Plan.Scan _, Plan.Fetch _ ->
          throw new IllegalArgumentException("A Scan runs only at its source, below a Fetch");
      case Plan.Values values ->
          scope.pipe(Multi.createFrom().<Batch>empty(), _ -> new ValuesStage(values, scope));
      case Plan.Filter _, Plan.Project(Plan.Filter _, _) ->
          map(plan, input -> run(input, need.filtered()), observer);
      case Plan.Project _ -> map(plan, input -> run(input, need.projected()), observer);
      case Plan.Limit limit -> limit(limit);
      case Plan.Sort sort -> sort(sort, need.rows(), spill);
      case Plan.Aggregate aggregate -> aggregate(aggregate, spill);
      case Plan.Window window -> Windows.window(window, run(window.input()), spill);
      case Plan.GapFill fill -> Windows.gapFill(fill, run(fill.input()), spill);
      case Plan.Union union when unionsInOrder ->
          Sequence.each(union.inputs(), input -> run(input, need));
      case Plan.Union union ->
          new Union(union.inputs().stream().map(input -> run(input, need)).toList());
      case Plan.Join join -> Joins.join(join, run(join.left()), run(join.right()), spill);
      case Plan.AsofJoin join -> Joins.asof(join, run(join.left()), run(join.right()), spill);
    };
  }

  /** A filter, a projection, or a projection with the filter below it. */
  private Multi<Batch> map(Plan plan, Function<Plan, Multi<Batch>> input, Observer watching) {
    return switch (plan) {
      case Plan.Filter filter ->
          Maps.filter(input.apply(filter.input()), filter.condition(), scope);
      case Plan.Project(Plan.Filter filter, var expressions) ->
          projectKept(input.apply(filter.input()), filter, expressions, watching.running(filter));
      case Plan.Project project ->
          Maps.project(input.apply(project.input()), project.expressions(), scope);
      default -> throw new IllegalArgumentException("Neither a filter nor a projection: " + plan);
    };
  }

  private Multi<Batch> sort(Plan.Sort sort, long wanted, Spill spill) {
    Cutoff cutoff = wanted == Need.ALL_ROWS || sort.keys().isEmpty() ? null : new Cutoff(sort);
    Multi<Batch> rows = run(sort.input(), new Need(Need.ALL_ROWS, true, cutoff));
    return Sorts.sort(sort, wanted, cutoff, rows, spill);
  }

  private Multi<Batch> aggregate(Plan.Aggregate aggregate, Spill spill) {
    boolean ordered = !aggregate.calls().stream().allMatch(Aggregator::takesRowsInAnyOrder);
    Multi<Batch> rows = run(aggregate.input(), new Need(Need.ALL_ROWS, ordered, null));
    return Aggregations.aggregate(aggregate, rows, spill);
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
    long fetch = Evaluator.constant(limit.fetch()) instanceof Long rows ? rows : Need.ALL_ROWS;
    if (fetch == 0) {
      return Multi.createFrom().empty();
    }
    long wanted = offset + Math.min(fetch, Need.ALL_ROWS - offset);
    return Maps.limit(run(limit.input(), new Need(wanted, true, null)), offset, fetch, scope);
  }

  private Multi<Batch> fetch(Plan.Fetch fetch, Need need) {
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
                        query.read(
                            scope, step::bytes, it -> new Expressions(List.of(it))::select, need))
                .onFailure(TryInParts.class)
                .recoverWithMulti(refusal -> inParts(((TryInParts) refusal).parts(), step));
        Multi<Batch> result =
            query.onlySkips() ? above(rows, query.remainder(fetch.input())) : rows;
        // A source that heeds a cutoff gives fewer rows than the plan has.
        yield observe(need.cutoff() == null ? counted(result, fetch) : result, step);
      }
      case Connector.Refusal refusal ->
          throw new IllegalStateException(
              "Source '" + table.source() + "' refused a plan that it took: " + refusal.reason());
    };
  }

  private Multi<Batch> counted(Multi<Batch> batches, Plan.Fetch fetch) {
    AtomicLong rows = new AtomicLong();
    return batches
        .invoke(batch -> rows.addAndGet(batch.rows()))
        .onCompletion()
        .invoke(() -> fetched.accept(fetch, rows.get()));
  }

  /** Computes filters and projections over the rows of the Scan below them. */
  private Multi<Batch> above(Multi<Batch> scanned, Plan plan) {
    return plan instanceof Plan.Scan
        ? scanned
        : map(plan, input -> above(scanned, input), Observer.NONE);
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
    return new Execution(scope, bytesOnly, (_, _) -> {}, true).run(parts);
  }

  private static Multi<Batch> observe(Multi<Batch> batches, Observer.Step step) {
    return batches
        .invoke(batch -> step.rows(batch.rows()))
        .onTermination()
        .invoke((failure, _) -> step.ended(failure));
  }
}
