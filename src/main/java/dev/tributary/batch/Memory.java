package dev.tributary.batch;

import java.util.concurrent.Executor;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.memory.RootAllocator;

/** The process's Arrow memory, from which each query opens a {@link Scope}. */
public final class Memory implements AutoCloseable {
  private final BufferAllocator allocator;
  private final long queryLimit;
  private final Executor workers;

  /** Limits are in bytes. {@code workers} runs whatever is too heavy for an event loop. */
  public Memory(long processLimit, long queryLimit, Executor workers) {
    // Arrow's default policy rounds up to a power of two, which would waste up to half the budget.
    this.allocator =
        new RootAllocator(
            RootAllocator.configBuilder()
                .maxAllocation(processLimit)
                .roundingPolicy(size -> size)
                .build());
    this.queryLimit = queryLimit;
    this.workers = workers;
  }

  /** Opens the scope of one query, which the caller closes however the query ends. */
  public Scope open(String queryId) {
    return new Scope(queryId, allocator, queryLimit, workers);
  }

  public long allocatedBytes() {
    return allocator.getAllocatedMemory();
  }

  public long limitBytes() {
    return allocator.getLimit();
  }

  @Override
  public void close() {
    allocator.close();
  }
}
