package dev.tributary.source.iceberg;

import com.google.common.cache.Cache;
import com.google.common.cache.CacheBuilder;
import com.google.common.primitives.Ints;
import dev.tributary.source.files.StoredFile;
import java.io.IOException;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.roaringbitmap.RoaringBitmap;

/**
 * What the position delete files and deletion vectors that were used last say. None ever changes.
 */
final class DeletedRows {
  private static final int HEAP_SHARE = 32;

  /** A bitmap on the heap takes up to about this many times the size that it reports. */
  private static final int GROWTH = 2;

  private static final int ENTRY_BYTES = 500;
  private static final int CONTAINER_BYTES = 64;

  /** A file may hold several vectors, each at its offset. */
  private record Key(Object file, @Nullable Long offset) {}

  private final Cache<Key, Map<String, RoaringBitmap>> known =
      CacheBuilder.newBuilder()
          .concurrencyLevel(1)
          .maximumWeight(Runtime.getRuntime().maxMemory() / HEAP_SHARE)
          .<Key, Map<String, RoaringBitmap>>weigher((_, byFile) -> weight(byFile))
          .build();

  /** The deleted rows by the location of their data file, which the caller must not change. */
  Map<String, RoaringBitmap> of(
      StoredFile file, @Nullable Long offset, IcebergSource.Work<Map<String, RoaringBitmap>> read)
      throws IOException {
    Key key = new Key(file.key(), offset);
    Map<String, RoaringBitmap> byFile = known.getIfPresent(key);
    if (byFile == null) {
      byFile = read.run();
      known.put(key, byFile);
    }
    return byFile;
  }

  private static int weight(Map<String, RoaringBitmap> byFile) {
    long bytes = ENTRY_BYTES;
    for (RoaringBitmap rows : byFile.values()) {
      bytes +=
          ENTRY_BYTES
              + GROWTH * rows.getLongSizeInBytes()
              + (long) CONTAINER_BYTES * rows.getContainerCount();
    }
    return Ints.saturatedCast(bytes);
  }
}
