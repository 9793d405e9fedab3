package dev.tributary.exec.spill;

import dev.tributary.algebra.Expr;
import dev.tributary.batch.Arena;
import dev.tributary.batch.Batch;
import dev.tributary.batch.Claim;
import dev.tributary.batch.Stage;
import dev.tributary.batch.Type;
import dev.tributary.batch.Widths;
import dev.tributary.exec.rows.Sequence;
import io.smallrye.mutiny.Multi;
import java.util.ArrayDeque;
import java.util.Iterator;
import java.util.List;
import java.util.Queue;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Guards a stage that holds its input. The batches wait here until it is known that all of them
 * fit, and then the stage gets them. If they do not fit, they are partitioned, and it gets nothing.
 *
 * <p>What follows {@link #END_OF_HELD}, a join's other side, goes the same way as the held rows.
 */
public final class HoldingStage implements Stage<Batch, Batch> {
  public static final Batch END_OF_HELD = new Batch(List.of(), 0);

  /** What a waiting column takes on the heap, which counts when batches are tiny. */
  private static final int COLUMN_OVERHEAD = 256;

  /** By now, rows that differ and are still together have hashes that collide under any seed. */
  private static final int MAX_DEPTH = 12;

  private final Stage<Batch, Batch> inner;
  private final Footprint footprint;
  private final Iterator<Partitioner> sides;
  private final Arena state;
  private final Claim claim;
  private final Queue<Batch> waiting = new ArrayDeque<>();
  private Partitioner.Writer side;
  private long held;
  private long peak;
  private boolean overflowed;
  private boolean allFit;
  private boolean finishing;

  /** {@code sides} take the held rows and, if there are any, those that follow them. */
  public HoldingStage(
      Stage<Batch, Batch> inner, Footprint footprint, List<Partitioner> sides, Arena state) {
    this.inner = inner;
    this.footprint = footprint;
    this.sides = sides.iterator();
    this.side = this.sides.next().writer(state);
    this.state = state;
    this.claim = state.scope().claim();
  }

  /**
   * Runs a stage that never relates rows with different keys, by partitions if it must.
   *
   * @param oneKey takes over where the rows of a single key do not fit
   */
  public static Multi<Batch> byKey(
      Multi<Batch> input,
      List<Type> types,
      List<Expr> keys,
      Footprint footprint,
      Function<Arena, Stage<Batch, Batch>> stage,
      Function<Run, Multi<Batch>> oneKey,
      Spill spill) {
    if (spill.depth() > MAX_DEPTH) {
      return spill.scope().pipe(input, stage);
    }
    return spill.withFile(
        file -> {
          Partitioner parts = new Partitioner(types, keys, List.of(), spill, file);
          Function<Arena, Stage<Batch, Batch>> guarded =
              state -> new HoldingStage(stage.apply(state), footprint, List.of(parts), state);
          return Sequence.of(
              spill.scope().pipe(input, guarded),
              () ->
                  parts.hasOneKey()
                      ? oneKey.apply(parts.all())
                      : parts.each(
                          (part, deeper) ->
                              byKey(part, types, keys, footprint, stage, oneKey, deeper)));
        });
  }

  @Override
  @SuppressWarnings("ReferenceEquality")
  public void add(Batch batch, Arena scratch) {
    if (batch == END_OF_HELD && overflowed) {
      side.flush();
      side = sides.next().writer(state);
      return;
    }
    if (batch.rows() == 0 && batch != END_OF_HELD) {
      batch.close();
      return;
    }
    waiting.add(batch);
    allFit |= batch == END_OF_HELD;
    if (!allFit && !overflowed) {
      long retained = batch.retainedBytes();
      long copied = Widths.bytes(batch.columns(), 0, batch.rows());
      held += retained;
      peak += footprint.peak(copied, batch.rows()) + retained - copied;
      peak += COLUMN_OVERHEAD * (1L + batch.columns().size());
      // Partitioning one batch could go on for ever.
      overflowed = !claim.grow(held, peak) && waiting.size() > 1;
    }
  }

  @Override
  public void finish(Arena scratch) {
    side.flush();
    finishing = !overflowed;
    allFit = !overflowed;
  }

  @Override
  public @Nullable Batch next(Arena scratch) {
    if (overflowed) {
      return partition();
    }
    if (!allFit) {
      return null;
    }
    Batch output = inner.next(scratch);
    if (output != null) {
      claim.close();
      return output;
    }
    if (!waiting.isEmpty()) {
      inner.add(waiting.remove(), scratch);
    } else if (finishing) {
      finishing = false;
      inner.finish(scratch);
    } else {
      claim.close();
      return null;
    }
    return Batch.NOT_YET;
  }

  private @Nullable Batch partition() {
    if (waiting.isEmpty()) {
      return null;
    }
    try (Batch batch = waiting.remove()) {
      side.add(batch, IntStream.range(0, batch.rows()).toArray());
    }
    return Batch.NOT_YET;
  }

  @Override
  public boolean flush() {
    return inner.flush();
  }

  @Override
  public boolean satisfied() {
    return inner.satisfied();
  }

  @Override
  public boolean needsWorker() {
    return overflowed
        || inner.needsWorker()
        || (allFit && !waiting.isEmpty() && inner.isHeavy(waiting.element()));
  }

  @Override
  public void close() {
    claim.close();
    waiting.forEach(Batch::close);
    inner.close();
  }
}
