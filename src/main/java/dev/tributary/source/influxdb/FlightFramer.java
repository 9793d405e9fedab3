package dev.tributary.source.influxdb;

import dev.tributary.batch.Arena;
import dev.tributary.batch.Scope;
import dev.tributary.batch.Stage;
import dev.tributary.source.ipc.IpcMessage;
import io.grpc.Status.Code;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import io.vertx.core.buffer.Buffer;
import java.util.Objects;
import org.apache.arrow.flight.impl.Flight.FlightData;
import org.jspecify.annotations.Nullable;

/**
 * Reads gRPC's messages of FlightData as their bytes arrive, and copies each body straight into the
 * query's memory. Every field of FlightData is a tag, a length and that many bytes.
 */
final class FlightFramer implements Stage<Buffer, IpcMessage> {
  private static final int LENGTH_DELIMITED = 2;

  private enum State {
    PREFIX,
    TAG,
    LENGTH,
    HEADER,
    BODY,
    SKIP
  }

  private final Scope scope;
  private ByteBuf input = Unpooled.EMPTY_BUFFER;
  private State state = State.PREFIX;

  /** What is left of the gRPC message, and of its current field. */
  private long messageLeft;

  private int fieldLeft;
  private long field;

  /** The prefix or the varint that is being read, and how many of its bytes have been. */
  private long number;

  private int numberBytes;
  private byte[] header = {};
  private @Nullable IpcMessage message;

  FlightFramer(Scope scope) {
    this.scope = scope;
  }

  @Override
  public void add(Buffer chunk, Arena scratch) {
    input = IpcMessage.bytesOf(chunk);
  }

  @Override
  public @Nullable IpcMessage next(Arena scratch) {
    while (input.isReadable()) {
      switch (state) {
        case PREFIX -> readPrefix();
        case TAG, LENGTH -> readVarint();
        case HEADER, BODY, SKIP -> readField();
      }
      if (state == State.TAG && messageLeft == 0 && numberBytes == 0) {
        state = State.PREFIX;
        // A message may carry only metadata for the application.
        if (header.length > 0) {
          IpcMessage whole = message == null ? new IpcMessage(scope, header, 0) : message;
          message = null;
          header = new byte[0];
          return whole;
        }
      }
    }
    return null;
  }

  @Override
  public void finish(Arena scratch) {
    check(state == State.PREFIX && numberBytes == 0);
  }

  @Override
  public void close() {
    if (message != null) {
      message.close();
    }
  }

  private void readPrefix() {
    number = number << 8 | input.readUnsignedByte();
    if (++numberBytes == GrpcClient.PREFIX_BYTES) {
      // No compression was offered, so the flag above the length is 0.
      check(number <= IpcMessage.MAX_BODY);
      messageLeft = takeNumber();
      state = State.TAG;
    }
  }

  private void readVarint() {
    check(messageLeft-- > 0 && numberBytes < 5);
    byte part = input.readByte();
    number |= (part & 0x7fL) << (7 * numberBytes++);
    if (part < 0) {
      return;
    }
    long value = takeNumber();
    if (state == State.TAG) {
      check((value & 7) == LENGTH_DELIMITED);
      field = value >>> 3;
      state = State.LENGTH;
    } else {
      startField(value);
    }
  }

  private void startField(long length) {
    check(length <= messageLeft);
    messageLeft -= length;
    fieldLeft = (int) length;
    if (length == 0) {
      state = State.TAG;
    } else if (field == FlightData.DATA_HEADER_FIELD_NUMBER) {
      check(length <= IpcMessage.MAX_HEADER && header.length == 0);
      header = new byte[fieldLeft];
      state = State.HEADER;
    } else if (field == FlightData.DATA_BODY_FIELD_NUMBER) {
      check(header.length > 0 && message == null);
      message = new IpcMessage(scope, header, length);
      state = State.BODY;
    } else {
      state = State.SKIP;
    }
  }

  private void readField() {
    int count = Math.min(fieldLeft, input.readableBytes());
    if (state == State.HEADER) {
      input.readBytes(header, header.length - fieldLeft, count);
    } else if (state == State.BODY) {
      Objects.requireNonNull(message).fill(input);
    } else {
      input.skipBytes(count);
    }
    fieldLeft -= count;
    if (fieldLeft == 0) {
      state = State.TAG;
    }
  }

  private long takeNumber() {
    long value = number;
    number = 0;
    numberBytes = 0;
    return value;
  }

  private static void check(boolean wellFormed) {
    if (!wellFormed) {
      throw new GrpcStatus(Code.DATA_LOSS, "the answer is not well-formed Flight data", null);
    }
  }
}
