package dev.tributary.api;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.zip.Deflater;
import java.util.zip.GZIPOutputStream;

/** Compresses one body, a piece at a time. Netty's own compressor would hold up the event loop. */
final class Gzip implements AutoCloseable {
  /** A smaller body fits one packet as it is. */
  static final int MIN_BYTES = 1024;

  /** Compressing more than this is not for an event loop. */
  static final int HEAVY_BYTES = 32 << 10;

  private final ByteArrayOutputStream pending = new ByteArrayOutputStream();
  private final Fast stream;

  Gzip() {
    try {
      stream = new Fast(pending);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  static byte[] whole(byte[] body) {
    try (Gzip gzip = new Gzip()) {
      return gzip.compress(Unpooled.wrappedBuffer(body), true);
    }
  }

  /** Reads all of {@code plain}, and gives what a reader needs to get it back. */
  byte[] compress(ByteBuf plain, boolean last) {
    try {
      plain.readBytes(stream, plain.readableBytes());
      if (last) {
        stream.finish();
      } else {
        stream.flush();
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    byte[] compressed = pending.toByteArray();
    pending.reset();
    return compressed;
  }

  @Override
  public void close() {
    stream.free();
  }

  private static final class Fast extends GZIPOutputStream {
    Fast(ByteArrayOutputStream out) throws IOException {
      super(out, 8192, true);
      def.setLevel(Deflater.BEST_SPEED);
    }

    void free() {
      def.end();
    }
  }
}
