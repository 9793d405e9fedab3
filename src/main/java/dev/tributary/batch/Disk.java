package dev.tributary.batch;

import dev.tributary.batch.QueryException.Code;
import java.nio.file.Path;
import java.util.concurrent.atomic.AtomicLong;

/** The directory to which queries spill, and the limit that their files share. */
public final class Disk {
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

  void reserve(long bytes) {
    if (used.getAndUpdate(now -> bytes > limit - now ? now : now + bytes) > limit - bytes) {
      throw new QueryException(
          Code.OUT_OF_DISK,
          "The query does not fit its memory, and running queries have used up the %d MiB of disk they share"
              .formatted(limit >> 20));
    }
    written.addAndGet(bytes);
  }

  void release(long bytes) {
    used.addAndGet(-bytes);
  }
}
