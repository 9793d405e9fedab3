package dev.tributary.source.iceberg;

import static java.util.Objects.requireNonNull;
import static org.apache.iceberg.MetadataColumns.DELETE_FILE_PATH;
import static org.apache.iceberg.MetadataColumns.DELETE_FILE_POS;

import dev.tributary.batch.Arena;
import dev.tributary.batch.Batch;
import dev.tributary.batch.Column;
import dev.tributary.batch.Type;
import dev.tributary.batch.hash.KeyTable;
import dev.tributary.source.parquet.ParquetFile;
import dev.tributary.source.parquet.Wanted;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.iceberg.DeleteFile;
import org.apache.iceberg.FileContent;
import org.apache.iceberg.Schema;
import org.apache.iceberg.deletes.PositionDeleteIndex;
import org.apache.iceberg.mapping.MappingUtil;
import org.apache.iceberg.util.ContentFileUtil;
import org.roaringbitmap.RoaringBitmap;

/** The rows that a scan's position delete files and deletion vectors name. */
final class PositionDeletes {
  private static final Schema COLUMNS = new Schema(DELETE_FILE_PATH, DELETE_FILE_POS);

  private final TableReader reader;

  /** Those of the files that name rows of several data files. */
  private final Once<Map<String, RoaringBitmap>> shared = new Once<>();

  PositionDeletes(TableReader reader) {
    this.reader = reader;
  }

  /** It blocks. */
  RoaringBitmap of(TableFile file) throws IOException {
    List<DeleteFile> files =
        file.deletes().stream().filter(it -> it.content() == FileContent.POSITION_DELETES).toList();
    if (!files.isEmpty() && file.data().recordCount() > Integer.MAX_VALUE) {
      throw TableException.unsupported("deletes in a file of over 2,147,483,647 rows");
    }
    RoaringBitmap rows = new RoaringBitmap();
    for (RoaringBitmap some : reader.source().files().map(files, it -> rows(it, file))) {
      rows.or(some);
    }
    return rows;
  }

  private RoaringBitmap rows(DeleteFile deletes, TableFile file) throws IOException {
    // A vector holds no location: its manifest says which file it is for.
    String location = ContentFileUtil.isDV(deletes) ? "" : file.data().location();
    IcebergSource.Work<Map<String, RoaringBitmap>> read =
        ContentFileUtil.isDV(deletes)
            ? () -> Map.of(location, vector(deletes))
            : () -> read(deletes);
    IcebergSource.Work<Map<String, RoaringBitmap>> cached =
        () -> reader.source().deleted().of(reader.stored(deletes), deletes.contentOffset(), read);
    Map<String, RoaringBitmap> byFile =
        ContentFileUtil.isFileScoped(deletes) ? cached.run() : shared.get(deletes, cached);
    return byFile.getOrDefault(location, new RoaringBitmap());
  }

  private RoaringBitmap vector(DeleteFile file) throws IOException {
    long offset = file.contentOffset();
    long length = file.contentSizeInBytes();
    if (offset < 0
        || length != (int) length
        || length < 0
        || offset > file.fileSizeInBytes() - length) {
      throw new TableException("a deletion vector lies outside its file, " + file.location());
    }
    byte[] blob = reader.stored(file).read(offset, (int) length);
    reader.scan().received().accept(length);
    RoaringBitmap rows = new RoaringBitmap();
    MetadataIo.call(file.location(), () -> PositionDeleteIndex.deserialize(blob, file))
        .forEach(position -> add(rows, position));
    return rows;
  }

  private Map<String, RoaringBitmap> read(DeleteFile file) throws IOException {
    ParquetFile parquet = reader.open(file);
    List<Wanted> wanted =
        new FieldMapping(file, null, MappingUtil.create(COLUMNS))
            .wanted(COLUMNS.columns(), parquet.columns());
    Map<String, RoaringBitmap> byFile = new HashMap<>();
    reader.forEach(parquet, wanted, batch -> add(file, batch, byFile));
    return byFile;
  }

  /** A batch has few paths, so they are numbered, and only the first of each becomes a string. */
  private void add(DeleteFile file, Batch batch, Map<String, RoaringBitmap> byFile) {
    Column paths = batch.column(0);
    Column positions = batch.column(1);
    try (Arena scratch = reader.scan().scope().arena()) {
      int[] ids =
          new KeyTable(List.of(Type.VARCHAR), scratch)
              .insert(List.of(paths), batch.rows(), scratch);
      List<RoaringBitmap> byId = new ArrayList<>();
      for (int row = 0; row < ids.length; row++) {
        if (paths.isNull(row) || positions.isNull(row)) {
          throw new TableException(file.location() + " has a NULL for a deleted row's place");
        }
        if (ids[row] == byId.size()) {
          String path = (String) requireNonNull(paths.get(row));
          byId.add(byFile.computeIfAbsent(path, _ -> new RoaringBitmap()));
        }
        add(byId.get(ids[row]), positions.values().getLong(row));
      }
    }
  }

  /** No row has a position beyond these. */
  private static void add(RoaringBitmap rows, long position) {
    if (position >= 0 && position < Integer.MAX_VALUE) {
      rows.add((int) position);
    }
  }
}
