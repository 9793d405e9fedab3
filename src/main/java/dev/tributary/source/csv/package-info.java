/**
 * CSV files as a typed table. {@code CsvFile} keeps a {@code Snapshot} in step with each file,
 * {@code CsvTable} unites them, and {@code CsvSource} serves that.
 */
@NullMarked
package dev.tributary.source.csv;

import org.jspecify.annotations.NullMarked;
