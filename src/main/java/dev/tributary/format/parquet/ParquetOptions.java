package dev.tributary.format.parquet;

import java.util.Map;
import java.util.Set;

/**
 * How a file is written.
 *
 * @param rowGroupBytes the heap at which a row group is ended
 * @param unsigned the HUGEINT columns that are stored as UINT64, and not as DECIMAL(38, 0)
 * @param metadata the footer's keys and values
 */
public record ParquetOptions(
    Codec codec,
    Precision timestamps,
    long rowGroupBytes,
    Set<String> unsigned,
    Map<String, String> metadata) {

  /** The unit of timestamps. */
  public enum Precision {
    NANOS,
    /** A value with a finer fraction is an error. */
    MICROS,
    /** A value with a finer fraction is rounded towards the past. */
    MICROS_TRUNCATED
  }
}
