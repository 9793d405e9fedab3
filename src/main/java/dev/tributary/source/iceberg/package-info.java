/**
 * Iceberg tables in a warehouse. {@code Warehouse} finds the current metadata file, the Iceberg
 * library reads it into a {@code TableVersion}, and {@code IcebergScan} reads that version's
 * Parquet files by field id, less their deleted rows.
 */
@NullMarked
package dev.tributary.source.iceberg;

import org.jspecify.annotations.NullMarked;
