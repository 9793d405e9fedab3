package dev.tributary.source.iceberg;

import dev.tributary.batch.Batch;
import dev.tributary.source.files.FileScan;
import dev.tributary.source.files.Part;
import dev.tributary.source.parquet.ParquetFile;
import dev.tributary.source.parquet.Wanted;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;
import org.apache.iceberg.ContentFile;
import org.apache.iceberg.DeleteFile;
import org.apache.iceberg.FileFormat;
import org.apache.iceberg.types.Types.NestedField;
import org.apache.iceberg.util.ContentFileUtil;
import org.roaringbitmap.RoaringBitmap;

/** One read of one version of a table. */
final class IcebergScan {
  private final IcebergSource source;
  private final TableVersion version;
  private final FileScan scan;
  private final List<NestedField> scanned;
  private final TableReader reader;
  private final PositionDeletes positions;
  private final EqualityDeletes keys;

  IcebergScan(IcebergSource source, TableVersion version, FileScan scan) {
    this.source = source;
    this.version = version;
    this.scan = scan;
    scan.requireColumns(version.columns());
    this.scanned =
        scan.plan().columns().stream().map(version.metadata().schema().columns()::get).toList();
    this.reader = new TableReader(source, version, scan);
    this.positions = new PositionDeletes(reader);
    this.keys = new EqualityDeletes(reader);
  }

  /** A part for each data file. What cannot be honoured is refused before any row. */
  List<Part> parts() throws IOException {
    scanned.forEach(Columns::requireReadable);
    List<TableFile> files =
        version.files(
            scanned,
            scan.sieve(),
            source.warehouse().io(version, () -> !scan.scope().guard(() -> {})));
    List<Part> parts = new ArrayList<>();
    for (TableFile file : files) {
      requireReadable(file.data());
      file.deletes().forEach(IcebergScan::requireReadable);
      parts.add(
          scanned.isEmpty() && file.deletes().isEmpty()
              ? counted(file.data().recordCount())
              : (Part.Group) () -> source.named(() -> rowGroups(file)));
    }
    return parts;
  }

  private static void requireReadable(ContentFile<?> file) {
    if (file.keyMetadata() != null) {
      throw TableException.unsupported("encryption");
    }
    if (file.format() != FileFormat.PARQUET
        && !(file instanceof DeleteFile deletes && ContentFileUtil.isDV(deletes))) {
      throw TableException.unsupported("a file in the " + file.format() + " format");
    }
  }

  /** Rows without columns, for which the manifest's word will do. */
  private static Part.Rows counted(long rows) {
    return _ -> {
      AtomicLong left = new AtomicLong(rows);
      return _ -> {
        long count = Math.min(left.getAndAdd(-Batch.TARGET_ROWS), Batch.TARGET_ROWS);
        return count > 0 ? new Batch(List.of(), (int) count) : null;
      };
    };
  }

  private List<? extends Part> rowGroups(TableFile file) throws IOException {
    ParquetFile parquet = reader.open(file.data());
    FieldMapping mapping = new FieldMapping(file.data(), file.spec(), version.names());
    List<Wanted> wanted = new ArrayList<>(mapping.wanted(scanned, parquet.columns()));
    List<Part.Rows> groups = parquet.parts(wanted, scan.sieve(), scan.received());
    if (file.deletes().isEmpty() || groups.isEmpty()) {
      return groups;
    }
    RoaringBitmap deleted = positions.of(file);
    List<Deletes> deletes = keys.of(file, mapping, parquet);
    deletes.forEach(some -> wanted.addAll(some.columns()));
    return parquet.parts(wanted, scan.sieve(), deleted, scan.received()).stream()
        .map(rows -> deletes.isEmpty() ? rows : Deletes.drop(rows, scanned.size(), deletes))
        .toList();
  }
}
