package dev.tributary.source.iceberg;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import com.google.common.cache.Cache;
import com.google.common.hash.HashCode;
import com.google.common.hash.Hashing;
import dev.tributary.source.files.SourceFiles;
import dev.tributary.source.files.StoredFile;
import dev.tributary.storage.ChangedException;
import dev.tributary.storage.Location;
import dev.tributary.storage.Patience;
import dev.tributary.storage.Store;
import dev.tributary.storage.Store.Entry;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.function.BooleanSupplier;
import org.apache.iceberg.ContentFile;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.TableMetadataParser;
import org.apache.iceberg.TableProperties;
import org.apache.iceberg.inmemory.InMemoryInputFile;
import org.apache.iceberg.io.FileIO;
import org.jspecify.annotations.Nullable;

/** The way to one table's files. It is safe on any thread, and its methods block. */
final class Warehouse {
  private static final String METADATA = "metadata/";

  private final TableAddress address;
  private final SourceFiles files;
  private final Cache<Place, byte[]> manifests;
  private final Limits limits;
  private volatile @Nullable Seen seen;

  /** A file that the metadata names. */
  record Place(Store store, String name) {}

  /**
   * A table's metadata directory.
   *
   * @param entries the files that tell which version is current
   * @param all the others too
   */
  private record Listing(String directory, List<Entry> entries, List<Entry> all) {}

  private record Seen(
      String directory,
      List<Entry> entries,
      MetadataFiles.Choice choice,
      HashCode digest,
      TableVersion version) {}

  Warehouse(
      TableAddress address, SourceFiles files, Cache<Place, byte[]> manifests, Limits limits) {
    this.address = address;
    this.files = files;
    this.manifests = manifests;
    this.limits = limits;
  }

  /** The table as it is now. While no metadata file changes, that costs one listing. */
  TableVersion current() throws IOException {
    Seen last = seen;
    if (last != null && files.isPinned()) {
      return last.version();
    }
    Listing listing = last == null ? null : list(last.directory());
    if (listing == null) {
      listing = search();
    }
    Seen now =
        last != null
                && last.entries().equals(listing.entries())
                && last.entries().stream().allMatch(Entry::settled)
            ? last
            : see(listing, listing.entries(), last);
    if (now.choice().ground() == MetadataFiles.Ground.NEWEST) {
      refuseAbandoned(now, listing);
    }
    seen = now;
    return now.version();
  }

  /** A writer whose commit failed may leave the metadata file, but remove its manifest list. */
  private void refuseAbandoned(Seen now, Listing listing) throws IOException {
    Snapshot snapshot = now.version().metadata().currentSnapshot();
    if (snapshot == null || snapshot.manifestListLocation() == null) {
      return;
    }
    Place list = place(now.version(), snapshot.manifestListLocation());
    if (listing.all().stream().anyMatch(it -> it.name().equals(list.name()))
        || list.store().find(list.name()) != null) {
      return;
    }
    Listing again = list(listing.directory());
    if (again == null || !again.entries().equals(listing.entries())) {
      throw new ChangedException(list.name());
    }
    throw MetadataFiles.ambiguous(
        List.of(now.choice().current()),
        " is the newest, but its manifest list is missing, as after a commit that failed");
  }

  private Seen see(Listing listing, List<Entry> candidates, @Nullable Seen last)
      throws IOException {
    MetadataFiles.Choice choice = choose(candidates);
    Entry file = choice.current();
    HashCode digest;
    TableVersion version;
    try {
      byte[] content = content(file);
      // A file's time cannot tell at once that it is the same, and its version holds much work.
      digest = Hashing.sha256().newHasher().putUnencodedChars(file.name()).putBytes(content).hash();
      version =
          last != null && last.digest().equals(digest)
              ? last.version()
              : version(listing.directory(), file, content);
    } catch (TableException | ChangedException e) {
      // On a disk a catalog writes the file in place, and commits it only when it is whole.
      boolean partial =
          e instanceof ChangedException || e.getCause() instanceof UncheckedIOException;
      if (!partial
          || file.settled()
          || choice.ground() == MetadataFiles.Ground.NAMED
          || choice.witnesses().isEmpty()) {
        throw e;
      }
      return see(listing, candidates.stream().filter(it -> !it.equals(file)).toList(), last);
    }
    if (last == null || !last.digest().equals(digest) || !last.choice().equals(choice)) {
      hearWitnesses(version.metadata(), choice);
    }
    return new Seen(listing.directory(), listing.entries(), choice, digest, version);
  }

  private TableVersion version(String directory, Entry file, byte[] content) throws IOException {
    TableMetadata metadata = parse(file, content);
    return MetadataIo.call(file.name(), () -> new TableVersion(directory, metadata, limits));
  }

  private Store store() {
    return files.store(address.root());
  }

