package dev.tributary.source.mysql;

import dev.tributary.batch.QueryException;
import dev.tributary.batch.QueryException.Code;
import dev.tributary.source.relational.Shape;
import dev.tributary.source.relational.Wire;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.List;

/**
 * A packet is three bytes of length, a sequence number and a payload. The client is passed only OK
 * and error packets, so a server can never have it upload a local file.
 */
final class MySqlWire extends Wire {
  private static final int HEADER = 4;
  private static final int FULL_PACKET = 0xffffff;
  private static final int OK = 0x00;
  private static final int NULL = 0xfb;
  private static final int END = 0xfe;
  private static final int ERROR = 0xff;
  private static final int SHORTEST_OK = 7;

  /** The other flags tell of keys and defaults, on which no statement depends. */
  private static final int FLAGS =
      MySqlTypes.NOT_NULL | MySqlTypes.UNSIGNED | MySqlTypes.ENUM_OR_SET;

  private final List<Shape> shapes = new ArrayList<>();

  /** The columns of the result that has begun, or 0 between results. */
  private int columns;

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
    if (endsRows && length < SHORTEST_OK) {
      throw malformed("it is older than MySQL 5.7.5");
    } else if (endsRows || first == ERROR || (columns == 0 && first == OK)) {
      columns = 0;
      input.put(start + HEADER, (byte) (endsRows ? OK : first)).position(end);
      pass(start, end);
    } else if (columns == 0) {
      begin(number(input));
    } else if (shapes.size() < columns) {
      addShape(input);
    } else {
      for (int i = 0; i < columns; i++) {
        cell(number(input));
      }
      if (input.position() != start + HEADER + length) {
        throw malformed("a row has the wrong length");
      }
    }
    input.position(end);
    return true;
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

  private void addShape(ByteBuffer input) {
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
      describe(shapes);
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
