package dev.tributary.source.ipc;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.tributary.batch.Arena;
import dev.tributary.batch.Scope;
import dev.tributary.batch.Stage;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import io.vertx.core.buffer.Buffer;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.Objects;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;

/**
 * Cuts a byte stream into messages. A server's error text can complete a half-sent body, so a
 * message is passed on only once the marker that follows it has been seen.
 */
final class IpcFramer implements Stage<Buffer, IpcMessage> {
  private static final int TAIL_BYTES = 16 << 10;
  private static final int CONTINUATION = -1;

  private enum State {
    MARKER,
    LENGTH,
    HEADER,
    BODY,
    ENDED,
    STRAY
  }

  private final Scope scope;
  private final ArrowStream.Broken broken;
  private final AtomicReference<Throwable> transportFailure;
  private final Deque<Buffer> tail = new ArrayDeque<>();
  private long tailBytes;
  private long strayBytes;
  private State state = State.MARKER;
  private ByteBuf input = Unpooled.EMPTY_BUFFER;
  private ByteBuf part = part(4);
  private @Nullable IpcMessage message;

  IpcFramer(Scope scope, ArrowStream.Broken broken, AtomicReference<Throwable> transportFailure) {
    this.scope = scope;
    this.broken = broken;
    this.transportFailure = transportFailure;
  }

  @Override
  public void add(Buffer chunk, Arena scratch) {
    input = IpcMessage.bytesOf(chunk);
    tail.addLast(chunk);
    tailBytes += chunk.length();
    while (tailBytes - tail.getFirst().length() >= TAIL_BYTES) {
      tailBytes -= tail.removeFirst().length();
    }
  }

  @Override
  public @Nullable IpcMessage next(Arena scratch) {
    while (input.isReadable()) {
      switch (state) {
        case MARKER -> {
          if (fillPart() && markerRead() && message != null) {
            IpcMessage whole = message;
            message = null;
            return whole;
          }
        }
        case LENGTH -> {
          if (fillPart()) {
            lengthRead(part.getIntLE(0));
          }
        }
        case HEADER -> {
          if (fillPart()) {
            headerRead(part.array());
          }
        }
        case BODY -> {
          if (Objects.requireNonNull(message).fill(input)) {
            expect(State.MARKER, 4);
          }
        }
        case ENDED, STRAY -> skipStray();
      }
    }
    return null;
  }

  @Override
  public void finish(Arena scratch) {
    if (state != State.ENDED || transportFailure.get() != null) {
      throw failure();
    }
  }

  @Override
  public void close() {
    if (message != null) {
      message.close();
    }
  }

  private boolean markerRead() {
    boolean found = part.getIntLE(0) == CONTINUATION;
    expect(found ? State.LENGTH : State.STRAY, 4);
    return found;
  }

  private void lengthRead(int length) {
    if (length > 0 && length <= IpcMessage.MAX_HEADER) {
      expect(State.HEADER, length);
    } else {
      state = length == 0 ? State.ENDED : State.STRAY;
    }
  }

  private void headerRead(byte[] header) {
    long length;
    try {
      length = IpcMessage.parse(header).bodyLength();
    } catch (IndexOutOfBoundsException e) {
      length = -1;
    }
    if (length < 0 || length > IpcMessage.MAX_BODY) {
      state = State.STRAY;
    } else {
      message = new IpcMessage(scope, header, length);
      state = State.BODY;
    }
  }

  /** Reads on to the end of what may be an error's text. */
  private void skipStray() {
    state = State.STRAY;
    strayBytes += input.readableBytes();
    input.skipBytes(input.readableBytes());
    if (strayBytes > TAIL_BYTES) {
      throw failure();
    }
  }

  private void expect(State next, int bytes) {
    state = next;
    part = part(bytes);
  }

  private static ByteBuf part(int bytes) {
    return Unpooled.wrappedBuffer(new byte[bytes]).clear();
  }

  private boolean fillPart() {
    part.writeBytes(input, Math.min(input.readableBytes(), part.writableBytes()));
    return !part.isWritable();
  }

  private RuntimeException failure() {
    Buffer all = Buffer.buffer();
    tail.forEach(all::appendBuffer);
    byte[] last = all.getBytes(Math.max(0, all.length() - TAIL_BYTES), all.length());
    return broken.explain(new String(last, UTF_8), transportFailure.get());
  }
}
