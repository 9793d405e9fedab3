package dev.tributary.source.iceberg;

import dev.tributary.batch.Batch;
import dev.tributary.source.files.FileScan;
import dev.tributary.source.files.StoredFile;
import dev.tributary.source.parquet.ParquetFile;
import dev.tributary.source.parquet.Wanted;
import java.io.IOException;
import java.util.List;
import java.util.function.Consumer;
import org.apache.iceberg.ContentFile;

/** Opens a version's data and delete files for one scan. Its methods block. */
record TableReader(IcebergSource source, TableVersion version, FileScan scan) {
  StoredFile stored(ContentFile<?> file) throws IOException {
    return source.warehouse().file(version, file);
  }

  ParquetFile open(ContentFile<?> file) throws IOException {
    StoredFile stored = stored(file);
    ParquetFile parquet = source.parquet().open(stored);
    if (parquet.rows() != file.recordCount()) {
      throw stored.fault(
          "it has %d rows, but its manifest says %d".formatted(parquet.rows(), file.recordCount()));
    }
    return parquet;
  }

  void forEach(ParquetFile file, List<Wanted> wanted, Consumer<Batch> action) throws IOException {
    file.forEach(wanted, scan.scope(), scan.received(), action);
  }
}
