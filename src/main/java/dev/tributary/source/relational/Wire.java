package dev.tributary.source.relational;

import dev.tributary.batch.QueryException;
import dev.tributary.batch.QueryException.Code;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import io.netty.channel.ChannelDuplexHandler;
import io.netty.channel.ChannelHandlerContext;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Takes the rows out of what a server sends, and passes the rest on to the Vert.x client, which
 * ends the request or fails it. The client's own decoding boxes every value, and reads a date that
 * is not valid as NULL. All calls are on the connection's event loop.
 */
public abstract class Wire extends ChannelDuplexHandler {
  private static final int MAX_ROW_BYTES = 64 << 20;
  private static final int SMALL_BYTES = 8 << 10;
  private static final int LARGE_BYTES = 256 << 10;

  /** Parts that were given out view it, so what was read from it is never overwritten. */
  private ByteBuffer input = ByteBuffer.allocate(0);

  private int[] cells = new int[64];
  private int cellsUsed;
  private int received;
  private int result;
  private List<Shape> shapes = List.of();
  private Format format = Format.TEXT;
  private Consumer<Rows> reader = _ -> {};
  private @Nullable ChannelHandlerContext context;

  /** How a result's values are sent. */
  public interface Format {
    Format TEXT = (_, _, _, _) -> null;

    /** A value as the server's text, or null if these bytes are that already. */
    byte @Nullable [] text(Shape shape, byte[] bytes, int start, int length);
  }

  /**
   * Reads the message at the position of {@code input} and moves past it, or says false if it has
   * not all arrived.
   */
  protected abstract boolean read(ByteBuffer input);

  /** A result begins. */
  protected final void describe(List<Shape> columns, Format values) {
    flush();
    format = values;
    shapes = List.copyOf(columns);
    result++;
    emit();
  }

  /** Takes the next cell from the input. A length of -1 is NULL. */
  protected final void cell(int length) {
    if (cellsUsed == cells.length) {
      cells = Arrays.copyOf(cells, 2 * cellsUsed);
    }
    cells[cellsUsed++] = input.position();
    cells[cellsUsed++] = length;
    input.position(input.position() + Math.max(length, 0));
  }

  /** Gives a message to the client. */
  protected final void pass(int from, int to) {
    pass(Arrays.copyOfRange(input.array(), from, to));
  }

  protected final void pass(byte[] message) {
    flush();
    Objects.requireNonNull(context).fireChannelRead(Unpooled.wrappedBuffer(message));
  }

  /** Says who gets the results of the request that is about to be sent. */
  final void expect(Consumer<Rows> next) {
    reader = next;
    result = -1;
  }

  /** Lets go of what a large result needed. */
  final void rest() {
    reader = _ -> {};
    if (input.capacity() > SMALL_BYTES && !input.hasRemaining()) {
      input = ByteBuffer.allocate(0);
      cells = new int[64];
    }
  }

  @Override
  public final void channelRead(ChannelHandlerContext channel, Object message) {
    context = channel;
    ByteBuf arrived = (ByteBuf) message;
    try {
      append(arrived);
    } finally {
      arrived.release();
    }
    while (read(input)) {}
  }

  @Override
  public final void channelReadComplete(ChannelHandlerContext channel) {
    flush();
    channel.fireChannelReadComplete();
  }

  private void append(ByteBuf arrived) {
    int count = arrived.readableBytes();
    if (input.remaining() > MAX_ROW_BYTES) {
      throw new QueryException(
          Code.SOURCE_FAILED, "a row has more than " + (MAX_ROW_BYTES >> 20) + " MiB");
    }
    if (count > input.capacity() - input.limit()) {
      flush();
      int usual = Math.clamp(2L * input.capacity(), SMALL_BYTES, LARGE_BYTES);
      int size = Math.max(result < 0 ? SMALL_BYTES : usual, 2 * input.remaining() + count);
      input = ByteBuffer.allocate(size).put(input).flip();
    }
    arrived.readBytes(input.array(), input.limit(), count);
    input.limit(input.limit() + count);
    received += count;
  }

  private void flush() {
    if (cellsUsed > 0) {
      emit();
    }
  }

  private void emit() {
    Rows rows =
        new Rows(result, shapes, format, input.array(), Arrays.copyOf(cells, cellsUsed), received);
    cellsUsed = 0;
    received = 0;
    reader.accept(rows);
  }
}
