package dev.tributary.source.parquet;

import dev.tributary.batch.Arena;
import dev.tributary.batch.Buffer;
import io.airlift.compress.v3.Decompressor;
import io.airlift.compress.v3.lz4.Lz4JavaDecompressor;
import io.airlift.compress.v3.zstd.ZstdJavaDecompressor;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.lang.ref.WeakReference;
import java.nio.ByteBuffer;
import java.util.zip.GZIPInputStream;
import org.apache.parquet.format.CompressionCodec;
import org.brotli.dec.BrotliInputStream;
import org.jspecify.annotations.Nullable;

/**
 * Decompresses pages, in pure Java. The library's entry points for memory segments are of no use in
 * the native image, so but for Snappy a page passes through two arrays on the heap.
 */
final class Codecs {
  /** Weak, so that a thread reuses its arrays during a scan and keeps none afterwards. */
  private static final ThreadLocal<WeakReference<Codecs>> SPARE = new ThreadLocal<>();

  private byte[] packed = {};
  private byte[] plain = {};
  private @Nullable Decompressor zstd;

  private Codecs() {}

  /** A page of this size, whose first bytes, the levels, are not compressed. */
  static Buffer decompress(
      CompressionCodec codec, Buffer stored, long levels, int size, Arena arena) {
    Buffer from = stored.slice(levels, stored.size() - levels);
    long plain = size - levels;
    Buffer page = arena.allocate((long) size + Snappy.SLACK);
    page.copy(0, stored, 0, levels);
    Buffer to = page.slice(levels, plain);
    if (codec == CompressionCodec.UNCOMPRESSED) {
      Unreadable.require(from.size() == plain, "a page's sizes differ");
      to.copy(0, from, 0, plain);
    } else if (plain > 0 && codec == CompressionCodec.SNAPPY) {
      Unreadable.require(
          Snappy.decode(from, page.slice(levels, plain + Snappy.SLACK)),
          "a page is not valid SNAPPY");
    } else if (plain > 0) {
      WeakReference<Codecs> spare = SPARE.get();
      Codecs codecs = spare == null ? null : spare.get();
      if (codecs == null) {
        codecs = new Codecs();
        SPARE.set(new WeakReference<>(codecs));
      }
      codecs.run(codec, from, to);
    }
    return page.slice(0, size);
  }

  private void run(CompressionCodec codec, Buffer from, Buffer to) {
    if (codec == CompressionCodec.LZO) {
      throw new Unreadable("the compression LZO is not supported");
    }
    int length = (int) from.size();
    int size = (int) to.size();
    packed = atLeast(packed, length);
    plain = atLeast(plain, size);
    from.getBytes(0, packed, 0, length);
    int produced;
    try {
      produced = inflate(codec, length, size);
    } catch (IOException | RuntimeException e) {
      produced = -1;
    }
    if (produced != size) {
      throw Unreadable.damaged("a page is not valid " + codec);
    }
    to.setBytes(0, plain, 0, size);
  }

  private static byte[] atLeast(byte[] array, int size) {
    return array.length >= size ? array : new byte[size + size / 8];
  }

  private int inflate(CompressionCodec codec, int length, int size) throws IOException {
    InputStream bytes = new ByteArrayInputStream(packed, 0, length);
    return switch (codec) {
      case GZIP -> drain(new GZIPInputStream(bytes, 1 << 14), size);
      case BROTLI -> drain(new BrotliInputStream(bytes), size);
      case ZSTD -> {
        zstd = zstd == null ? new ZstdJavaDecompressor() : zstd;
        yield zstd.decompress(packed, 0, length, plain, 0, size);
      }
      default ->
          codec == CompressionCodec.LZ4 && isHadoopFramed(length, size)
              ? hadoopLz4(length)
              : new Lz4JavaDecompressor().decompress(packed, 0, length, plain, 0, size);
    };
  }

  private int drain(InputStream stream, int size) throws IOException {
    try (stream) {
      int count = stream.readNBytes(plain, 0, size);
      return stream.read() < 0 ? count : -1;
    }
  }

  /** Writers disagree on what LZ4 means: one bare block, or blocks behind their two sizes. */
  private boolean isHadoopFramed(int length, int size) {
    ByteBuffer sizes = ByteBuffer.wrap(packed);
    long at = 0;
    long total = 0;
    while (at + 8 <= length) {
      total += Integer.toUnsignedLong(sizes.getInt((int) at));
      at += 8 + Integer.toUnsignedLong(sizes.getInt((int) at + 4));
    }
    return at == length && total == size;
  }

  private int hadoopLz4(int length) {
    ByteBuffer sizes = ByteBuffer.wrap(packed);
    int produced = 0;
    for (int at = 0; at < length; at += 8 + sizes.getInt(at + 4)) {
      produced +=
          new Lz4JavaDecompressor()
              .decompress(packed, at + 8, sizes.getInt(at + 4), plain, produced, sizes.getInt(at));
    }
    return produced;
  }
}
