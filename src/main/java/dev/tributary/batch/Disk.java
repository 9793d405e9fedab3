package dev.tributary.batch;

import dev.tributary.batch.QueryException.Code;
import java.nio.file.Path;
import java.util.concurrent.atomic.AtomicLong;

/** The directory to which queries spill, and the limit that their files share. */
public final class Disk {
  private static final int HELD_PER_FREE_BYTE = 8;

  private final Path directory;
  private final long limit;
  private final AtomicLong used = new AtomicLong();
  private final AtomicLong written = new AtomicLong();

  /** The limit is in bytes. With 0, nothing spills, and a query that outgrows its memory fails. */
  public Disk(Path directory, long limit) {
    this.directory = directory;
    this.limit = limit;
  }

  /** The size of the files that are open now. */
  public long usedBytes() {
    return used.get();
  }

  /** All that was ever written. */
  public long writtenBytes() {
    return written.get();
  }

  public long limitBytes() {
    return limit;
  }

  Path directory() {
    return directory;
  }

  /**
   * Takes space for a query whose files have {@code held} bytes. The more it has, the more it must
   * leave free, so a runaway query meets the limit before the smaller ones beside it do.
   */
  void reserve(long bytes, long held) {
    long ceiling = limit - held / HELD_PER_FREE_BYTE - bytes;
    if (used.getAndUpdate(now -> now > ceiling ? now : now + bytes) > ceiling) {
      throw new QueryException(
          Code.OUT_OF_DISK,
          "The query has to spill, and running queries have used up the %d MiB of disk they share"
              .formatted(limit >> 20));
    }
    written.addAndGet(bytes);
  }

  void release(long bytes) {
    used.addAndGet(-bytes);
  }
}
