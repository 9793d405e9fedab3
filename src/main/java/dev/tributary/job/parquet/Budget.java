package dev.tributary.job.parquet;

/**
 * A run's share of the heap.
 *
 * @param readerBytes for the row groups that one reader is filling
 * @param footerBytes for the footers of all open files
 */
record Budget(long readerBytes, long footerBytes) {
  private static final long MIN_BYTES = 4 << 20;
  private static final long MAX_BYTES = 64 << 20;

  static Budget of(int readers) {
    long heap = Runtime.getRuntime().maxMemory();
    return new Budget(
        Math.clamp(heap / 8 / readers, MIN_BYTES, MAX_BYTES),
        Math.clamp(heap / 16, MIN_BYTES, MAX_BYTES));
  }
}
