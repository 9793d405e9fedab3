package dev.tributary.source.parquet;

import com.google.common.cache.Cache;
import com.google.common.cache.CacheBuilder;
import dev.tributary.batch.Batch;
import dev.tributary.batch.Column;
import dev.tributary.batch.Type;
import dev.tributary.source.files.Bounds;
import dev.tributary.source.files.StoredFile;
import java.util.concurrent.atomic.AtomicReferenceArray;
import org.jspecify.annotations.Nullable;

/**
 * The bounds of numbers and times in each run of {@link #ROWS} rows, as queries have found them.
 * Many writers make row groups of millions of rows, whose statistics leave a lookup all of those to
 * decode, and say nothing of NaN. It is safe on any thread.
 */
final class Zones {
  static final int ROWS = Batch.TARGET_ROWS;

  private static final long MAX_GROUP_ROWS = 1 << 28;
  private static final int HEAP_SHARE = 64;
  private static final int BYTES_PER_ZONE = 88;
  private static final int BYTES_PER_CHUNK = 400;

  /** One column of one row group of one version of a file, as it is read in a type. */
  record Key(Object file, long firstRow, int leaf, Type type) {}

  private final Cache<Key, AtomicReferenceArray<@Nullable Bounds>> chunks =
      CacheBuilder.newBuilder()
          .concurrencyLevel(1)
          .maximumWeight(Runtime.getRuntime().maxMemory() / HEAP_SHARE)
          .<Key, AtomicReferenceArray<@Nullable Bounds>>weigher(
              (_, zones) -> BYTES_PER_CHUNK + zones.length() * BYTES_PER_ZONE)
          .build();

  /** Null for a column of which nothing is remembered. */
  static @Nullable Key key(StoredFile file, Footer.Group group, Wanted wanted) {
    Type type = wanted.type();
    return wanted instanceof Wanted.Stored stored
            && (type.layout() == Type.Layout.LONG || type.isFloat())
            && file.isSettled()
            && group.rows() <= MAX_GROUP_ROWS
        ? new Key(file.key(), group.first(), stored.node().leaf.index(), type)
        : null;
  }

  @Nullable AtomicReferenceArray<@Nullable Bounds> find(Key key) {
    return chunks.getIfPresent(key);
  }

  AtomicReferenceArray<@Nullable Bounds> findOrAdd(Key key, long rows) {
    return chunks
        .asMap()
        .computeIfAbsent(key, _ -> new AtomicReferenceArray<>((int) Math.ceilDiv(rows, ROWS)));
  }

  /** The exact bounds of a column that has a {@link #key}. */
  static Bounds measure(Column column) {
    // With these bits flipped in a negative float, its word sorts as it does.
    long flip = column.type().isFloat() ? Long.MAX_VALUE : 0;
    long least = Long.MAX_VALUE;
    long greatest = Long.MIN_VALUE;
    boolean hasNull = false;
    for (int row = 0; row < column.length(); row++) {
      if (column.isNull(row)) {
        hasNull = true;
      } else {
        long word = flipped(column.values().getLong(row), flip);
        least = Math.min(least, word);
        greatest = Math.max(greatest, word);
      }
    }
    if (least > greatest) {
      return Bounds.of(null);
    }
    if (flip == 0) {
      return new Bounds(least, greatest, hasNull, true);
    }
    // A NaN lies beyond the infinity of its sign.
    double low = Double.longBitsToDouble(flipped(least, flip));
    double high = Double.longBitsToDouble(flipped(greatest, flip));
    return new Bounds(
        Double.isNaN(low) ? null : low,
        Double.isNaN(low) || Double.isNaN(high) ? null : high,
        hasNull,
        true);
  }

  private static long flipped(long word, long flip) {
    return word ^ (word >> 63 & flip);
  }
}
