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
import java.util.Objects;
import java.util.function.BooleanSupplier;
import org.apache.iceberg.ContentFile;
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

  /** What matters of a table directory's metadata files. */
  private record Listing(String directory, List<Entry> entries) {}

  private record Seen(
      Listing listing, List<Entry> witnesses, HashCode digest, TableVersion version) {}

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
    Listing listing = last == null ? null : list(last.listing().directory());
    if (listing == null) {
      listing = search();
    }
    if (last != null
        && last.listing().equals(listing)
        && last.listing().entries().stream().allMatch(Entry::settled)) {
      return last.version();
    }
    Seen now = see(listing, listing.entries(), last);
    seen = now;
    return now.version();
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
      // A choice without witnesses is of the only file, or of one that was asked for by name.
      boolean partial =
          e instanceof ChangedException || e.getCause() instanceof UncheckedIOException;
      if (!partial || file.settled() || choice.witnesses().isEmpty()) {
        throw e;
      }
      return see(listing, candidates.stream().filter(it -> !it.equals(file)).toList(), last);
    }
    if (last == null
        || !last.digest().equals(digest)
        || !last.witnesses().equals(choice.witnesses())) {
      refuseDroppedTable(version.metadata(), choice);
    }
    return new Seen(listing, choice.witnesses(), digest, version);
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
      return file == null ? null : new Listing(directory, List.of(file));
    }
    String prefix = directory + METADATA;
    List<Entry> entries =
        store().list(prefix, _ -> false).stream()
            .filter(it -> it.name().indexOf('/', prefix.length()) < 0 && MetadataFiles.matters(it))
            .toList();
    return entries.isEmpty() ? null : new Listing(directory, entries);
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
      return new MetadataFiles.Choice(entries.getFirst(), List.of());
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

  /** Two tables that had one directory had it one after the other. */
  private void refuseDroppedTable(TableMetadata metadata, MetadataFiles.Choice choice)
      throws IOException {
    for (Entry witness : choice.witnesses()) {
      TableMetadata other;
      try {
        other = parse(witness, content(witness));
      } catch (TableException | ChangedException e) {
        // What a failed commit left, or what a later one has just cleared away.
        continue;
      }
      if (!Objects.equals(other.uuid(), metadata.uuid())
          && other.lastUpdatedMillis() >= metadata.lastUpdatedMillis()) {
        throw MetadataFiles.ambiguous(
            List.of(choice.current(), witness), " are of a dropped table and of its successor");
      }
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
    return files.file(place.store(), new Entry(place.name(), file.fileSizeInBytes()));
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
