package dev.tributary.batch;

import dev.tributary.batch.QueryException.Code;
import io.smallrye.mutiny.Multi;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.Executor;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Function;
import java.util.function.LongConsumer;
import java.util.function.Supplier;
import org.apache.arrow.memory.ArrowBuf;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.memory.OutOfMemoryException;
import org.jspecify.annotations.Nullable;

/**
 * One query's memory. Closing it frees every buffer that the query still holds, so a batch that a
 * cancelled stream dropped does not leak.
 *
 * <p>It may be closed from any thread at any time. Code therefore touches buffers only inside a
 * {@link Stage} or {@link #guard}: freeing waits for those to return.
 */
public final class Scope implements AutoCloseable {
  private static final long MIN_BATCH_BYTES = 1 << 12;
  private static final long MAX_BATCH_BYTES = 1 << 21;
  private static final int BATCHES_PER_BUDGET = 128;

  /** An operator is never refused this much, so that small queries never wait for a disk. */
  private static final long SMALL_BYTES = 1 << 20;

  /**
   * The part of the shared memory that a query leaves to others, once it holds more than a little.
   */
  private static final int RESERVED_PART = 32;

  private static final long LITTLE_BYTES = 64 << 10;

  /** The size of the query's spill files, which keep the count. */
  final AtomicLong spilledBytes = new AtomicLong();

  private final String queryId;
  private final Memory process;
  private final BufferAllocator allocator;
  private final long limit;
  private final Executor workers;
  private final Set<Buffer> live = new HashSet<>();
  private final Set<SpillFile> files = new HashSet<>();
  private long allocated;
  private long promised;
  private int guards;
  private volatile boolean closed;

  Scope(String queryId, Memory process, BufferAllocator allocator, long limit, Executor workers) {
    this.queryId = queryId;
    this.process = process;
    this.allocator = allocator;
    this.limit = limit;
    this.workers = workers;
  }

  /** The request's id, for logs and for the sources' own query ids. */
  public String queryId() {
    return queryId;
  }

  /** The pool for heavy work. */
  public Executor workers() {
    return workers;
  }

  /** How many workers one operator may use at once. */
  public int parallelism() {
    return process.parallelism();
  }

  /** The most that an operator puts into one batch, unless one row is larger. */
  public long batchBytes() {
    return Math.clamp(budget() / BATCHES_PER_BUDGET, MIN_BATCH_BYTES, MAX_BATCH_BYTES);
  }

  /** A claim on nothing yet. */
  public Claim claim() {
    return new Claim(this);
  }

  /** The largest {@link Claim} that a new operator would get now. */
  public long room() {
    return room(0);
  }

  /** A new, empty file. {@code written} hears the size of each write. */
  public synchronized SpillFile spillFile(LongConsumer written) {
    SpillFile file = new SpillFile(this, process.disk(), written);
    files.add(file);
    if (closed) {
      file.close();
    }
    return file;
  }

  /** A new, empty arena. */
  public Arena arena() {
    return new Arena(this);
  }

  /**
   * Passes {@code upstream} through a stage, with back-pressure. Each subscription creates its own
   * stage, with an arena for its state that is closed when the stage ends.
   */
  public <I, O> Multi<O> pipe(Multi<I> upstream, Function<Arena, Stage<I, O>> stage) {
    return new StageMulti<>(this, upstream, stage);
  }

  /** Runs {@code work} unless the scope is closed, and says whether it ran. */
  public boolean guard(Runnable work) {
    synchronized (this) {
      if (closed) {
        return false;
      }
      guards++;
    }
    try {
      work.run();
      return true;
    } finally {
      synchronized (this) {
        guards--;
        freeIfEnded();
      }
    }
  }

  /** As {@link #guard}, for work with a result. It throws if the scope is closed. */
  public <T> T guarded(Supplier<T> work) {
    List<T> result = new ArrayList<>(1);
    if (!guard(() -> result.add(work.get()))) {
      throw cancelled();
    }
    return result.getFirst();
  }

  /** Throws once the scope is closed. Long loops that allocate nothing call it now and then. */
  public void check() {
    if (closed) {
      throw cancelled();
    }
  }

  /** The most memory that the query may hold. */
  public long limitBytes() {
    return limit;
  }

  public synchronized long allocatedBytes() {
    return allocated;
  }

  @Override
  public void close() {
    List<SpillFile> open;
    synchronized (this) {
      promise(-promised);
      closed = true;
      freeIfEnded();
      open = List.copyOf(files);
    }
    open.forEach(SpillFile::close);
  }

  synchronized void forget(SpillFile file) {
    files.remove(file);
  }

  synchronized void promise(long bytes) {
    if (!closed) {
      promised += bytes;
      process.promise(bytes);
    }
  }

  /** The room of an operator that has been allocated or promised {@code own} bytes. */
  synchronized long room(long own) {
    long unclaimed = Math.min(limit - allocated - promised, process.unclaimedBytes());
    return Math.max(unclaimed / 2 + own / 2, Math.min(SMALL_BYTES, budget() / 16));
  }

  boolean canSpill() {
    return process.disk().limitBytes() > 0;
  }

  private long budget() {
    return Math.min(limit, process.limitBytes());
  }

  static QueryException cancelled() {
    return new QueryException(Code.CANCELLED, "The query was cancelled");
  }

  synchronized ArrowBuf allocate(Buffer owner, long bytes) {
    check();
    if (allocated + bytes > limit) {
      throw new QueryException(
          Code.OUT_OF_MEMORY, "The query needs more than its " + (limit >> 20) + " MiB of memory");
    }
    if (allocated + bytes > LITTLE_BYTES
        && allocator.getHeadroom() - bytes < allocator.getLimit() / RESERVED_PART) {
      throw exhausted(null);
    }
    ArrowBuf memory;
    try {
      memory = allocator.buffer(bytes);
    } catch (OutOfMemoryException e) {
      throw exhausted(e);
    }
    allocated += memory.capacity();
    live.add(owner);
    return memory;
  }

  private QueryException exhausted(@Nullable Throwable cause) {
    return new QueryException(
        Code.OUT_OF_MEMORY,
        "Running queries have used up the " + (allocator.getLimit() >> 20) + " MiB they share",
        cause);
  }

  synchronized void free(ArrowBuf memory) {
    allocated -= memory.capacity();
    memory.close();
  }

  synchronized void free(Buffer buffer) {
    if (live.remove(buffer)) {
      free(buffer.detach());
    }
  }

  private void freeIfEnded() {
    if (closed && guards == 0) {
      live.forEach(buffer -> free(buffer.detach()));
      live.clear();
    }
  }
}
