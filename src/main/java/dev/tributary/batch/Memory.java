package dev.tributary.batch;

import java.nio.file.Path;
import java.util.concurrent.Executor;
import java.util.concurrent.atomic.AtomicLong;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.memory.RootAllocator;

/** The process's Arrow memory, from which each query opens a {@link Scope}. */
public final class Memory implements AutoCloseable {
  private final BufferAllocator allocator;
  private final long queryLimit;
  private final Executor workers;
  private final int parallelism;
  private final Disk disk;
  private final AtomicLong promised = new AtomicLong();

  /** Memory whose queries never spill, and whose operators use one worker each. */
  public Memory(long processLimit, long queryLimit, Executor workers) {
    this(processLimit, queryLimit, workers, 1, new Disk(Path.of(""), 0));
  }

  /**
   * Limits are in bytes. {@code workers} runs whatever is too heavy for an event loop, and one
   * operator uses at most {@code parallelism} of them at once.
   */
  public Memory(long processLimit, long queryLimit, Executor workers, int parallelism, Disk disk) {
    // Arrow's default policy rounds up to a power of two, which would waste up to half the budget.
    this(
        new RootAllocator(
            RootAllocator.configBuilder()
                .maxAllocation(processLimit)
                .roundingPolicy(size -> size)
                .build()),
        queryLimit,
        workers,
        parallelism,
        disk);
  }

  private Memory(
      BufferAllocator allocator, long queryLimit, Executor workers, int parallelism, Disk disk) {
    this.allocator = allocator;
    this.queryLimit = queryLimit;
    this.workers = workers;
    this.parallelism = parallelism;
    this.disk = disk;
  }

  /** A part of this memory, whose queries together hold at most {@code limit} and use that pool. */
  public Memory share(long limit, Executor pool) {
    BufferAllocator part = allocator.newChildAllocator("share", 0, limit);
    return new Memory(part, limit, pool, parallelism, disk);
  }

  /** Opens the scope of one query, which the caller closes however the query ends. */
  public Scope open(String queryId) {
    return open(queryId, workers);
  }

  /** The same, for a query that reaches the workers through an executor of its own. */
  public Scope open(String queryId, Executor pool) {
    return new Scope(queryId, this, allocator, queryLimit, pool);
  }

  public long allocatedBytes() {
    return allocator.getAllocatedMemory();
  }

  public long limitBytes() {
    return allocator.getLimit();
  }

  public Disk disk() {
    return disk;
  }

  int parallelism() {
    return parallelism;
  }

  void promise(long bytes) {
    promised.addAndGet(bytes);
  }

  /** What is neither allocated nor promised. */
  long unclaimedBytes() {
    return allocator.getHeadroom() - promised.get();
  }

  @Override
  public void close() {
    allocator.close();
  }
}
