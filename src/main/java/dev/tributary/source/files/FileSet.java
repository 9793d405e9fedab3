package dev.tributary.source.files;

import dev.tributary.batch.QueryException;
import dev.tributary.config.SourceDefinition;
import dev.tributary.storage.ExportNames;
import dev.tributary.storage.Location;
import dev.tributary.storage.Store;
import io.smallrye.mutiny.Uni;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** The files that a source's path stands for: one file, a directory's, or those of a glob. */
public final class FileSet {
  /** The logs of table formats, whose directories also hold rows that were deleted. */
  private static final Pattern TABLE_FORMAT =
      Pattern.compile("(?s)(.*/)?(_delta_log/.*|\\.hoodie/.*|metadata/[^/]*\\.metadata\\.json)");

  private static final Set<String> ENTERED = Set.of("_tributary", "_delta_log", ".hoodie");

  private final SourceFiles files;
  private final FilePath path;
  private final String text;
  private final Store store;
  private final Pattern kind;
  private final boolean exports;
  private final ExportFiles exportFiles;
  private volatile boolean wasSingle;
  private volatile Map<Store.Entry, Export> manifests = Map.of();

  /**
   * One of the files.
   *
   * @param partitions the values that its directories give to columns, still as text
   * @param exported what an export's manifest says of it
   */
  public record File(
      Store.Entry entry, Map<String, String> partitions, Export.@Nullable File exported) {}

  /** The files at one moment, in the order of their names, and the exports that they belong to. */
  public record Listing(List<File> files, List<Export> exports) {
    /** Whether an equal listing is sure to have the same content. */
    public boolean isSettled() {
      return files.stream().allMatch(file -> file.entry.settled());
    }
  }

  /**
   * Checks the path, and touches no server.
   *
   * @param kind the names of a directory's files that are read
   * @param exports whether a job may have written them
   */
  public FileSet(SourceDefinition source, SourceFiles files, Pattern kind, boolean exports) {
    this.files = files;
    this.path = FilePath.of(source);
    this.text = String.valueOf(source.path());
    this.store = files.store(path.root());
    this.exportFiles = new ExportFiles(store, files);
    this.kind = kind;
    this.exports = exports;
  }

  /** Where a file of this name lies, unless that is in a bucket. */
  public @Nullable Path local(String name) {
    return path.root() instanceof Location.Directory directory ? directory.resolve(name) : null;
  }

  /** The local file or directory that the path names, if that does not exist. */
  public @Nullable Path missing() {
    Path named = path.name().isEmpty() ? null : local(path.name());
    return named == null || Files.exists(named) ? null : named;
  }

  /** The failure of a source that has no file, and so no columns. */
  public IOException nothingThere() {
    return new IOException(
        text
            + (path.glob() == null
                ? " does not exist, or holds no such file"
                : " matches no file"));
  }

  /** Runs the check, unless that might page through a bucket, which then need only answer. */
  public Uni<Void> probe(Callable<?> check) {
    boolean far = path.root() instanceof Location.Bucket && !files.isPinned();
    return files
        .blocking(
            () ->
                far && !wasSingle
                    ? store.list(path.directory() + ExportNames.MANIFEST, _ -> false)
                    : check.call())
        .replaceWithVoid();
  }

  /** The files as they are now, of which there may be none. It blocks. */
  public Listing list() throws IOException {
    Store.Entry single = single();
    if (single != null) {
      return only(single);
    }
    Listing listing = below();
    boolean mayBeFile = path.glob() == null && !path.slash() && !path.name().isEmpty();
    single = listing.files.isEmpty() && mayBeFile ? store.find(path.name()) : null;
    return single == null ? listing : only(single);
  }

  /** S3 may refuse to say that a key is absent, so only what looks like a file is tried first. */
  private Store.@Nullable Entry single() throws IOException {
    boolean likely =
        path.root() instanceof Location.Directory || path.name().matches("(?s).*\\.[a-zA-Z]+");
    return likely && path.glob() == null && !path.slash() && !path.name().isEmpty()
        ? store.find(path.name())
        : null;
  }

  private Listing only(Store.Entry entry) {
    wasSingle = true;
    return new Listing(List.of(new File(entry, Map.of(), null)), List.of());
  }

