package dev.tributary.storage;

import java.io.IOException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;

/** The files that a reader's listing has found so far, which must fit the heap. */
final class Listing {
  private static final int HEAP_BYTES_PER_FILE = 2048;

  private final List<Store.Entry> entries = new ArrayList<>();
  private final long limit;

  Listing() {
    this(Runtime.getRuntime().maxMemory() / HEAP_BYTES_PER_FILE);
  }

  Listing(long limit) {
    this.limit = limit;
  }

  void add(Store.Entry entry) throws IOException {
    if (entries.size() >= limit) {
      throw new IOException(
          "there are more than " + limit + " files; give a narrower path, or the heap more memory");
    }
    entries.add(entry);
  }

  List<Store.Entry> sorted() {
    entries.sort(Comparator.comparing(Store.Entry::name));
    return entries;
  }
}
