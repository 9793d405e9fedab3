package dev.tributary.source.csv;

import com.google.common.cache.Cache;
import com.google.common.cache.CacheBuilder;
import dev.tributary.source.csv.CsvTable.Decoding;
import java.io.IOException;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** The decoded rows of small files, which all CSV sources share. */
final class ChunkCache {
  /** Decodes a file, or gives null if it is too large. */
  interface Decoder {
    @Nullable List<Chunk> decode() throws IOException;
  }

  private record Entry(@Nullable List<Chunk> rows) {}

  private final long bytes;
  private final Cache<Decoding, Entry> cache;

  ChunkCache(long bytes) {
    this.bytes = bytes;
    // Caffeine finds its weighted cache by reflection, which Quarkus does not register.
    this.cache =
        CacheBuilder.newBuilder()
            .concurrencyLevel(1)
            .maximumWeight(bytes)
            .<Decoding, Entry>weigher((_, chunks) -> chunks.rows == null ? 0 : weigh(chunks.rows))
            .build();
  }

  static int weigh(List<Chunk> chunks) {
    return chunks.stream().mapToInt(Chunk::bytes).sum();
  }

  long bytes() {
    return bytes;
  }

  /** Requests that come at once decode a file once. */
  @Nullable List<Chunk> get(Decoding file, Decoder decoder) throws IOException {
    synchronized (file.snapshot()) {
      Entry chunks = cache.getIfPresent(file);
      if (chunks == null) {
        chunks = new Entry(decoder.decode());
        cache.put(file, chunks);
      }
      return chunks.rows;
    }
  }

  void forget(Set<Decoding> files) {
    cache.invalidateAll(files);
  }
}
