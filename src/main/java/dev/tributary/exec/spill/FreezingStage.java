package dev.tributary.exec.spill;

import dev.tributary.algebra.Expr;
import dev.tributary.batch.Arena;
import dev.tributary.batch.Batch;
import dev.tributary.batch.Claim;
import dev.tributary.batch.Positions;
import dev.tributary.batch.Stage;
import dev.tributary.batch.Type;
import dev.tributary.exec.rows.Sequence;
import io.smallrye.mutiny.Multi;
import java.util.List;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Guards a stage that keeps a little for each key. Once it may grow no more, the rows of the keys
 * that it knows still reach it, and all others are partitioned, for later stages of the same kind.
 */
public final class FreezingStage implements Stage<Batch, Batch> {
  /** A stage whose state is a table of keys. */
  public interface Keyed extends Stage<Batch, Batch> {
    /** The size of its state. */
    long bytes();

    /** Makes its state smaller if it can, and says whether it did. */
    default boolean compact(Arena scratch) {
      return false;
    }

    /** For each row, a number below 0 if its key is new. */
    int[] find(Batch batch, Arena scratch);
  }

  private final Keyed inner;
  private final Partitioner.Writer later;
  private final Claim claim;
  private @Nullable Batch waiting;
  private boolean started;
  private boolean frozen;

  private FreezingStage(Keyed inner, Partitioner later, Arena state) {
    this.inner = inner;
    this.later = later.writer(state);
    this.claim = state.scope().claim();
  }

  /** Runs a stage, and again on each partition of the rows that it had no room for. */
  public static Multi<Batch> byKey(
      Multi<Batch> input,
      List<Type> types,
      List<Expr> keys,
      Function<Arena, Keyed> stage,
      Spill spill) {
    return spill.withFile(
        file -> {
          Partitioner later = new Partitioner(types, keys, List.of(), spill, file);
          return Sequence.of(
              spill
                  .scope()
                  .pipe(input, state -> new FreezingStage(stage.apply(state), later, state)),
              () -> later.each((part, deeper) -> byKey(part, types, keys, stage, deeper)));
        });
  }

  @Override
  public void add(Batch batch, Arena scratch) {
    // Each stage takes its first rows in any case, so that the partitions shrink.
    frozen = frozen || (started && !mayGrow() && !(inner.compact(scratch) && mayGrow()));
    started |= batch.rows() > 0;
    if (frozen) {
      waiting = batch;
    } else {
      inner.add(batch, scratch);
    }
  }

  /** Every buffer may double, and one of them exists twice while it does. */
  private boolean mayGrow() {
    long held = inner.bytes();
    return claim.grow(held, held * 5 / 2);
  }

  @Override
  public boolean flush() {
    return inner.flush();
  }

  @Override
  public void finish(Arena scratch) {
    later.flush();
    inner.finish(scratch);
    claim.close();
  }

  @Override
  public @Nullable Batch next(Arena scratch) {
    if (waiting != null) {
      try (Batch batch = waiting) {
        waiting = null;
        divide(batch, scratch);
      }
    }
    return inner.next(scratch);
  }

  private void divide(Batch batch, Arena scratch) {
    int[] ids = inner.find(batch, scratch);
    int[] known = IntStream.range(0, ids.length).filter(row -> ids[row] >= 0).toArray();
    later.add(batch, Positions.negative(ids));
    if (known.length > 0) {
      inner.add(batch.take(known, known.length, scratch), scratch);
    }
  }

  @Override
  public boolean needsWorker() {
    return frozen || inner.needsWorker();
  }

  @Override
  public void close() {
    claim.close();
    if (waiting != null) {
      waiting.close();
    }
    inner.close();
  }
}
