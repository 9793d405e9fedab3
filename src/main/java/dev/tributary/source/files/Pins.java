package dev.tributary.source.files;

import java.io.IOException;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.atomic.AtomicLong;

/** The files that one source with {@code enable_cache} keeps in memory, as they are stored. */
final class Pins {
  /** All sources together may have this share of the heap. */
  private static final int HEAP_SHARE = 4;

  private static final AtomicLong ALL_BYTES = new AtomicLong();

  private final Map<Object, StoredFile> files = new HashMap<>();
  private boolean closed;

  StoredFile of(StoredFile file) throws IOException {
    synchronized (this) {
      StoredFile known = files.get(file.key());
      if (known != null) {
        return known;
      }
    }
    long limit = Runtime.getRuntime().maxMemory() / HEAP_SHARE;
    boolean kept = false;
    try {
      if (ALL_BYTES.addAndGet(file.bytes()) > limit) {
        throw file.fault(
            "the files are too large for enable_cache, which may hold %d MiB; turn that off, or give the heap more memory"
                .formatted(limit >> 20));
      }
      StoredFile loaded = file.load();
      synchronized (this) {
        kept = !closed && files.putIfAbsent(file.key(), loaded) == null;
      }
      return loaded;
    } finally {
      ALL_BYTES.addAndGet(kept ? 0 : -file.bytes());
    }
  }

  synchronized void close() {
    closed = true;
    files.values().forEach(file -> ALL_BYTES.addAndGet(-file.bytes()));
    files.clear();
  }
}
