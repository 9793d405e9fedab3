package dev.tributary.plan;

import dev.tributary.algebra.Plan;
import dev.tributary.batch.Batch;
import dev.tributary.batch.Field;
import dev.tributary.batch.Scope;
import dev.tributary.exec.Execution;
import dev.tributary.exec.Observer;
import io.smallrye.mutiny.Multi;
import java.util.List;

/** One request's query, with its values folded in and its parts placed. Field names are unique. */
public record BoundQuery(List<Field> fields, Plan plan) {
  public Multi<Batch> run(Scope scope, Observer observer) {
    return new Execution(scope, observer).run(plan);
  }
}
