package dev.tributary.job.table;

import dev.tributary.batch.Batch;
import dev.tributary.batch.QueryException;
import dev.tributary.batch.QueryException.Code;
import dev.tributary.job.Run;
import dev.tributary.source.Output;
import dev.tributary.source.Output.Blame;
import dev.tributary.source.Output.Failure;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.SortedMap;
import java.util.StringJoiner;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;

/**
 * One run's rows on their way to an output, a few windows at a time. A bad row fails the run only
 * at its end, so that the others are written.
 */
final class Upsert implements AutoCloseable {
  private static final int PARTS_AHEAD = 3;
  private static final int REASONS_SHOWN = 5;

  /** {@code first} counts the result's rows from 1. */
  private record Part(
      long first, int rows, long bytes, CompletableFuture<SortedMap<Integer, Failure>> outcome) {}

  private final Run run;
  private final CompletableFuture<Void> stopped;
  private final Output output;
  private final Deque<Part> parts = new ArrayDeque<>();
  private final Map<String, Long> firstRowOfReason = new LinkedHashMap<>();
  private long rows;
  private long refused;

  Upsert(Run run, CompletableFuture<Void> stopped, Output output) {
    this.run = run;
    this.stopped = stopped;
    this.output = output;
  }

  void add(Batch batch, Assignment assignment) {
    for (int start = 0; start < batch.rows(); start += output.window()) {
      int from = start;
      int to = Math.min(batch.rows(), from + output.window());
      List<Output.Row> part =
          IntStream.range(from, to).mapToObj(i -> assignment.row(batch, i)).toList();
      long bytes = batch.columns().stream().mapToLong(column -> column.bytes(from, to)).sum();
      run.check();
      parts.add(new Part(rows + 1, part.size(), bytes, output.put(part)));
      rows += part.size();
      if (parts.size() >= PARTS_AHEAD) {
        awaitOldest();
      }
    }
  }

  /** Returns if every row is written. */
  void finish() {
    while (!parts.isEmpty()) {
      awaitOldest();
    }
    if (refused > 0) {
      StringJoiner reasons = new StringJoiner("; ");
      firstRowOfReason.forEach((reason, row) -> reasons.add("row " + row + ": " + reason));
      throw new QueryException(
          Code.INVALID_VALUE,
          "%d of %d rows were refused, and the others written. %s"
              .formatted(refused, rows, reasons));
    }
  }

  private void awaitOldest() {
    Part part = parts.element();
    CompletableFuture.anyOf(part.outcome, stopped).join();
    run.check();
    parts.remove();
    SortedMap<Integer, Failure> failures = part.outcome.join();
    int written = part.rows - failures.size();
    run.wrote(written, part.bytes * written / part.rows);
    failures.forEach(
        (position, failure) -> {
          if (failure.blame() != Blame.ROW) {
            throw new QueryException(
                failure.blame() == Blame.TIME ? Code.SOURCE_UNAVAILABLE : Code.SOURCE_FAILED,
                "The writing stopped at row %d: %s"
                    .formatted(part.first + position, failure.reason()));
          }
          refused++;
          if (firstRowOfReason.size() < REASONS_SHOWN) {
            firstRowOfReason.putIfAbsent(failure.reason(), part.first + position);
          }
        });
  }

  /** Drops the rows that have not been sent. */
  @Override
  public void close() {
    parts.forEach(part -> part.outcome.cancel(false));
  }
}
