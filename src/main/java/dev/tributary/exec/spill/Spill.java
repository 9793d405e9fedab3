package dev.tributary.exec.spill;

import dev.tributary.batch.Batch;
import dev.tributary.batch.Scope;
import dev.tributary.batch.SpillFile;
import dev.tributary.batch.Type;
import dev.tributary.exec.rows.Sequence;
import io.smallrye.mutiny.Multi;
import java.util.List;
import java.util.function.Function;
import java.util.function.LongConsumer;

/**
 * Where one operator spills.
 *
 * @param written hears the size of each write
 * @param depth how many times the rows at hand have been partitioned
 */
public record Spill(Scope scope, LongConsumer written, int depth) {
  public Spill deeper() {
    return new Spill(scope, written, depth + 1);
  }

  /** A stream with a file of its own for each subscription, closed however the stream ends. */
  public Multi<Batch> withFile(Function<SpillFile, Multi<Batch>> stream) {
    return Multi.createFrom()
        .deferred(
            () -> {
              SpillFile file = newFile();
              return stream.apply(file).onTermination().invoke(file::close);
            });
  }

  /** Writes all of {@code rows} to a run, and then gives the stream that is made from it. */
  public Multi<Batch> withRun(
      Multi<Batch> rows, List<Type> types, Function<Run, Multi<Batch>> stream) {
    return withFile(
        file -> {
          Run run = new Run(types);
          return Sequence.of(run.fill(rows, file, scope), () -> stream.apply(run));
        });
  }

  public SpillFile newFile() {
    return scope.spillFile(written);
  }
}
