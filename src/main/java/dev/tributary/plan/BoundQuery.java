package dev.tributary.plan;

import dev.tributary.algebra.Expr;
import dev.tributary.algebra.Plan;
import dev.tributary.batch.Batch;
import dev.tributary.batch.Field;
import dev.tributary.batch.Scope;
import dev.tributary.exec.Observer;
import dev.tributary.source.RowsRefused;
import io.smallrye.mutiny.Multi;
import java.util.List;
import java.util.Set;
import java.util.concurrent.atomic.AtomicBoolean;

/** One request's query, with its values folded in. */
public final class BoundQuery {
  static final String RESULT = "result";

  private final List<Field> fields;
  private final Placement placement;
  private final Arrivals arrivals;
  private final Plan placed;

  BoundQuery(List<Field> fields, Plan bound, Placement placement, Arrivals arrivals) {
    this.fields = fields;
    this.placement = placement;
    this.arrivals = arrivals;
    this.placed = placement.apply(bound);
  }

  /** The result's columns, whose names are unique. */
  public List<Field> fields() {
    return fields;
  }

  /** The plan, as far as it is known before any part of it is fetched. */
  public Plan plan() {
    return placement.finish(placed);
  }

  /** The same query, which gives no more than its first rows. */
  public BoundQuery first(long rows) {
    return derive(fields, new Plan.Limit(unplaced(), Expr.of(0), Expr.of(rows)));
  }

  /** What the query computes, without where. */
  public Plan unplaced() {
    return Placement.unplaced(placed);
  }

  /** Another query, of a plan that is built from {@link #unplaced}. */
  public BoundQuery derive(List<Field> columns, Plan plan) {
    return new BoundQuery(columns, plan, placement, arrivals);
  }

  /** The parts that are fetched first, after which the rest is planned with their rows. */
  List<Plan> fetchedFirst() {
    return new SmallInputs(placed, placement, arrivals, Set.of()).parts();
  }

  public Multi<Batch> run(Scope scope, Observer observer) {
    return Multi.createFrom()
        .deferred(
            () -> {
              AtomicBoolean started = new AtomicBoolean();
              Multi<Batch> attempt =
                  Multi.createFrom()
                      .deferred(
                          () ->
                              new Staging(placement, arrivals, scope, observer)
                                  .run(placed, RESULT));
              return attempt
                  .invoke(() -> started.set(true))
                  .onFailure(failure -> failure instanceof RowsRefused && !started.get())
                  .recoverWithMulti(attempt);
            });
  }
}
