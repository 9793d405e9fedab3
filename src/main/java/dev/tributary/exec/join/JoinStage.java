package dev.tributary.exec.join;

import dev.tributary.batch.Arena;
import dev.tributary.batch.Batch;
import dev.tributary.batch.Scope;
import dev.tributary.exec.rows.Job;
import dev.tributary.exec.rows.JobStage;
import dev.tributary.exec.spill.HoldingStage;
import org.jspecify.annotations.Nullable;

/**
 * A stage whose input is the right side's batches, {@link HoldingStage#END_OF_HELD}, and the left
 * side's. Several left batches may be probed at once, so a probe keeps its state to itself.
 */
abstract class JoinStage extends JobStage {
  /** More pairs of rows than this are too many for an event loop. */
  private static final long LIGHT_PAIRS = 1 << 14;

  private final boolean needsMatch;
  private boolean built;
  private boolean hasRightRows;
  private @Nullable Job rest;

  /** {@code needsMatch} says that an empty right side gives an empty result. */
  JoinStage(boolean needsMatch, Scope scope) {
    super(scope);
    this.needsMatch = needsMatch;
  }

  /** Reads a right batch, which is closed afterwards. */
  abstract void build(Batch right, Arena scratch);

  /** The right side has ended. */
  abstract void seal(Arena scratch);

  /** Starts on a left batch, and gives the job of its outputs. */
  abstract Job probe(Batch left, Arena scratch);

  /** The most right rows that one left row is compared with. */
  abstract int mostCandidates();

  /** The outputs that belong to no left batch. They are read after all others. */
  Job rest() {
    return _ -> null;
  }

  @Override
  @SuppressWarnings("ReferenceEquality")
  public final void add(Batch batch, Arena scratch) {
    if (batch == HoldingStage.END_OF_HELD) {
      built = true;
      seal(scratch);
    } else if (built) {
      jobs.add(batch, Job.chain((i, arena) -> i == 0 ? probe(batch, arena) : null));
    } else {
      try (batch) {
        hasRightRows |= batch.rows() > 0;
        build(batch, scratch);
      }
    }
  }

  @Override
  public final void finish(Arena scratch) {
    super.finish(scratch);
    rest = rest();
  }

  @Override
  public final @Nullable Batch next(Arena scratch) {
    Batch output = super.next(scratch);
    return output == null && rest != null ? rest.next(scratch) : output;
  }

  @Override
  public final boolean satisfied() {
    return built && needsMatch && !hasRightRows;
  }

  @Override
  public final boolean isHeavy(Batch batch) {
    return built && (long) batch.rows() * mostCandidates() > LIGHT_PAIRS;
  }
}
