package dev.tributary.exec.join;

import dev.tributary.algebra.Plan;
import dev.tributary.batch.Arena;
import dev.tributary.batch.Batch;
import dev.tributary.batch.Scope;
import dev.tributary.batch.Stage;
import io.smallrye.mutiny.Multi;
import java.util.function.Function;

/** The join operators. Both sides start at once, and the left waits until the right has ended. */
public final class Joins {
  private Joins() {}

  public static Multi<Batch> join(
      Plan.Join plan, Multi<Batch> left, Multi<Batch> right, Scope scope) {
    return run(
        left,
        right,
        scope,
        state ->
            switch (plan.kind()) {
              case INNER, LEFT, RIGHT, FULL -> new PairJoin(plan, state);
              case SEMI, ANTI, MARK -> new ExistenceJoin(plan, state);
            });
  }

  public static Multi<Batch> asof(
      Plan.AsofJoin plan, Multi<Batch> left, Multi<Batch> right, Scope scope) {
    return run(left, right, scope, state -> new NearestJoin(plan, state));
  }

  @SuppressWarnings("ReferenceEquality")
  private static Multi<Batch> run(
      Multi<Batch> left,
      Multi<Batch> right,
      Scope scope,
      Function<Arena, Stage<Batch, Batch>> stage) {
    Multi<Batch> marked = right.onCompletion().continueWith(JoinStage.END_OF_RIGHT);
    return scope
        .pipe(new EagerConcat(marked, left), stage)
        .select()
        .where(batch -> batch != JoinStage.NOTHING_YET);
  }
}
