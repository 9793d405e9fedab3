/**
 * The destination that keeps a query's rows as Parquet files, in a directory or in S3. {@code
 * Export} reads and writes, and {@code Archive} makes a run's files the export, or undoes them.
 */
@NullMarked
package dev.tributary.job.parquet;

import org.jspecify.annotations.NullMarked;
