package dev.tributary.plan;

import dev.tributary.algebra.Plan;
import dev.tributary.batch.Batch;
import dev.tributary.batch.Field;
import dev.tributary.batch.Scope;
import dev.tributary.exec.Observer;
import io.smallrye.mutiny.Multi;
import java.util.List;

/** One request's query, with its values folded in. */
public final class BoundQuery {
  static final String RESULT = "result";

  private final List<Field> fields;
  private final Placement placement;
  private final Plan placed;

  BoundQuery(List<Field> fields, Plan bound, Placement placement) {
    this.fields = fields;
    this.placement = placement;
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

  /** The parts that are fetched first, after which the rest is planned with their rows. */
  List<Plan> fetchedFirst() {
    return SmallInputs.of(placed, placement);
  }

  public Multi<Batch> run(Scope scope, Observer observer) {
    return Multi.createFrom()
        .deferred(() -> new Staging(placement, scope, observer).run(placed, RESULT));
  }
}
