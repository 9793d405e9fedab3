package dev.tributary.source.iceberg;

import static java.util.Objects.requireNonNullElse;

import com.google.common.primitives.Longs;
import dev.tributary.source.SourceColumn;
import dev.tributary.source.files.Sieve;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.apache.iceberg.BaseTable;
import org.apache.iceberg.FileScanTask;
import org.apache.iceberg.ManifestContent;
import org.apache.iceberg.ManifestFile;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.SnapshotSummary;
import org.apache.iceberg.StaticTableOperations;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.TableProperties;
import org.apache.iceberg.expressions.Expression;
import org.apache.iceberg.expressions.Expressions;
import org.apache.iceberg.io.CloseableIterable;
import org.apache.iceberg.io.FileIO;
import org.apache.iceberg.mapping.NameMapping;
import org.apache.iceberg.mapping.NameMappingParser;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.TypeUtil;
import org.apache.iceberg.types.Types.NestedField;
import org.jspecify.annotations.Nullable;

/**
 * A table as one metadata file has it. Nothing that such a file names ever changes, so the list of
 * data files is kept, unless it is large: then each query reads the manifests that it may need.
 */
final class TableVersion {

  /** What a file takes beside its bounds, in their size. */
  private static final int FILE_WEIGHT = 10;

  /** How many references to delete files take the room of one column's bounds. */
  private static final int LINKS_PER_BOUND = 25;

  private static final int NEWEST_FORMAT = 3;
  private static final int MANIFEST_READERS = 8;
  private static final long UNKNOWN_ROWS = 1_000_000;

  private final String directory;
  private final TableMetadata metadata;
  private final List<SourceColumn> columns;
  private final @Nullable NameMapping names;
  private final Limits limits;
  private volatile @Nullable List<TableFile> held;

  TableVersion(String directory, TableMetadata metadata, Limits limits) {
    if (metadata.formatVersion() > NEWEST_FORMAT) {
      throw TableException.unsupported("format version " + metadata.formatVersion());
    }
    if (metadata.properties().containsKey(TableProperties.ENCRYPTION_TABLE_KEY)
        || !metadata.encryptionKeys().isEmpty()) {
      throw TableException.unsupported("encryption");
    }
    String mapping = metadata.properties().get(TableProperties.DEFAULT_NAME_MAPPING);
    refuseDatesMadeTimestamps(metadata);
    this.directory = directory;
    this.metadata = metadata;
    this.columns = metadata.schema().columns().stream().map(Columns::column).toList();
    this.names = mapping == null ? null : NameMappingParser.fromJson(mapping);
    this.limits = limits;
  }

  /** The library would take the older files' bounds, which are days, for microseconds. */
  private static void refuseDatesMadeTimestamps(TableMetadata metadata) {
    for (Schema earlier : metadata.schemas()) {
      for (NestedField was : TypeUtil.indexById(earlier.asStruct()).values()) {
        Type now = metadata.schema().findType(was.fieldId());
        if (was.type().typeId() == Type.TypeID.DATE && now != null && !now.equals(was.type())) {
          throw TableException.unsupported(
              "a date promoted to a " + now + " in '" + was.name() + "'");
        }
      }
    }
  }

  /** Where the table is, under the source's path. */
  String directory() {
    return directory;
  }

  TableMetadata metadata() {
    return metadata;
  }

  List<SourceColumn> columns() {
    return columns;
  }

  /** The ids of columns in files that have none, if the table gives them. */
  @Nullable NameMapping names() {
    return names;
  }

  long estimatedRows() {
    return metadata.currentSnapshot() == null
        ? 0
        : requireNonNullElse(total(SnapshotSummary.TOTAL_RECORDS_PROP), UNKNOWN_ROWS);
  }

  private @Nullable Long total(String name) {
    Snapshot snapshot = metadata.currentSnapshot();
    Long total =
        snapshot.summary() == null
            ? null
            : Longs.tryParse(snapshot.summary().getOrDefault(name, ""));
    return total == null || total < 0 ? null : total;
  }