  private @Nullable Listing list(String directory) throws IOException {
    if (address.file() != null) {
      Entry file = store().find(address.file());
      return file == null ? null : new Listing(directory, List.of(file), List.of(file));
    }
    String prefix = directory + METADATA;
    List<Entry> all = store().list(prefix, _ -> false);
    List<Entry> entries =
        all.stream()
            .filter(it -> it.name().indexOf('/', prefix.length()) < 0 && MetadataFiles.matters(it))
            .toList();
    return entries.isEmpty() ? null : new Listing(directory, entries, all);
  }

  private Listing search() throws IOException {
    List<Listing> found = new ArrayList<>();
    IOException failure = null;
    for (String directory : address.directories()) {
      try {
        Listing listing = list(directory);
        if (listing != null) {
          found.add(listing);
        }
      } catch (IOException e) {
        // A bucket's policy may open only the table's own prefix.
        failure = failure == null ? e : failure;
      }
    }
    if (found.size() > 1) {
      throw new TableException(
          "there is a table in each of "
              + found.stream().map(Listing::directory).collect(joining(" and "))
              + "; give the directory of one as the path");
    }
    if (found.isEmpty()) {
      String sought =
          address.file() != null
              ? address.file()
              : address.directories().stream().map(it -> it + METADATA).collect(joining(" or "));
      throw failure != null ? failure : new IOException("there is no table metadata at " + sought);
    }
    return found.getFirst();
  }

  private MetadataFiles.Choice choose(List<Entry> entries) throws IOException {
    if (address.file() != null) {
      return new MetadataFiles.Choice(entries.getFirst(), MetadataFiles.Ground.NAMED, List.of());
    }
    String hint = "";
    for (Entry entry : entries) {
      // The read fails if the hint is newer than the listing, which may lack what it names.
      if (MetadataFiles.base(entry).equals(MetadataFiles.HINT)) {
        hint = new String(content(entry), UTF_8).strip();
      }
    }
    return new MetadataFiles(entries).choose(hint);
  }

  private void hearWitnesses(TableMetadata metadata, MetadataFiles.Choice choice)
      throws IOException {
    for (Entry witness : choice.witnesses()) {
      TableMetadata other;
      try {
        other = parse(witness, content(witness));
      } catch (TableException | ChangedException e) {
        // What a failed commit left, or what a later one has just cleared away.
        continue;
      }
      MetadataFiles.hear(choice, metadata, witness, other);
    }
  }

  private static TableMetadata parse(Entry file, byte[] content) throws IOException {
    InMemoryInputFile input = new InMemoryInputFile(file.name(), content);
    return MetadataIo.call(file.name(), () -> TableMetadataParser.read(input));
  }

  private byte[] content(Entry file) throws IOException {
    if (file.bytes() > limits.metadataBytes()) {
      throw new TableException(
          "%s is larger than %d bytes; expire old snapshots, or give the heap more memory"
              .formatted(file.name(), limits.metadataBytes()));
    }
    return store().read(file, 0, (int) file.bytes());
  }

  /** For the library, which reads on threads of its own until nobody waits. */
  FileIO io(TableVersion version, BooleanSupplier abandoned) {
    return new MetadataIo(
        location -> Patience.until(abandoned, () -> manifest(place(version, location))));
  }

  private byte[] manifest(Place place) throws IOException {
    byte[] known = manifests.getIfPresent(place);
    if (known != null) {
      return known;
    }
    Store.Versioned file = place.store().read(place.name());
    if (file == null) {
      throw new ChangedException(place.name());
    }
    AvroFiles.check(place.name(), file.content());
    manifests.put(place, file.content());
    return file.content();
  }

  /** One of them may be damaged, and be restored. */
  void forgetManifests() {
    Store own = store();
    manifests.asMap().keySet().removeIf(place -> place.store().equals(own));
  }

  StoredFile file(TableVersion version, ContentFile<?> file) throws IOException {
    Place place = place(version, file.location());
    // add_files takes in files of any name, and a name that was deleted may come again.
    return files
        .file(place.store(), new Entry(place.name(), file.fileSizeInBytes()))
        .withEdition(version.metadata().uuid() + " " + file.fileSequenceNumber());
  }

  /** What lies in the table's own directory is sought where that is now, if it was moved. */
  private Place place(TableVersion version, String location) {
    String path = TableAddress.plain(location);
    TableMetadata metadata = version.metadata();
    String home = TableAddress.plain(metadata.location() + "/");
    if (path.startsWith(home)
        && !metadata.properties().containsKey(TableProperties.WRITE_METADATA_LOCATION)) {
      return new Place(store(), version.directory() + path.substring(home.length()));
    }
    int key = path.indexOf('/', "s3://".length());
    if (address.root() instanceof Location.Bucket && path.startsWith("s3://") && key > 0) {
      return new Place(
          files.store(Location.parse(path.substring(0, key))), path.substring(key + 1));
    }
    if (address.root() instanceof Location.Directory && path.startsWith("/")) {
      return new Place(files.store(new Location.Directory(Path.of("/"))), path.substring(1));
    }
    throw TableException.unsupported("a file in another kind of storage, " + location);
  }
}
