package dev.tributary.exec.rows;

import dev.tributary.batch.Arena;
import dev.tributary.batch.Batch;
import dev.tributary.batch.Errand;
import dev.tributary.batch.Scope;
import dev.tributary.batch.Stage;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.Iterator;
import java.util.Queue;
import org.jspecify.annotations.Nullable;

/**
 * A stage's jobs, whose outputs come in the order of the jobs. Once many rows have passed, it lets
 * a few jobs queue up, and other workers start on them.
 */
public final class Jobs {
  private static final long SERIAL_ROWS = 1 << 16;
  private static final int MAX_QUEUED = 32;

  /** The share of an operator's room that the queued inputs may take. */
  private static final int ROOM_SHARE = 16;

  /** How far another worker takes a job. The stage does the rest when the job's turn comes. */
  private static final int OUTPUTS_AHEAD = 2;

  private static final int STEPS_AHEAD = 16;

  private final Scope scope;
  private final Deque<Entry> queue = new ArrayDeque<>();
  private long rows;
  private int capacity = 1;
  private boolean flushing;
  private boolean finished;

  private final class Entry {
    final Batch input;
    final Job job;
    final Queue<Batch> outputs = new ArrayDeque<>(OUTPUTS_AHEAD);
    @Nullable Errand errand;
    boolean ended;

    Entry(Batch input, Job job) {
      this.input = input;
      this.job = job;
    }

    @SuppressWarnings("ReferenceEquality")
    void runAhead() {
      for (int i = 0; i < STEPS_AHEAD && !ended && outputs.size() < OUTPUTS_AHEAD; i++) {
        try (Arena scratch = scope.arena()) {
          Batch output = job.next(scratch);
          ended = output == null;
          if (output != null && output != Batch.NOT_YET) {
            outputs.add(output);
          }
        }
      }
    }
  }

  public Jobs(Scope scope) {
    this.scope = scope;
  }

  /** Queues a job. Its input is closed when the job has ended. */
  public void add(Batch input, Job job) {
    Entry entry = new Entry(input, job);
    queue.add(entry);
    rows += input.rows();
    if (isParallel()) {
      long fitting = scope.room() / ROOM_SHARE / Math.max(input.bytes(), scope.batchBytes());
      capacity = Math.clamp(fitting, 1, Math.min(4 * scope.parallelism(), MAX_QUEUED));
    }
    // A job that finds the queue empty has nothing to run beside.
    if (queue.size() > 1) {
      entry.errand = new Errand(scope, entry::runAhead);
      entry.errand.offer();
    }
  }

  /** The next output, or null if there is none or another job should be added first. */
  public @Nullable Batch next(Arena scratch) {
    while (!queue.isEmpty() && (flushing || finished || queue.size() >= capacity)) {
      Entry first = queue.element();
      if (first.errand != null) {
        await(first.errand);
      }
      Batch output = first.outputs.poll();
      if (output == null && !first.ended) {
        output = first.job.next(scratch);
      }
      if (output != null) {
        return output;
      }
      queue.remove().input.close();
      flushing = false;
    }
    return null;
  }

  /** While another worker is on the first job, this one takes later jobs. */
  private void await(Errand first) {
    for (Iterator<Entry> later = queue.iterator(); !first.isDone() && later.hasNext(); ) {
      Errand errand = later.next().errand;
      if (errand != null) {
        errand.run();
      }
    }
    first.join();
  }

  /** As {@link Stage#flush}: the first job is ended before another is awaited. */
  public boolean flush() {
    flushing = !queue.isEmpty();
    return flushing;
  }

  /** From here on no job waits for a later one. */
  public void finish() {
    finished = true;
  }

  /** Whether other workers may be at work, in which case every call belongs on a worker. */
  public boolean isParallel() {
    return rows > SERIAL_ROWS && scope.parallelism() > 1;
  }

  /** Drops the jobs, and waits for those that are running, since they read the stage's state. */
  public void close() {
    for (Entry entry : queue.reversed()) {
      if (entry.errand != null) {
        entry.errand.settle();
      }
      entry.outputs.forEach(Batch::close);
      entry.input.close();
    }
    queue.clear();
  }
}