  /** The current snapshot's files that may have a row for the sieve, as a rule the oldest first. */
  List<TableFile> files(List<NestedField> scanned, Sieve sieve, FileIO io) throws IOException {
    if (metadata.currentSnapshot() == null) {
      return List.of();
    }
    return MetadataIo.call("a manifest", () -> select(scanned, sieve, io));
  }

  private List<TableFile> select(List<NestedField> scanned, Sieve sieve, FileIO io)
      throws IOException {
    PartitionFilter partitions = new PartitionFilter(metadata, scanned, sieve.condition());
    List<NestedField> all = metadata.schema().columns();
    List<TableFile> files = held;
    if (files == null && !isSmall(io)) {
      return sieve.select(
          plan(io, partitions.expression(), scanned, it -> sieve.mayMatch(it.bounds()::get)),
          (file, column) -> file.bounds().get(column));
    }
    if (files == null) {
      files = hold(io);
    }
    int[] places = scanned.stream().mapToInt(all::indexOf).toArray();
    return sieve.select(
        files.stream()
            .filter(file -> partitions.mayMatch(file.spec(), file.data().partition()))
            .toList(),
        (file, column) -> file.bounds().get(places[column]));
  }

  /** The queries that come together after a commit share one reading. */
  private synchronized List<TableFile> hold(FileIO io) throws IOException {
    List<TableFile> files = held;
    if (files == null) {
      files = plan(io, Expressions.alwaysTrue(), metadata.schema().columns(), _ -> true);
      held = files;
    }
    return files;
  }

  private boolean isSmall(FileIO io) {
    List<ManifestFile> manifests = metadata.currentSnapshot().allManifests(io);
    if (manifests.isEmpty()
        && requireNonNullElse(total(SnapshotSummary.TOTAL_DATA_FILES_PROP), 0L) > 0) {
      throw new TableException("the manifest list is empty, though the snapshot has data files");
    }
    double data = count(manifests, ManifestContent.DATA);
    double deletes = count(manifests, ManifestContent.DELETES);
    // At worst each delete file applies to each data file.
    return (data + deletes) * (columns.size() + FILE_WEIGHT) + data * deletes / LINKS_PER_BOUND
        <= limits.heldBounds();
  }

  /** The oldest manifest lists have no counts. */
  private static double count(List<ManifestFile> manifests, ManifestContent content) {
    return manifests.stream()
        .filter(it -> it.content() == content)
        .flatMap(it -> Stream.of(it.addedFilesCount(), it.existingFilesCount()))
        .mapToDouble(files -> requireNonNullElse(files, Integer.MAX_VALUE))
        .sum();
  }

  private List<TableFile> plan(
      FileIO io, Expression filter, List<NestedField> bounded, Predicate<TableFile> wanted)
      throws IOException {
    List<TableFile> files = new ArrayList<>();
    long links = 0;
    // In the library's own pool, one server that hangs would hold up every table.
    ExecutorService readers = Executors.newFixedThreadPool(MANIFEST_READERS);
    try (CloseableIterable<FileScanTask> tasks =
        new BaseTable(new StaticTableOperations(metadata, io), metadata.location(), _ -> {})
            .newScan()
            .filter(filter)
            // Or an equality delete could be skipped for a column that is not among its keys.
            .ignoreResiduals()
            .includeColumnStats()
            .planWith(readers)
            .planFiles()) {
      for (FileScanTask task : tasks) {
        TableFile file = TableFile.of(task, bounded);
        if (file.data().recordCount() != 0 && wanted.test(file)) {
          files.add(file);
          links += file.deletes().size();
        }
        if (files.size() + links / (LINKS_PER_BOUND * FILE_WEIGHT) > limits.files()) {
          throw new TableException(
              "a query may read at most %d data files, or fewer with many deletes; narrow its conditions, compact the table, or give the heap more memory"
                  .formatted(limits.files()));
        }
      }
    } finally {
      readers.shutdownNow();
    }
    files.sort(
        Comparator.comparing((TableFile file) -> file.data().dataSequenceNumber())
            .thenComparing(file -> file.data().location()));
    return files;
  }
}
