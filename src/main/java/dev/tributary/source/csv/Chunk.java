package dev.tributary.source.csv;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.tributary.batch.Arena;
import dev.tributary.batch.Buffer;
import dev.tributary.batch.Column;
import dev.tributary.batch.Type;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Arrays;
import java.util.Map;
import java.util.Objects;

/**
 * Decoded rows on the heap, where they belong to no query. They are in Arrow's layout, so a batch
 * is a plain copy.
 *
 * @param vectors the decoded columns, by their position in the file
 */
record Chunk(int rows, Map<Integer, Vector> vectors) {
  int bytes() {
    return vectors.values().stream().mapToInt(Vector::bytes).sum();
  }

  Column column(int place, Arena arena) {
    return Objects.requireNonNull(vectors.get(place)).toColumn(arena);
  }

  /** One column, which is filled by one thread and only read afterwards. */
  static final class Vector {
    private final Type type;
    private final byte[] validity;
    private final ByteBuffer values;
    private byte[] text = {};
    private int textBytes;
    private int length;
    private boolean hasNulls;

    Vector(Type type, int capacity) {
      this.type = type;
      this.validity = new byte[Buffer.words(capacity) * Long.BYTES];
      int valueBytes =
          switch (type.layout()) {
            case BIT -> validity.length;
            case BYTES -> (capacity + 1) * Integer.BYTES;
            default -> capacity * Long.BYTES;
          };
      this.values = ByteBuffer.allocate(valueBytes).order(ByteOrder.LITTLE_ENDIAN);
    }

    void addNull() {
      hasNulls = true;
      length++;
      if (type.layout() == Type.Layout.BYTES) {
        values.putInt(length * Integer.BYTES, textBytes);
      }
    }

    void addBits(long bits) {
      if (type.layout() != Type.Layout.BIT) {
        values.putLong(length * Long.BYTES, bits);
      } else if (bits != 0) {
        setBit(values.array(), length);
      }
      setBit(validity, length++);
    }

    void addText(String cell) {
      byte[] bytes = cell.getBytes(UTF_8);
      if (textBytes + bytes.length > text.length) {
        text = Arrays.copyOf(text, (textBytes + bytes.length) * 3 / 2);
      }
      System.arraycopy(bytes, 0, text, textBytes, bytes.length);
      textBytes += bytes.length;
      setBit(validity, length++);
      values.putInt(length * Integer.BYTES, textBytes);
    }

    private static void setBit(byte[] bits, int index) {
      bits[index >>> 3] |= (byte) (1 << (index & 7));
    }

    private int bytes() {
      return validity.length + values.capacity() + text.length;
    }

    private Column toColumn(Arena arena) {
      Buffer valid = hasNulls ? copy(validity, validity.length, arena) : null;
      Buffer fixed = copy(values.array(), values.capacity(), arena);
      return type.layout() == Type.Layout.BYTES
          ? Column.bytes(type, length, valid, fixed, copy(text, textBytes, arena))
          : Column.fixed(type, length, valid, fixed);
    }

    private static Buffer copy(byte[] bytes, int count, Arena arena) {
      Buffer buffer = arena.allocate(count);
      buffer.setBytes(0, bytes, 0, count);
      return buffer;
    }
  }
}
