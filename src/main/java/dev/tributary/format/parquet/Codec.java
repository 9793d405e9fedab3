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

  private static void compress(Compressor compressor, Bytes page, Bytes out) {
    int most = compressor.maxCompressedLength(page.length);
    out.reserve(most);
    out.length = compressor.compress(page.array, 0, page.length, out.array, 0, most);
  }
}
