package dev.tributary.api;

import com.google.common.hash.Hashing;
import dev.tributary.format.Format;
import io.netty.buffer.Unpooled;
import io.smallrye.mutiny.Multi;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A whole body, ready to be sent as it is or compressed. */
final class CachedResult {
  /** Netty copies what it is given, so a slow reader is given little at a time. */
  static final int PIECE_BYTES = 64 << 10;

  private final Body body;
  private final byte @Nullable [] compressed;
  private final String tag;

  CachedResult(Body body, Format format) {
    byte[] bytes = body.bytes();
    this.body = body;
    this.compressed =
        format.isCompressible() && bytes.length >= Gzip.MIN_BYTES ? Gzip.whole(bytes) : null;
    String hash = Hashing.sha256().hashBytes(bytes, 0, format.steadyBytes(bytes)).toString();
    this.tag =
        '"' + hash.substring(0, 32) + (Boolean.TRUE.equals(body.truncated()) ? "-cut\"" : '"');
  }

  int size() {
    return body.bytes().length + (compressed == null ? 0 : compressed.length);
  }

  /** Weak, since it leaves out the envelope's times and the compression. */
  String etag() {
    return "W/" + tag;
  }

  boolean matches(List<String> ifNoneMatch) {
    return ifNoneMatch.stream()
        .flatMap(line -> Arrays.stream(line.split(",", -1)))
        .map(String::strip)
        .anyMatch(offered -> offered.equals("*") || offered.equals(tag) || offered.equals(etag()));
  }

  int length(boolean gzip) {
    return bytes(gzip).length;
  }

  Chunk piece(boolean gzip, int index) {
    byte[] bytes = bytes(gzip);
    int from = index * PIECE_BYTES;
    int count = Math.min(PIECE_BYTES, bytes.length - from);
    return new Chunk(
        Unpooled.wrappedBuffer(bytes, from, count),
        from + count == bytes.length,
        gzip && compressed != null,
        body.truncated());
  }

  Multi<Chunk> chunks(boolean gzip) {
    int count = Math.max(1, Math.ceilDiv(length(gzip), PIECE_BYTES));
    return Multi.createFrom().range(0, count).map(index -> piece(gzip, index));
  }

  private byte[] bytes(boolean gzip) {
    return gzip && compressed != null ? compressed : body.bytes();
  }
}
