package dev.tributary.exec.sort;

import dev.tributary.algebra.Plan;
import dev.tributary.algebra.SortKey;
import dev.tributary.batch.Batch;
import dev.tributary.batch.Scope;
import dev.tributary.batch.SpillFile;
import dev.tributary.batch.Type;
import dev.tributary.exec.rows.Maps;
import dev.tributary.exec.rows.Sequence;
import dev.tributary.exec.spill.Run;
import dev.tributary.exec.spill.Spill;
import dev.tributary.source.Cutoff;
import io.smallrye.mutiny.Multi;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import java.util.stream.Gatherers;
import org.jspecify.annotations.Nullable;

/** The sort operator, which is stable in memory and on disk. */
public final class Sorts {
  private static final int MAX_RUNS_AT_ONCE = 128;

  /** A run's batch at hand, its rows in a round, and what sorting them takes. */
  private static final int BATCHES_PER_RUN = 4;

  private Sorts() {}

  /**
   * The rows in order, of which only the first {@code wanted} may be read.
   *
   * @param cutoff told which rows are no longer of use
   */
  public static Multi<Batch> sort(
      Plan.Sort plan, long wanted, @Nullable Cutoff cutoff, Multi<Batch> input, Spill spill) {
    return spill.withFile(
        file -> {
          List<Run> runs = new ArrayList<>();
          return Sequence.of(
              spill
                  .scope()
                  .pipe(input, state -> new RunWriter(plan, wanted, cutoff, runs, file, state)),
              () -> runs.isEmpty() ? Multi.createFrom().empty() : merge(plan, runs, file, spill));
        });
  }

  /** Sorts rows into a run, and then gives the stream that is made from it. */
  public static Multi<Batch> withSorted(
      Multi<Batch> rows,
      List<Type> types,
      List<SortKey> keys,
      Spill spill,
      Function<Run, Multi<Batch>> stream) {
    Plan.Sort plan = new Plan.Sort(Maps.shape(types), keys);
    return spill.withRun(sort(plan, Long.MAX_VALUE, null, rows, spill), types, stream);
  }

  /** Where there are too many runs to hold a batch of each, neighbours are merged first. */
  private static Multi<Batch> merge(Plan.Sort plan, List<Run> runs, SpillFile file, Spill spill) {
    Scope scope = spill.scope();
    long batch = scope.batchBytes();
    int atOnce = Math.clamp(scope.room() / (BATCHES_PER_RUN * batch), 2, MAX_RUNS_AT_ONCE);
    if (runs.size() <= atOnce) {
      return mergeAll(plan, runs, scope);
    }
    return spill.withFile(
        next -> {
          List<Run> longer = new ArrayList<>();
          Multi<Batch> pass =
              Sequence.each(
                  runs.stream().gather(Gatherers.windowFixed(atOnce)).toList(),
                  some -> {
                    longer.add(new Run(plan.types()));
                    return longer.getLast().fill(mergeAll(plan, some, scope), next, scope);
                  });
          return Sequence.of(
              pass,
              () -> {
                file.close();
                return merge(plan, longer, next, spill);
              });
        });
  }

  private static Multi<Batch> mergeAll(Plan.Sort plan, List<Run> runs, Scope scope) {
    return scope.pipe(Multi.createFrom().<Batch>empty(), state -> new RunMerger(plan, runs, state));
  }
}
