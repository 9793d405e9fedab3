package dev.tributary.exec.join;

import dev.tributary.batch.Arena;
import dev.tributary.batch.Batch;
import dev.tributary.batch.Stage;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A stage whose input is the right side's batches, {@link #END_OF_RIGHT}, and the left side's. */
abstract class JoinStage implements Stage<Batch, Batch> {
  static final Batch END_OF_RIGHT = new Batch(List.of(), 0);

  /** An output that is dropped. A long search gives it to let cancellation and other queries in. */
  static final Batch NOTHING_YET = new Batch(List.of(), 0);

  /** More pairs of rows than this are too many for an event loop. */
  private static final long LIGHT_PAIRS = 1 << 14;

  private final boolean needsMatch;
  private boolean built;
  private boolean hasRightRows;
  private @Nullable Batch left;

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

  /** The next output that belongs to no left batch, if any is due. */
  @Nullable Batch rest(Arena scratch) {
    return null;
  }

  @Override
  @SuppressWarnings("ReferenceEquality")
  public final void add(Batch batch, Arena scratch) {
    if (batch == END_OF_RIGHT) {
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
