package dev.tributary.job.table;

import dev.tributary.batch.Batch;
import dev.tributary.job.Destination;
import dev.tributary.job.JobException;
import dev.tributary.job.JobQuery;
import dev.tributary.job.Rows;
import dev.tributary.job.Run;
import dev.tributary.job.RunRequest;
import dev.tributary.pipeline.HeldOutput;
import dev.tributary.pipeline.Registry;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** Upserts a run's rows. What a run has written stays, however it ends. */
record TableDestination(Registry registry, String source) implements Destination {
  @Override
  public Map<String, Object> describe() {
    return new TreeMap<>(Map.of("table", source, "mode", "upsert"));
  }

  @Override
  public void check(JobQuery query, RunRequest request) {
    if (request.backfill() != null) {
      throw new JobException(
          JobException.Kind.INVALID_REQUEST,
          "A job that writes to a table has no backfill; give its query parameters for the range");
    }
    try (HeldOutput output = hold(true)) {
      var _ = Assignment.of(query.fields(), output.table());
    }
  }

  /** The schema is the one that the check has read. A write to a table that differs fails. */
  @Override
  public @Nullable String write(Run run) {
    JobQuery query = run.plan();
    CompletableFuture<Void> stopped = new CompletableFuture<>();
    run.onStop(() -> stopped.complete(null));
    try (HeldOutput output = hold(false)) {
      Assignment assignment = Assignment.of(query.fields(), output.table());
      try (Upsert upsert = new Upsert(run, stopped, output.table().output());
          Rows result = query.read()) {
        for (Batch batch; (batch = result.next()) != null; batch.close()) {
          upsert.add(batch, assignment);
        }
        upsert.finish();
      }
    }
    return null;
  }

  private HeldOutput hold(boolean afresh) {
    try {
      if (afresh) {
        HeldOutput.refresh(registry, source).await().indefinitely();
      }
      return HeldOutput.of(registry, source);
    } catch (HeldOutput.Refusal refusal) {
      throw new JobException(JobException.Kind.DESTINATION_FAILED, refusal.getMessage());
    }
  }
}
