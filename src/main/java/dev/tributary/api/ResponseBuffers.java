package dev.tributary.api;

import io.netty.buffer.ByteBufAllocator;
import io.netty.buffer.PooledByteBufAllocator;
import jakarta.inject.Singleton;

/** The pool for response bodies. Quarkus's own pools nothing above 64 KiB. */
@Singleton
final class ResponseBuffers {
  private static final int PAGE_BYTES = 8192;

  /** Blocks of 4 MiB. */
  private static final int ORDER = 9;

  // One arena and no thread caches: a buffer is freed on another thread than it was filled on.
  private final PooledByteBufAllocator pool =
      new PooledByteBufAllocator(true, 0, 1, PAGE_BYTES, ORDER, 0, 0, false);

  ByteBufAllocator allocator() {
    return pool;
  }

  long usedBytes() {
    return pool.pinnedDirectMemory();
  }
}
