package dev.tributary.source.parquet;

import dev.tributary.algebra.Plan;
import dev.tributary.batch.Batch;
import dev.tributary.batch.Field;
import dev.tributary.batch.Type;
import dev.tributary.config.SourceDefinition;
import dev.tributary.source.Connector;
import dev.tributary.source.Source;
import dev.tributary.source.SourceServices;
import dev.tributary.source.SourceTable;
import dev.tributary.source.files.ColumnList;
import dev.tributary.source.files.FileScan;
import dev.tributary.source.files.FileSet;
import dev.tributary.source.files.FileTable;
import dev.tributary.source.files.Part;
import dev.tributary.source.files.Repeated;
import dev.tributary.source.files.Schemas;
import dev.tributary.source.files.SourceFiles;
import dev.tributary.storage.ChangedException;
import io.smallrye.mutiny.Uni;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Parquet files as one table. Each read sees the files as they are when it starts. */
final class ParquetSource implements Source, Connector {
  private static final String COLUMNS = "columns";

  /** Hive and Trino give their files no ending. */
  private static final Pattern NAMES = Pattern.compile("(?is).*\\.(parquet|parq|pqt|pq)|[^.]*");

  private final ParquetFile.Opener opener;
  private final List<Field> declared;
  private final SourceFiles source;
  private final FileSet files;
  private volatile @Nullable Snapshot latest;

  ParquetSource(SourceDefinition definition, SourceServices services, ParquetFile.Opener opener) {
    this.opener = opener;
    this.declared = ColumnList.of(definition, COLUMNS);
    this.source = new SourceFiles(definition, services, List.of(COLUMNS));
    this.files = new FileSet(definition, source, NAMES, true);
  }

  @Override
  public Uni<List<SourceTable>> tables() {
    return source.blocking(
        () -> {
          Snapshot now = current();
          return List.of(new FileTable(List.of(source.name()), now.columns, now.rows, this));
        });
  }

  @Override
  public Uni<Void> probe() {
    return files.probe(this::current);
  }

  @Override
  public Offer offer(Plan plan) {
    return source.offerTesting(plan, scan -> (Part.Group) () -> parts(scan));
  }

  private Snapshot current() throws IOException {
    Snapshot known = latest;
    if (known != null && source.isPinned()) {
      return known;
    }
    FileSet.Listing listing = files.list();
    if (known != null && listing.isSettled() && listing.equals(known.listing)) {
      return known;
    }
    Snapshot fresh = new Snapshot(listing, declared, source, this::open, known);
    if (fresh.fields.isEmpty()) {
      throw files.nothingThere();
    }
    if (source.isPinned()) {
      source.map(listing.files(), files::open);
    }
    latest = fresh;
    return fresh;
  }

  private ParquetFile open(FileSet.File file) throws IOException {
    return opener.open(files.open(file));
  }

  private List<Part> parts(FileScan scan) throws IOException {
    Snapshot now = current();
    scan.requireColumns(now.columns);
    List<Integer> columns = scan.plan().columns();
    return scan
        .sieve()
        .select(now.files, (file, column) -> file.bounds(columns.get(column)))
        .stream()
        .map(
            file ->
                columns.stream().anyMatch(file.mayStore()::test)
                    ? (Part.Group) () -> rowGroups(file, now.fields, scan)
                    : unopened(file, scan))
        .toList();
  }

  /** A read of none of the columns that a file stores needs only its number of rows. */
  private static Part unopened(Snapshot.File file, FileScan scan) {
    return (Part.Rows)
        state -> {
          List<Repeated> values =
              scan.plan().columns().stream()
                  .map(
                      i ->
                          new Repeated(
                              file.outside().apply(i), scan.table().columns().get(i).type(), state))
                  .toList();
          boolean dropped =
              IntStream.range(0, values.size())
                  .anyMatch(i -> scan.sieve().drops(i, values.get(i), state));
          AtomicLong left = new AtomicLong(dropped ? 0 : file.rows());
          return _ -> {
            int rows = (int) Math.min(left.get(), Batch.TARGET_ROWS);
            left.addAndGet(-rows);
            return rows <= 0
                ? null
                : new Batch(values.stream().map(it -> it.take(rows)).toList(), rows);
          };
        };
  }

  private List<Part.Rows> rowGroups(Snapshot.File file, List<Field> fields, FileScan scan)
      throws IOException {
    ParquetFile opened = open(file.listed());
    if (file.rows() != opened.rows()) {
      throw new ChangedException(file.listed().entry().name());
    }
    int[] found = Schemas.match(fields, Node.fields(opened.columns()));
    List<Wanted> wanted = new ArrayList<>();
    for (int column : scan.plan().columns()) {
      Type type = fields.get(column).type();
      wanted.add(
          found[column] < 0
              ? new Wanted.Constant(file.outside().apply(column), type)
              : Wanted.byName(opened.columns().get(found[column]), type));
    }
    return opened.parts(wanted, scan.sieve(), scan.received());
  }

  @Override
  public void close() {
    source.close();
  }
}
