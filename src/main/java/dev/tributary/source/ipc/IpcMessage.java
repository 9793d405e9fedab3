package dev.tributary.source.ipc;

import dev.tributary.batch.Arena;
import dev.tributary.batch.Buffer;
import dev.tributary.batch.Scope;
import io.netty.buffer.ByteBuf;
import java.nio.ByteBuffer;
import org.apache.arrow.flatbuf.Message;

/**
 * A flatbuffer header and its body, which is filled as it arrives. It has one owner; if that drops
 * it, the scope frees it.
 */
public final class IpcMessage implements AutoCloseable {
  /** The most that a header may take. */
  public static final int MAX_HEADER = 16 << 20;

  /** The most that a body, or one buffer of it once decompressed, may take. */
  public static final int MAX_BODY = Integer.MAX_VALUE - 16;

  private final byte[] header;
  private final Arena arena;
  private final Buffer body;
  private long filled;

  public IpcMessage(Scope scope, byte[] header, long bodyLength) {
    this.header = header;
    this.arena = scope.arena();
    this.body = arena.allocate(bodyLength);
  }

  /** A chunk's bytes, without a copy. */
  @SuppressWarnings("deprecation") // Vert.x 4 has no other way to them.
  public static ByteBuf bytesOf(io.vertx.core.buffer.Buffer chunk) {
    return chunk.getByteBuf();
  }

  /** Moves bytes from {@code input} to the body, and says whether it is now whole. */
  public boolean fill(ByteBuf input) {
    int count = (int) Math.min(input.readableBytes(), body.size() - filled);
    if (input.hasArray()) {
      body.setBytes(filled, input.array(), input.arrayOffset() + input.readerIndex(), count);
      input.skipBytes(count);
    } else if (count > 0) {
      input.readBytes(body.asByteBuffer(filled, count));
    }
    filled += count;
    return filled == body.size();
  }

  static Message parse(byte[] header) {
    return Message.getRootAsMessage(ByteBuffer.wrap(header));
  }

  Message header() {
    return parse(header);
  }

  Buffer body() {
    return body;
  }

  @Override
  public void close() {
    arena.close();
  }
}
