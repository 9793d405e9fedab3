/**
 * Batches to Parquet, a row group at a time. Apache's library writes the headers and the footer,
 * and pages are encoded straight from the vectors. Start at {@link
 * dev.tributary.format.parquet.ParquetWriter}.
 */
@NullMarked
package dev.tributary.format.parquet;

import org.jspecify.annotations.NullMarked;
