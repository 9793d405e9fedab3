package dev.tributary.api;

import jakarta.inject.Singleton;

/**
 * Bounds the heap that requests hold for their bodies, from the first byte until they are answered.
 * The limits on queries alone would let a thousand large bodies wait.
 */
@Singleton
final class RequestMemory {
  /** A request's first bytes are not counted, so that large requests never crowd out small ones. */
  private static final long FREE_BYTES = 32 << 10;

  private final long limit;
  private long used;

  RequestMemory() {
    this(Runtime.getRuntime().maxMemory() / 4);
  }

  RequestMemory(long limit) {
    this.limit = limit;
  }

  synchronized long usedBytes() {
    return used;
  }

  Hold open() {
    return new Hold();
  }

  /** One request's part. */
  final class Hold implements AutoCloseable {
    private long bytes = -FREE_BYTES;
    private boolean closed;

    /** Throws if there is no room. A request that is alone always has room. */
    void grow(long more) {
      synchronized (RequestMemory.this) {
        long before = counted();
        bytes += closed ? 0 : more;
        used += counted() - before;
        if (counted() > before && used > Math.max(limit, counted())) {
          // At once, so that of several requests that grow together, the last one fits.
          close();
          throw new ApiError(429, ApiError.OVERLOADED, "Too many large requests are under way");
        }
      }
    }

    @Override
    public void close() {
      synchronized (RequestMemory.this) {
        used -= counted();
        bytes = 0;
        closed = true;
      }
    }

    private long counted() {
      return Math.max(bytes, 0);
    }
  }
}
