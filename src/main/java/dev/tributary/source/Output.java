package dev.tributary.source;

import java.util.List;
import java.util.SortedMap;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/**
 * Upserts rows into one table, in batches that all its callers share. Rows with the same key are
 * applied in the order in which they were given. No method blocks.
 *
 * <p>A write's future never fails. It completes when each row is written or has failed, with the
 * failures by position. Cancelling it drops the rows that have not been sent. The caller keeps the
 * source open until then.
 */
public interface Output {
  /** What {@link OutputTable#row} makes. A row that is known to be bad is its {@link Failure}. */
  interface Row {}

  /** Why a row is not known to be written. The reason names no secret. */
  record Failure(Blame blame, String reason) implements Row {}

  /** What must change before a row can be written. */
  enum Blame {
    /** The row is not written, and as it is never will be. */
    ROW,
    /** The source refuses these credentials, or has no such table. */
    SETUP,
    /** The retries ran out. The row may have been written, and can be sent again. */
    TIME
  }

  /**
   * Totals since the source was opened.
   *
   * @param queued the rows that are now neither written nor failed
   * @param turnedAway the rows that found the queue full
   * @param retried how often a row was sent again
   */
  record Counts(
      long queued, long written, long failed, long turnedAway, long retried, long batches) {}

  /** Queues all the rows or, if they do not fit now, none, and gives null. */
  @Nullable CompletableFuture<SortedMap<Integer, Failure>> offer(List<Row> rows);

  /** Queues the rows of a caller that keeps to the {@link #window}. They wait for no others. */
  CompletableFuture<SortedMap<Integer, Failure>> put(List<Row> rows);

  /** The most rows that an offer can have. */
  int capacity();

  /** How many rows can be on their way at once. */
  int window();

  /** From now on, no row waits for a batch to fill. */
  void hurry();

  Counts counts();
}
