/** Batches as JSON, NDJSON, CSV, Arrow or Parquet, written straight from the vectors. */
@NullMarked
package dev.tributary.format;

import org.jspecify.annotations.NullMarked;