  private Listing below() throws IOException {
    Store.Entry own = exports ? manifestAbove() : null;
    String start = path.directory() + (path.glob() == null ? "" : path.glob().start());
    List<Store.Entry> listed = own == null ? store.list(start, this::isEntered) : List.of(own);
    if (own == null && path.glob() == null) {
      listed.forEach(this::refuseTableFormat);
    }
    List<Export> found = exports ? exports(listed) : List.of();
    Set<String> managed = found.stream().map(Export::directory).collect(Collectors.toSet());
    List<File> chosen = new ArrayList<>();
    Map<String, Map<String, String>> directories = new HashMap<>();
    for (Store.Entry entry : listed) {
      // Spark and Hive leave empty files. A new one may be about to get its rows.
      boolean hasRows = entry.bytes() > 0 || !entry.settled();
      if (hasRows && !liesIn(managed, entry.name()) && isWanted(entry.name())) {
        chosen.add(new File(entry, partitions(entry.name(), directories), null));
      }
    }
    List<Export> used = new ArrayList<>();
    for (Export export : found) {
      int before = chosen.size();
      for (Export.File file : export.files()) {
        if (file.shown().startsWith(path.directory()) && isWanted(file.shown())) {
          chosen.add(new File(file.entry(), partitions(file.shown(), directories), file));
        }
      }
      if (own != null || chosen.size() > before) {
        used.add(export);
      }
    }
    chosen.sort(
        Comparator.comparing(it -> it.exported == null ? it.entry.name() : it.exported.shown()));
    return new Listing(chosen, used);
  }

  private void refuseTableFormat(Store.Entry entry) {
    if (TABLE_FORMAT.matcher(relative(entry.name())).matches()) {
      throw files.fault(
          QueryException.Code.SOURCE_FAILED,
          entry.name()
              + " belongs to an Iceberg, Delta or Hudi table, whose files alone do not give its"
              + " rows; for Iceberg use the type iceberg");
    }
  }

  /** The exports whose manifests are among these files. Only those that have changed are read. */
  private List<Export> exports(List<Store.Entry> listed) throws IOException {
    List<Store.Entry> entries = listed.stream().filter(it -> Export.isManifest(it.name())).toList();
    Map<Store.Entry, Export> known = manifests;
    List<Export> found =
        files.map(
            entries,
            entry -> {
              Export same = entry.settled() ? known.get(entry) : null;
              return same != null ? same : Export.read(store, entry, files);
            });
    manifests =
        IntStream.range(0, found.size())
            .boxed()
            .collect(Collectors.toMap(entries::get, found::get));
    return found;
  }

  private static boolean liesIn(Set<String> directories, String name) {
    int end = 0;
    do {
      if (directories.contains(name.substring(0, end))) {
        return true;
      }
      end = name.indexOf('/', end) + 1;
    } while (end > 0);
    return false;
  }

  /** The manifest of the directory, or of one above it that only partitions lie below. */
  private Store.@Nullable Entry manifestAbove() throws IOException {
    for (String directory = path.directory(); ; directory = directory.replaceFirst("[^/]*/$", "")) {
      String name = directory + ExportNames.MANIFEST;
      for (Store.Entry entry : store.list(name, _ -> false)) {
        if (entry.name().equals(name)) {
          return entry;
        }
      }
      if (directory.equals(path.top())) {
        return null;
      }
    }
  }

  private Map<String, String> partitions(String name, Map<String, Map<String, String>> known) {
    return known.computeIfAbsent(
        name.substring(path.top().length(), name.lastIndexOf('/') + 1), Partitions::parse);
  }

  private String relative(String name) {
    return name.substring(path.directory().length());
  }

  private boolean isEntered(String directory) {
    String last = directory.substring(directory.lastIndexOf('/') + 1);
    return ENTERED.contains(last)
        || (!isHidden(relative(directory) + "/")
            && (path.glob() == null || path.glob().mayMatchBelow(relative(directory))));
  }

  private boolean isWanted(String name) {
    String relative = relative(name);
    return !isHidden(relative)
        && (path.glob() == null
            ? kind.matcher(name).region(name.lastIndexOf('/') + 1, name.length()).matches()
            : path.glob().matches(relative));
  }

  /** As Hive has it: what starts with a dot or an underscore is not data, but for a partition. */
  private static boolean isHidden(String name) {
    for (int start = 0, end = 0; end >= 0 && start < name.length(); start = end + 1) {
      end = name.indexOf('/', start);
      char first = name.charAt(start);
      if (first == '.'
          || (first == '_' && (end < 0 || !Partitions.isPartition(name.substring(start, end))))) {
        return true;
      }
    }
    return false;
  }

  /** As {@link #open}, for a source that keeps something other than the bytes in its cache. */
  public StoredFile openUnpinned(File file) {
    return new StoredFile(files.name(), store, file.entry, true, null);
  }

  /** One of a listing's files, to be read. It may block. */
  public StoredFile open(File file) throws IOException {
    boolean mayBeSwapped = path.root() instanceof Location.Directory && !files.isPinned();
    return files.file(
        store,
        file.exported != null && mayBeSwapped ? exportFiles.find(file.exported) : file.entry);
  }
}
