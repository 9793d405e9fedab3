/**
 * A local CSV file as a typed table. {@code CsvSource} serves the {@code Snapshot} that {@code
 * CsvFile} keeps in step with the file.
 */
@NullMarked
package dev.tributary.source.csv;

import org.jspecify.annotations.NullMarked;
