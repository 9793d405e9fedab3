package dev.tributary.source.postgres;

import dev.tributary.batch.QueryException;
import dev.tributary.batch.QueryException.Code;
import dev.tributary.source.relational.Shape;
import dev.tributary.source.relational.Wire;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;

/** A message is a letter and a length that counts itself. */
final class PostgresWire extends Wire {
  /**
   * What the client is told of a prepared statement's result: one column of a type that it cannot
   * decode. It then asks for that column as text, and one format stands for all columns.
   */
  private static final byte[] UNKNOWN_COLUMN =
      HexFormat.of().parseHex("540000001a00013f00" + "000000000000" + "000002c1fffeffffffff0000");

  /** The last message, which before a prepared statement's columns is of its parameters. */
  private byte previous;

  @Override
  protected boolean read(ByteBuffer input) {
    int start = input.position();
    if (input.remaining() < 5 || input.remaining() <= input.getInt(start + 1)) {
      return false;
    }
    byte kind = input.get();
    int end = start + 1 + input.getInt();
    switch (kind) {
      case 'T' -> {
        describe(shapes(input), Format.TEXT);
        if (previous == 't') {
          pass(UNKNOWN_COLUMN.clone());
        }
      }
      case 'D' -> {
        for (int count = input.getShort(); count > 0; count--) {
          cell(input.getInt());
        }
      }
      // The client would log each notice, such as one that a view's function raises for every row.
      case 'N' -> {}
      default -> {
        input.position(end);
        pass(start, end);
      }
    }
    if (end < start + 5 || (kind == 'D' && input.position() != end)) {
      throw new QueryException(Code.SOURCE_FAILED, "a message has the wrong length");
    }
    previous = kind;
    input.position(end);
    return true;
  }

  private static List<Shape> shapes(ByteBuffer input) {
    List<Shape> shapes = new ArrayList<>();
    for (int count = input.getShort(); count > 0; count--) {
      while (input.get() != 0) {}
      // After the name: the table (4 bytes), column (2), type (4), size (2), modifier (4), format
      // (2).
      int at = input.position();
      shapes.add(new Shape(input.getInt(at + 6), input.getInt(at + 12), 0, 0, 0));
      input.position(at + 18);
    }
    return shapes;
  }
}
