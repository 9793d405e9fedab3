package dev.tributary.job.parquet;

import dev.tributary.format.parquet.ParquetOptions.Precision;
import dev.tributary.job.parquet.Manifest.StoredColumn;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** What files must agree on to be read as one table. */
record Shape(List<String> partitionBy, String timestamps, List<StoredColumn> columns) {
  static Shape of(ExportOptions options, Layout layout) {
    String unit = options.timestamps() == Precision.NANOS ? "nanos" : "micros";
    return new Shape(options.partitioning().texts(), unit, layout.columns());
  }

  /** The shape of these files and some new ones together. Columns may come and go. */
  Shape with(Shape added) {
    requireSame("partition_by", partitionBy, added.partitionBy);
    requireSame("timestamps", timestamps, added.timestamps);
    Map<String, StoredColumn> united = new LinkedHashMap<>();
    columns.forEach(column -> united.put(column.name(), column));
    for (StoredColumn column : added.columns) {
      StoredColumn before = united.put(column.name(), column);
      if (before != null) {
        requireSame("Column '" + column.name() + "'", before.type(), column.type());
      }
    }
    return new Shape(partitionBy, timestamps, List.copyOf(united.values()));
  }

  private static void requireSame(String what, Object exported, Object now) {
    if (!exported.equals(now)) {
      throw Layout.mismatch(
          ("%s is %s in the export, but %s in this run. Change it back, use another path, or"
                  + " replace the export with mode: overwrite")
              .formatted(what, exported, now));
    }
  }
}
