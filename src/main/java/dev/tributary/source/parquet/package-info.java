/**
 * Parquet files as a table. {@code ParquetFile} reads one file: Apache's library parses the footer
 * and the page headers, and pages are decoded straight into columns.
 */
@NullMarked
package dev.tributary.source.parquet;

import org.jspecify.annotations.NullMarked;
