package dev.tributary.exec.join;

import dev.tributary.algebra.Expr;
import dev.tributary.algebra.Plan;
import dev.tributary.batch.Arena;
import dev.tributary.batch.Batch;
import dev.tributary.batch.Scope;
import dev.tributary.batch.SpillFile;
import dev.tributary.batch.Stage;
import dev.tributary.exec.rows.Sequence;
import dev.tributary.exec.spill.Footprint;
import dev.tributary.exec.spill.HoldingStage;
import dev.tributary.exec.spill.Partitioner;
import dev.tributary.exec.spill.Run;
import dev.tributary.exec.spill.Spill;
import io.smallrye.mutiny.Multi;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import java.util.function.Supplier;

/**
 * The join operators. Both sides start at once, and the left waits until the right has ended. If
 * the right side does not fit, both are partitioned by their keys, and joined pair by pair. What
 * hashing cannot part goes to a {@link PiecewiseJoin}.
 */
public final class Joins {
  /** A right row's key id and place, and its value's order in an ASOF join. */
  private static final int ROW_BYTES = 40;

  private final Plan plan;
  private final JoinCondition condition;
  private final Footprint footprint;

  private Joins(Plan plan, Expr condition) {
    this.plan = plan;
    this.condition = JoinCondition.split(condition, plan.inputs().getFirst().width());
    this.footprint = Footprint.hashing(this.condition.keys().size(), ROW_BYTES);
  }

  public static Multi<Batch> join(
      Plan.Join plan, Multi<Batch> left, Multi<Batch> right, Spill spill) {
    return new Joins(plan, plan.condition()).run(left, right, spill);
  }

  public static Multi<Batch> asof(
      Plan.AsofJoin plan, Multi<Batch> left, Multi<Batch> right, Spill spill) {
    return new Joins(plan, plan.condition()).run(left, right, spill);
  }

  /** A join whose right side is known to fit. */
  static Multi<Batch> inMemory(Plan plan, Multi<Batch> left, Multi<Batch> right, Scope scope) {
    return scope.pipe(inTurn(left, right), state -> stage(plan, state));
  }

  private static Multi<Batch> inTurn(Multi<Batch> left, Multi<Batch> right) {
    return new EagerConcat(right.onCompletion().continueWith(HoldingStage.END_OF_HELD), left);
  }

  private static Stage<Batch, Batch> stage(Plan plan, Arena state) {
    if (!(plan instanceof Plan.Join join)) {
      return new NearestJoin((Plan.AsofJoin) plan, state);
    }
    return switch (join.kind()) {
      case INNER, LEFT, RIGHT, FULL -> new PairJoin(join, state);
      case SEMI, ANTI, MARK -> new ExistenceJoin(join, state);
    };
  }

  private Multi<Batch> run(Multi<Batch> left, Multi<Batch> right, Spill spill) {
    return spill.withFile(
        file -> {
          Partitioner lefts = partitioner(0, JoinCondition.Key::left, spill, file);
          Partitioner rights = partitioner(1, JoinCondition.Key::right, spill, file);
          Function<Arena, Stage<Batch, Batch>> guarded =
              state ->
                  new HoldingStage(stage(plan, state), footprint, List.of(rights, lefts), state);
          return Sequence.of(
              spill.scope().pipe(inTurn(left, right), guarded),
              () ->
                  rights.isEmpty() && lefts.isEmpty()
                      ? Multi.createFrom().empty()
                      : pairs(lefts, rights, spill));
        });
  }

  private Partitioner partitioner(
      int side, Function<JoinCondition.Key, Expr> key, Spill spill, SpillFile file) {
    List<Expr> keys = condition.keys().stream().map(key).toList();
    return new Partitioner(
        plan.inputs().get(side).types(), keys, condition.strictKeys(), spill, file);
  }

  /** A stray matches no row, but it can make the mark of a row in any partition unknown. */
  private Multi<Batch> pairs(Partitioner lefts, Partitioner rights, Spill spill) {
    boolean marks = is(Plan.Join.Kind.MARK);
    Run noLeft = new Run(lefts.strays().types());
    Run noRight = new Run(rights.strays().types());
    Run shared = marks ? rights.strays() : noRight;
    Run allRight = rights.all();
    List<Supplier<Multi<Batch>>> steps = new ArrayList<>();
    for (int i = 0; i < rights.partitions().size(); i++) {
      Run left = lefts.partitions().get(i);
      Run right = Run.concat(List.of(shared, rights.partitions().get(i)));
      boolean worthParting = right.rows() < allRight.rows() && 2 * shared.rows() < right.rows();
      steps.add(() -> pair(left, right, worthParting, spill));
    }
    steps.add(() -> pair(lefts.strays(), marks ? allRight : noRight, false, spill));
    steps.add(() -> pair(noLeft, rights.strays(), false, spill));
    return new Sequence(steps);
  }

  private Multi<Batch> pair(Run left, Run right, boolean worthParting, Spill spill) {
    if (left.rows() == 0 && !is(Plan.Join.Kind.RIGHT) && !is(Plan.Join.Kind.FULL)) {
      return Multi.createFrom().empty();
    }
    return worthParting
        ? run(left.read(spill.scope()), right.read(spill.scope()), spill.deeper())
        : PiecewiseJoin.join(plan, left, right, footprint, spill);
  }

  private boolean is(Plan.Join.Kind kind) {
    return plan instanceof Plan.Join join && join.kind() == kind;
  }
}
