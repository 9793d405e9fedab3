package dev.tributary.job;

import com.fasterxml.jackson.databind.JsonNode;
import dev.tributary.batch.QueryException;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.Locale;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * What is known of a run at one moment.
 *
 * @param caller who asked for it, if they have a name
 * @param parameters a JSON object, which nobody changes
 * @param progress null before the run starts, and if its process died
 * @param cause the kind of the error, if it is a query's and so may quote rows or a source
 */
public record RunRecord(
    String id,
    String job,
    @Nullable String caller,
    JsonNode parameters,
    @Nullable TimeSpan backfill,
    Instant createdAt,
    Status status,
    @Nullable Instant startedAt,
    @Nullable Instant finishedAt,
    @Nullable Progress progress,
    @Nullable String snapshotId,
    @Nullable String error,
    QueryException.@Nullable Code cause) {
  /** A run goes from the first two to one of the others, and stays there. */
  public enum Status {
    PENDING,
    RUNNING,
    SUCCEEDED,
    FAILED,
    CANCELLED;

    public boolean isFinal() {
      return this != PENDING && this != RUNNING;
    }

    public String label() {
      return name().toLowerCase(Locale.ROOT);
    }
  }

  /** What has been written, and the share of the time range if the destination knows it. */
  public record Progress(long rows, long bytes, @Nullable Double share) {}

  static RunRecord pending(String job, @Nullable String caller, RunRequest request) {
    return new RunRecord(
        UUID.randomUUID().toString().replace("-", ""),
        job,
        caller,
        RunJson.tree(request.parameters()),
        request.backfill(),
        now(),
        Status.PENDING,
        null,
        null,
        null,
        null,
        null,
        null);
  }

  RunRecord started() {
    return new RunRecord(
        id,
        job,
        caller,
        parameters,
        backfill,
        createdAt,
        Status.RUNNING,
        now(),
        null,
        null,
        null,
        null,
        null);
  }

  RunRecord with(Progress latest) {
    return new RunRecord(
        id,
        job,
        caller,
        parameters,
        backfill,
        createdAt,
        status,
        startedAt,
        finishedAt,
        latest,
        snapshotId,
        error,
        cause);
  }

  RunRecord ended(Status outcome, @Nullable String snapshot, @Nullable String reason) {
    return ended(outcome, snapshot, reason, null);
  }

  RunRecord ended(
      Status outcome,
      @Nullable String snapshot,
      @Nullable String reason,
      QueryException.@Nullable Code code) {
    return new RunRecord(
        id,
        job,
        caller,
        parameters,
        backfill,
        createdAt,
        outcome,
        startedAt,
        now(),
        progress,
        snapshot,
        reason,
        code);
  }

  RunRecord died(String more) {
    return ended(Status.FAILED, null, "The process died before the run ended" + more);
  }

  private static Instant now() {
    return Instant.now().truncatedTo(ChronoUnit.MILLIS);
  }
}
