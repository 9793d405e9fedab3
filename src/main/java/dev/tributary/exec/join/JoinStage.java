package dev.tributary.exec.join;

import dev.tributary.batch.Arena;
import dev.tributary.batch.Batch;
import dev.tributary.batch.Stage;
import dev.tributary.exec.spill.HoldingStage;
import org.jspecify.annotations.Nullable;

/**
 * A stage whose input is the right side's batches, {@link HoldingStage#END_OF_HELD}, and the left
 * side's.
 */
abstract class JoinStage implements Stage<Batch, Batch> {
  /** More pairs of rows than this are too many for an event loop. */
  private static final long LIGHT_PAIRS = 1 << 14;

  private final boolean needsMatch;
  private boolean built;
  private boolean hasRightRows;
  private @Nullable Batch left;
  private @Nullable JoinedRows due;

  /** {@code needsMatch} says that an empty right side gives an empty result. */
  JoinStage(boolean needsMatch) {
    this.needsMatch = needsMatch;
  }

  /** Reads a right batch, which is closed afterwards. */
  abstract void build(Batch right, Arena scratch);

  /** The right side has ended. */
  abstract void seal(Arena scratch);

  /** Starts on a left batch. */
  abstract void probe(Batch left, Arena scratch);

  /** The next output for the left batch, or null when there is no more. */
  abstract @Nullable Batch output(Batch left, Arena scratch);

  /** The most right rows that one left row is compared with. */
  abstract int mostCandidates();

  /** Makes some pairs the next outputs, and gives the first. */
  final Batch give(JoinedRows pairs, Arena scratch) {
    due = pairs;
    return pairs.hasNext() ? pairs.next(scratch) : Batch.NOT_YET;
  }

  /** The next output that belongs to no left batch, if any is due. */
  @Nullable Batch rest(Arena scratch) {
    return null;
  }

  @Override
  @SuppressWarnings("ReferenceEquality")
  public final void add(Batch batch, Arena scratch) {
    if (batch == HoldingStage.END_OF_HELD) {
      built = true;
      seal(scratch);
    } else if (built) {
      left = batch;
      probe(batch, scratch);
    } else {
      try (batch) {
        hasRightRows |= batch.rows() > 0;
        build(batch, scratch);
      }
    }
  }

  @Override
  public final @Nullable Batch next(Arena scratch) {
    if (due != null && due.hasNext()) {
      return due.next(scratch);
    }
    if (left == null) {
      return rest(scratch);
    }
    Batch output = output(left, scratch);
    if (output == null) {
      close();
    }
    return output;
  }

  @Override
  public final boolean satisfied() {
    return built && needsMatch && !hasRightRows;
  }

  @Override
  public final boolean isHeavy(Batch batch) {
    return built && (long) batch.rows() * mostCandidates() > LIGHT_PAIRS;
  }

  @Override
  public final void close() {
    if (left != null) {
      left.close();
      left = null;
    }
  }
}
