package dev.tributary.source.csv;

import dev.tributary.algebra.Plan;
import dev.tributary.config.SourceDefinition;
import dev.tributary.source.Connector;
import dev.tributary.source.Source;
import dev.tributary.source.SourceServices;
import dev.tributary.source.SourceTable;
import dev.tributary.source.csv.CsvTable.Decoding;
import dev.tributary.source.files.FileScan;
import dev.tributary.source.files.FileSet;
import dev.tributary.source.files.FileTable;
import dev.tributary.source.files.Part;
import dev.tributary.source.files.SourceFiles;
import io.smallrye.mutiny.Uni;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** CSV files as one table. It keeps their types, and the rows of small ones, in step with them. */
final class CsvSource implements Source, Connector {
  /** Those that are compressed in another way are refused, not passed over. */
  private static final Pattern NAMES =
      Pattern.compile("(?is).*\\.(csv|tsv)(\\.(gz|zst|bz2|xz|zip))?");

  private final SourceFiles source;
  private final CsvOptions options;
  private final FileSet files;
  private final ChunkCache cache;
  private final Map<String, CsvFile> known = new ConcurrentHashMap<>();
  private final Map<Decoding, List<Chunk>> pinned = new ConcurrentHashMap<>();
  private volatile @Nullable CsvTable latest;

  CsvSource(SourceDefinition definition, SourceServices services, ChunkCache cache) {
    this.source = new SourceFiles(definition, services, CsvOptions.NAMES);
    this.options = CsvOptions.of(definition);
    this.files = new FileSet(definition, source, NAMES, false);
    this.cache = cache;
    Path missing = files.missing();
    if (missing != null) {
      throw definition.refuse("path", missing + " does not exist");
    }
  }

  @Override
  public Uni<List<SourceTable>> tables() {
    return source.blocking(
        () -> {
          CsvTable now = current();
          // So that a fault in a small file shows when it is loaded, and no request waits for it.
          source.map(now.files, file -> decoded(now, file) != null);
          return List.of(
              new FileTable(List.of(source.name()), now.columns, now.estimatedRows(), this));
        });
  }

  @Override
  public Uni<Void> probe() {
    return files.probe(this::current);
  }

  /** Conditions are of use only for skipping partitions. */
  @Override
  public Offer offer(Plan plan) {
    CsvTable table = latest;
    return plan instanceof Plan.Scan || (table != null && table.partitioned)
        ? source.offer(plan, this::parts)
        : new Refusal("a CSV file computes nothing");
  }

  private Part.Group parts(FileScan scan) {
    return () -> {
      CsvTable now = current();
      scan.requireColumns(now.columns);
      List<Part> parts = new ArrayList<>();
      for (CsvTable.File file : now.files) {
        CsvScan read = new CsvScan(scan, now.fields, file, source);
        if (read.isNeeded()) {
          read.requireNoDoubt();
          Part.Group lazy = () -> List.of(rows(now, file, read));
          parts.add(parts.isEmpty() ? rows(now, file, read) : lazy);
        }
      }
      return parts;
    };
  }

  private Part.Rows rows(CsvTable table, CsvTable.File file, CsvScan read) throws IOException {
    List<Chunk> chunks = decoded(table, file);
    return chunks == null ? read.streamed(() -> open(file.listed())) : read.of(chunks);
  }

  /** A table that is at least as new as this call. */
  CsvTable current() throws IOException {
    CsvTable before = latest;
    if (before != null && source.isPinned()) {
      return before;
    }
    List<FileSet.File> listed = files.list().files();
    if (listed.isEmpty()) {
      throw files.nothingThere();
    }
    List<Snapshot> snapshots = source.map(listed, this::snapshot);
    if (before != null && before.snapshots.equals(snapshots)) {
      return before;
    }
    CsvTable now = new CsvTable(listed, snapshots, options, before);
    known
        .keySet()
        .retainAll(listed.stream().map(file -> file.entry().name()).collect(Collectors.toSet()));
    if (source.isPinned()) {
      pin(now);
    }
    forget(before, now);
    latest = now;
    return now;
  }

  private Snapshot snapshot(FileSet.File listed) throws IOException {
    CsvFile file =
        known.computeIfAbsent(listed.entry().name(), name -> new CsvFile(options.in(name)));
    try (OpenFile open = open(listed)) {
      return file.snapshot(open);
    }
  }

  private OpenFile open(FileSet.File listed) throws IOException {
    Path path = files.local(listed.entry().name());
    return path == null ? new RemoteFile(files.openUnpinned(listed)) : new LocalFile(path);
  }

  private synchronized void pin(CsvTable table) throws IOException {
    long room = table.estimatedBytes > 2 * cache.bytes() ? -1 : 2 * cache.bytes();
    for (CsvTable.File file : table.files) {
      List<Chunk> chunks = room < 0 ? null : decode(file, room);
      if (chunks == null) {
        pinned.clear();
        throw options
            .in(file.listed().entry().name())
            .fault(
                1,
                "the table is too large for enable_cache; turn that off, or give the heap more memory");
      }
      pinned.put(file.decoding(), chunks);
      room -= ChunkCache.weigh(chunks);
    }
  }

  /** A file's rows, unless the table is too large to be kept. */
  @Nullable List<Chunk> decoded(CsvTable table, CsvTable.File file) throws IOException {
    if (source.isPinned()) {
      return pinned.get(file.decoding());
    }
    long limit = cache.bytes() / 2;
    return table.estimatedBytes > limit
        ? null
        : cache.get(file.decoding(), () -> decode(file, limit));
  }

  /** Null if the rows pass the limit after all. */
  private @Nullable List<Chunk> decode(CsvTable.File file, long limit) throws IOException {
    Decoding decoding = file.decoding();
    try (OpenFile open = open(file.listed());
        Text text = decoding.snapshot().text(open)) {
      ChunkReader reader =
          decoding.read(text, IntStream.range(0, decoding.columns().size()).boxed().toList());
      List<Chunk> chunks = new ArrayList<>();
      long bytes = 0;
      for (Chunk chunk = reader.next(); chunk != null; chunk = reader.next()) {
        chunks.add(chunk);
        bytes += chunk.bytes();
        if (bytes > limit) {
          return null;
        }
      }
      return chunks;
    }
  }

  /** Frees the decoded rows that only the older table has. It does not block. */
  private void forget(@Nullable CsvTable older, @Nullable CsvTable newer) {
    Set<Decoding> gone = new HashSet<>();
    if (older != null) {
      older.files.forEach(file -> gone.add(file.decoding()));
    }
    if (newer != null) {
      newer.files.forEach(file -> gone.remove(file.decoding()));
    }
    cache.forget(gone);
  }

  @Override
  public void close() {
    forget(latest, null);
    source.close();
  }
}
