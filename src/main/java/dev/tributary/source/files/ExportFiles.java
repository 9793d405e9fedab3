package dev.tributary.source.files;

import dev.tributary.storage.ChangedException;
import dev.tributary.storage.Store;
import java.io.IOException;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Finds the version of an export's file in a directory, where a commit lets an old file's name
 * stand for its successor for a moment. That happens only once the manifest has dropped the name.
 */
final class ExportFiles {
  private record Names(String version, Set<String> names) {}

  private final Store store;
  private final SourceFiles source;

  /** Those of the last manifest that was found to be newer than a query's. */
  private volatile Names newer = new Names("", Set.of());

  ExportFiles(Store store, SourceFiles source) {
    this.store = store;
    this.source = source;
  }

  Store.Entry find(Export.File file) throws IOException {
    String name = file.entry().name();
    Store.Entry entry = store.find(name);
    Store.Entry manifest = store.find(file.manifest().name());
    if (entry == null
        || manifest == null
        || !(manifest.version().equals(file.manifest().version())
            || names(manifest).contains(name))) {
      throw new ChangedException(name);
    }
    return entry;
  }

  private Set<String> names(Store.Entry manifest) throws IOException {
    Names known = newer;
    if (!known.version.equals(manifest.version())) {
      Stream<Export.File> files = Export.read(store, manifest, source).files().stream();
      known =
          new Names(
              manifest.version(), files.map(it -> it.entry().name()).collect(Collectors.toSet()));
      newer = known;
    }
    return known.names;
  }
}
