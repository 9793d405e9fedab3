package dev.tributary.source.iceberg;

/**
 * How much of the heap a table's metadata may take.
 *
 * @param heldBounds the most files times columns for which a snapshot's list of files is kept
 * @param files the most data files that one query reads
 * @param metadataBytes the largest metadata file
 */
record Limits(long heldBounds, long files, long metadataBytes) {
  /** A column's bounds take about 100 bytes, a file 1 kB, and JSON some eight times its text. */
  static Limits ofHeap() {
    long heap = Runtime.getRuntime().maxMemory();
    return new Limits(
        Math.min(heap / 16 / 100, 250_000), heap / 4 / 1024, Math.min(heap / 16, 1 << 30));
  }

  Limits holding(long bounds) {
    return new Limits(bounds, files, metadataBytes);
  }
}
