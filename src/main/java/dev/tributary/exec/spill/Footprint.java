package dev.tributary.exec.spill;

/**
 * How much memory a stage that holds its input needs at its peak: the input, a copy that grows by
 * doubling, and {@code perRow} bytes of tables and positions for each row.
 */
public record Footprint(int perRow) {
  /** A slot of a hash table that is a quarter full, and the table before it while it grows. */
  private static final int KEY_BYTES = 96;

  /** For a stage that hashes this many columns, and keeps {@code more} bytes for each row. */
  public static Footprint hashing(int keys, int more) {
    return new Footprint(KEY_BYTES * keys + more);
  }

  long peak(long bytes, long rows) {
    return 3 * bytes + perRow * rows;
  }
}
