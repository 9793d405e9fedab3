package dev.tributary.source.cassandra;

import dev.tributary.source.Output;
import java.util.List;
import java.util.LongSummaryStatistics;

/** A writer's counts, and the limits on what it holds. Safe on any thread. */
final class Tally {
  private final int maxRows;
  private final long maxBytes;
  private long queued;
  private long queuedBytes;
  private long written;
  private long failed;
  private long turnedAway;
  private long retried;
  private long batches;

  Tally(int maxRows, long maxBytes) {
    this.maxRows = maxRows;
    this.maxBytes = maxBytes;
  }

  /** Counts the rows in, if they fit or {@code regardless}. An empty queue takes any bytes. */
  boolean admit(List<Output.Row> rows, boolean regardless) {
    LongSummaryStatistics good =
        rows.stream()
            .filter(Insert.class::isInstance)
            .mapToLong(row -> ((Insert) row).bytes())
            .summaryStatistics();
    synchronized (this) {
      boolean full =
          queued + good.getCount() > maxRows
              || (queued > 0 && queuedBytes + good.getSum() > maxBytes);
      if (full && !regardless) {
        turnedAway += rows.size();
        return false;
      }
      queued += good.getCount();
      queuedBytes += good.getSum();
      failed += rows.size() - good.getCount();
      return true;
    }
  }

  synchronized void sent(long rowsSentBefore) {
    batches++;
    retried += rowsSentBefore;
  }

  /** Gives how many rows are left. */
  synchronized long ended(Insert row, boolean isWritten) {
    queued--;
    queuedBytes -= row.bytes();
    if (isWritten) {
      written++;
    } else {
      failed++;
    }
    return queued;
  }

  synchronized Output.Counts counts() {
    return new Output.Counts(queued, written, failed, turnedAway, retried, batches);
  }
}
