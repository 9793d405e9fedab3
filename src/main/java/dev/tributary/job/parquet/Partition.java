package dev.tributary.job.parquet;

import org.jspecify.annotations.Nullable;

/**
 * The rows of one directory.
 *
 * @param directory empty, or with a slash at its end
 * @param period the number of its day or hour, if it has one
 */
record Partition(String directory, @Nullable Long period) {
  static final Partition WHOLE = new Partition("", null);
}
