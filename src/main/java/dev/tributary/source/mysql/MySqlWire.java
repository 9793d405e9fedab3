package dev.tributary.source.mysql;

import dev.tributary.batch.QueryException;
import dev.tributary.batch.QueryException.Code;
import dev.tributary.source.relational.Shape;
import dev.tributary.source.relational.Wire;
import io.netty.buffer.ByteBuf;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelPromise;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A packet is three bytes of length, a sequence number and a payload. Of a query's answer the
 * client is passed only OK and error packets, so a server can never have it upload a local file.
 */
final class MySqlWire extends Wire {
  private static final int HEADER = 4;
  private static final int FULL_PACKET = 0xffffff;
  private static final int OK = 0x00;
  private static final int NULL = 0xfb;
  private static final int END = 0xfe;
  private static final int ERROR = 0xff;
  private static final int SHORTEST_OK = 7;
  private static final int PREPARE = 0x16;
  private static final int EXECUTE = 0x17;
  private static final int FETCH = 0x1c;

  /** The other flags tell of keys and defaults, on which no statement depends. */
  private static final int FLAGS =
      MySqlTypes.NOT_NULL | MySqlTypes.UNSIGNED | MySqlTypes.ENUM_OR_SET;

  private final List<Shape> shapes = new ArrayList<>();

  /** The columns of the result that has begun, or 0 between results. */
  private int columns;

  /** What is being answered. The client sends one command at a time. */
  private int command;

  /** Why the cursor did not open. */
  private byte @Nullable [] failure;

  @Override
  public void write(ChannelHandlerContext channel, Object message, ChannelPromise promise) {
    if (message instanceof ByteBuf packet
        && packet.readableBytes() > HEADER
        && packet.getByte(packet.readerIndex() + HEADER - 1) == 0) {
      command = packet.getByte(packet.readerIndex() + HEADER);
      columns = command == FETCH ? shapes.size() : 0;
    }
    var _ = channel.write(message, promise);
  }

  @Override
  protected boolean read(ByteBuffer input) {
    input.order(ByteOrder.LITTLE_ENDIAN);
    int start = input.position();
    int end = endOfMessage(input);
    if (end < 0) {
      return false;
    }
    int length = joinPackets(input, start, end);
    int first = input.position(start + HEADER).get(start + HEADER) & 0xff;
    boolean endsRows = columns > 0 && first == END && length < FULL_PACKET;
    boolean ofCursor = command == EXECUTE || command == FETCH;
    if (endsRows && length < SHORTEST_OK) {
      throw malformed("it is older than MySQL 5.7.5");
    } else if (first == ERROR) {
      byte[] packet = new byte[end - start];
      input.get(start, packet);
      passError(packet);
    } else if (command == PREPARE || endsRows || (columns == 0 && first == OK)) {
      columns = 0;
      // The client has seen no columns of a query's result, and so expects no end of rows.
      input.put(start + HEADER, (byte) (endsRows && !ofCursor ? OK : first));
      pass(start, end);
    } else if (columns == 0 || shapes.size() < columns) {
      if (columns == 0) {
        begin(number(input));
      } else {
        addShape(input, ofCursor ? BinaryValues::text : Format.TEXT);
      }
      if (ofCursor) {
        pass(start, end);
      }
    } else {
      readRow(input);
      if (input.position() != start + HEADER + length) {
        throw malformed("a row has the wrong length");
      }
    }
    input.position(end);
    return true;
  }

  /**
   * The client takes whatever follows a cursor's columns for success, and fetches. The server then
   * says only that no cursor is open, so the first error is given in place of that one.
   */
  private void passError(byte[] packet) {
    byte[] error = failure == null ? packet : failure;
    failure = command == EXECUTE && columns > 0 ? packet : null;
    columns = 0;
    pass(error);
  }

  private void readRow(ByteBuffer input) {
    switch (command) {
      case EXECUTE -> throw malformed("it opened no cursor; give the source 'cursors: never'");
      case FETCH -> {
        // After one byte comes a bit for each NULL, from the third bit on.
        int nulls = input.position() + 1;
        input.position(nulls + (columns + 9) / 8);
        for (int i = 0; i < columns; i++) {
          boolean isNull = (input.get(nulls + (i + 2) / 8) >> ((i + 2) % 8) & 1) != 0;
          int width = BinaryValues.width(shapes.get(i).type());
          cell(isNull ? -1 : width > 0 ? width : number(input));
        }
      }
      default -> {
        for (int i = 0; i < columns; i++) {
          cell(number(input));
        }
      }
    }
  }

  /** A full packet goes on in the next one. Gives -1 until the last has arrived. */
  private static int endOfMessage(ByteBuffer input) {
    int at = input.position();
    while (input.limit() - at >= HEADER) {
      int length = input.getInt(at) & FULL_PACKET;
      at += HEADER + length;
      if (length < FULL_PACKET) {
        return at <= input.limit() ? at : -1;
      }
    }
    return -1;
  }

  /** Closes the gaps that the later headers leave, and gives the length of the payload. */
  private static int joinPackets(ByteBuffer input, int start, int end) {
    int length = Math.min(FULL_PACKET, end - start - HEADER);
    for (int at = start + 2 * HEADER + FULL_PACKET; at <= end; at += HEADER + FULL_PACKET) {
      int count = Math.min(FULL_PACKET, end - at);
      input.put(start + HEADER + length, input, at, count);
      length += count;
    }
    return length;
  }

  private void begin(int count) {
    if (count <= 0) {
      throw malformed("it asked for a local file");
    }
    columns = count;
    shapes.clear();
  }

  private void addShape(ByteBuffer input, Format format) {
    // The catalog, the schema, and two names each for the table and the column.
    for (int i = 0; i < 6; i++) {
      int length = number(input);
      input.position(input.position() + length);
    }
    number(input);
    int collation = input.getChar();
    long size = Integer.toUnsignedLong(input.getInt());
    int type = input.get() & 0xff;
    int flags = input.getChar() & FLAGS;
    shapes.add(new Shape(type, size, input.get(), flags, collation));
    if (shapes.size() == columns) {
      describe(shapes, format);
    }
  }

  /** A length-encoded integer, or -1 for NULL. */
  private static int number(ByteBuffer input) {
    int first = input.get() & 0xff;
    return switch (first) {
      case NULL -> -1;
      case 0xfc -> input.getChar();
      case 0xfd -> input.getChar() | (input.get() & 0xff) << 16;
      case 0xfe -> Math.toIntExact(input.getLong());
      default -> first;
    };
  }

  private static QueryException malformed(String reason) {
    return new QueryException(Code.SOURCE_FAILED, reason);
  }
}
