package dev.tributary.exec.rows;

import dev.tributary.batch.Arena;
import dev.tributary.batch.Batch;
import dev.tributary.batch.Scope;
import dev.tributary.batch.Stage;
import org.jspecify.annotations.Nullable;

/** A stage whose work is in {@link Jobs}, and so is spread over the workers when there is much. */
public abstract class JobStage implements Stage<Batch, Batch> {
  protected final Jobs jobs;

  protected JobStage(Scope scope) {
    jobs = new Jobs(scope);
  }

  @Override
  public void finish(Arena scratch) {
    jobs.finish();
  }

  @Override
  public @Nullable Batch next(Arena scratch) {
    return jobs.next(scratch);
  }

  @Override
  public final boolean flush() {
    return jobs.flush();
  }

  @Override
  public final boolean needsWorker() {
    return jobs.isParallel();
  }

  @Override
  public final void close() {
    jobs.close();
  }
}
