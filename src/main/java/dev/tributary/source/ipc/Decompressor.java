package dev.tributary.source.ipc;

import static dev.tributary.source.ipc.IpcDecoder.corrupt;

import dev.tributary.batch.Arena;
import dev.tributary.batch.Buffer;
import io.airlift.compress.v3.zstd.ZstdJavaDecompressor;
import org.apache.arrow.flatbuf.CompressionType;
import org.jspecify.annotations.Nullable;

/** Decompresses the buffers of one stream. Each starts with its plain length. */
final class Decompressor {
  private static final long NOT_COMPRESSED = -1;

  private @Nullable ZstdJavaDecompressor zstd;

  Buffer decompress(byte codec, Buffer buffer, Arena arena) {
    if (buffer.size() < 8) {
      throw corrupt("a compressed buffer has no length");
    }
    long length = buffer.getLong(0);
    Buffer packed = buffer.slice(8, buffer.size() - 8);
    if (length == NOT_COMPRESSED) {
      return packed;
    }
    if (length < 0 || length > IpcMessage.MAX_BODY) {
      throw corrupt("a compressed buffer claims " + length + " bytes");
    }
    Buffer plain = arena.allocate(length);
    if (length > 0) {
      switch (codec) {
        case CompressionType.LZ4_FRAME -> Lz4Frame.decode(packed, plain);
        case CompressionType.ZSTD -> decodeZstd(packed, plain);
        default -> throw corrupt("an unknown compression codec");
      }
    }
    return plain;
  }

  // The codec's other entry point takes memory segments, which the native image does without.
  private void decodeZstd(Buffer packed, Buffer plain) {
    if (zstd == null) {
      zstd = new ZstdJavaDecompressor();
    }
    byte[] input = new byte[(int) packed.size()];
    byte[] output = new byte[(int) plain.size()];
    packed.getBytes(0, input, 0, input.length);
    int length;
    try {
      length = zstd.decompress(input, 0, input.length, output, 0, output.length);
    } catch (RuntimeException e) {
      length = -1;
    }
    if (length != output.length) {
      throw corrupt("a malformed zstd frame");
    }
    plain.setBytes(0, output, 0, length);
  }
}
