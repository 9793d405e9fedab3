package dev.tributary.source.iceberg;

import dev.tributary.algebra.Plan;
import dev.tributary.batch.QueryException;
import dev.tributary.source.Connector;
import dev.tributary.source.Source;
import dev.tributary.source.SourceTable;
import dev.tributary.source.files.FileTable;
import dev.tributary.source.files.Part;
import dev.tributary.source.files.Sieve;
import dev.tributary.source.files.SourceFiles;
import dev.tributary.source.parquet.ParquetFile;
import io.smallrye.mutiny.Uni;
import java.io.IOException;
import java.util.List;
import org.apache.iceberg.DeleteFile;

/** One Iceberg table as a source. */
record IcebergSource(
    SourceFiles files, Warehouse warehouse, ParquetFile.Opener parquet, DeletedRows deleted)
    implements Source, Connector {
  /** Work that blocks. */
  interface Work<T> {
    T run() throws IOException;
  }

  @Override
  public Uni<List<SourceTable>> tables() {
    return files.blocking(() -> named(() -> List.of(table())));
  }

  private SourceTable table() throws IOException {
    TableVersion version = warehouse.current();
    if (files.isPinned()) {
      files.map(
          version.files(List.of(), Sieve.ALL, warehouse.io(version, () -> false)),
          file -> {
            for (DeleteFile deletes : file.deletes()) {
              warehouse.file(version, deletes);
            }
            return warehouse.file(version, file.data());
          });
    }
    return new FileTable(List.of(files.name()), version.columns(), version.estimatedRows(), this);
  }

  @Override
  public Uni<Void> probe() {
    return files.blocking(() -> named(warehouse::current)).replaceWithVoid();
  }

  @Override
  public Offer offer(Plan plan) {
    return files.offerTesting(
        plan,
        scan ->
            (Part.Group)
                () -> named(() -> new IcebergScan(this, warehouse.current(), scan).parts()));
  }

  @Override
  public void close() {
    files.close();
  }

  /** Puts the source's name before what is wrong with its table. */
  <T> T named(Work<T> work) throws IOException {
    try {
      return work.run();
    } catch (TableException e) {
      warehouse.forgetManifests();
      QueryException named = files.fault(e.code(), e.getMessage());
      named.addSuppressed(e);
      throw named;
    }
  }
}
