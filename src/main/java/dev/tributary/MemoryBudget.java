package dev.tributary;

/**
 * How the process's memory is shared out, in bytes.
 *
 * @param network Netty's direct buffers, which the runtime caps at the size of the heap
 * @param arrow what is left for batches, after the heap, the network and the runtime itself
 */
record MemoryBudget(long limit, long heap, long network, long arrow) {
  private static final long MIB = 1 << 20;
  private static final long MIN_ARROW = 32 * MIB;
  private static final int MAX_RUNNING = 256;

  /** The held-back megabyte of a response, and what its sources have in flight. */
  private static final long NETWORK_PER_QUERY = 2 * MIB;

  /** Code, class metadata and thread stacks. */
  private static final long JVM_OVERHEAD = 160 * MIB;

  private static final long NATIVE_OVERHEAD = 64 * MIB;

  static MemoryBudget of(long limit, long heap, boolean nativeImage) {
    long network = Math.min(heap, MAX_RUNNING * NETWORK_PER_QUERY);
    long rest = limit - heap - network - (nativeImage ? NATIVE_OVERHEAD : JVM_OVERHEAD);
    return new MemoryBudget(limit, heap, network, Math.max(rest, MIN_ARROW));
  }

  /** Whether these shares can pass the limit, as when the heap was sized without regard to it. */
  boolean exceedsLimit(long givenToArrow) {
    return heap + network + givenToArrow > limit;
  }

  /** As many queries as the network's share can serve. */
  int maxRunning() {
    return Math.clamp(network / NETWORK_PER_QUERY, 1, MAX_RUNNING);
  }
}
