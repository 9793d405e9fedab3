package dev.tributary.format.parquet;

import io.airlift.compress.v3.Compressor;
import io.airlift.compress.v3.snappy.SnappyJavaCompressor;
import io.airlift.compress.v3.zstd.ZstdJavaCompressor;
import java.io.IOException;
import java.io.OutputStream;
import java.util.zip.GZIPOutputStream;
import org.apache.parquet.format.CompressionCodec;

/** How pages are compressed. None of them loads a library of its own. */
public enum Codec {
  ZSTD(CompressionCodec.ZSTD),
  SNAPPY(CompressionCodec.SNAPPY),
  GZIP(CompressionCodec.GZIP),
  NONE(CompressionCodec.UNCOMPRESSED);

  /** The magic number, and the flags of one segment whose size follows in four bytes. */
  private static final long ZSTD_HEADER = 0xA0_FD2FB528L;

  private static final int ZSTD_HEADER_BYTES = 5;
  private static final int ZSTD_BLOCK_BYTES = 128 << 10;

  final CompressionCodec id;

  Codec(CompressionCodec id) {
    this.id = id;
  }

  /** Replaces the contents of {@code out}. */
  void compress(Bytes page, Bytes out) throws IOException {
    out.clear();
    switch (this) {
      case ZSTD -> compress(new ZstdJavaCompressor(), page, out);
      case SNAPPY -> compress(new SnappyJavaCompressor(), page, out);
      case GZIP -> {
        try (OutputStream gzip = new GZIPOutputStream(out, 1 << 14)) {
          page.writeTo(gzip);
        }
      }
      case NONE -> page.writeTo(out);
    }
  }

  /** As {@link #compress}, for a page that is not expected to shrink. */
  void store(Bytes page, Bytes out) throws IOException {
    if (this != ZSTD) {
      compress(page, out);
      return;
    }
    // Every page must be a zstd frame, but a frame may be made of raw blocks.
    out.clear();
    out.reserve(ZSTD_HEADER_BYTES + Integer.BYTES);
    out.put(ZSTD_HEADER, ZSTD_HEADER_BYTES);
    out.put(page.length, Integer.BYTES);
    int at = 0;
    do {
      int size = Math.min(ZSTD_BLOCK_BYTES, page.length - at);
      out.reserve(3);
      out.put((long) size << 3 | (at + size == page.length ? 1 : 0), 3);
      out.write(page.array, at, size);
      at += size;
    } while (at < page.length);
  }

  private static void compress(Compressor compressor, Bytes page, Bytes out) {
    int most = compressor.maxCompressedLength(page.length);
    out.reserve(most);
    out.length = compressor.compress(page.array, 0, page.length, out.array, 0, most);
  }
}
