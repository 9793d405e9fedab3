package dev.tributary.exec.hash;

import static java.util.Objects.requireNonNull;

import dev.tributary.batch.Arena;
import dev.tributary.batch.Buffer;
import dev.tributary.batch.Column;
import dev.tributary.batch.Field;
import dev.tributary.batch.Type;
import dev.tributary.exec.rows.Positions;
import org.jspecify.annotations.Nullable;

/** Numbers the distinct values of one column, NULL among them. */
final class ColumnTable {
  private final WordTable words;
  private final BytesTable bytes;

  /** Numbers a list's elements or a struct's fields, whose ids then stand for them. */
  private final @Nullable KeyTable parts;

  private int nullId = -1;

  ColumnTable(Type type, Arena arena) {
    words = new WordTable(arena);
    bytes = new BytesTable(words, arena);
    parts =
        type.isNested()
            ? new KeyTable(type.children().stream().map(Field::type).toList(), arena)
            : null;
  }

  int size() {
    return words.size();
  }

  /** An id for each of the first rows, as {@link WordTable#id} gives it. */
  int[] ids(Column column, int rows, boolean insert, Arena scratch) {
    return switch (column.type().layout()) {
      case BIT -> wordIds(column, bitWords(column.values(), rows, scratch), rows, insert);
      case LONG -> wordIds(column, column.values(), rows, insert);
      case DOUBLE -> wordIds(column, floatWords(column.values(), rows, scratch), rows, insert);
      case INT128 -> {
        Buffer offsets = Positions.identity(rows + 1, scratch);
        yield spanIds(column, offsets, column.values(), 16, rows, insert, scratch);
      }
      case BYTES -> spanIds(column, column.values(), column.data(), 1, rows, insert, scratch);
      case LIST -> {
        Buffer elements = partIds(column, rows == 0 ? 0 : column.offset(rows), insert, scratch);
        yield spanIds(column, column.values(), elements, 8, rows, insert, scratch);
      }
      case STRUCT -> wordIds(column, partIds(column, rows, insert, scratch), rows, insert);
    };
  }

  private static Buffer bitWords(Buffer bits, int rows, Arena scratch) {
    Buffer result = scratch.allocate(rows * 8L);
    for (int i = 0; i < rows; i++) {
      result.setLong(i, bits.getBit(i) ? 1 : 0);
    }
    return result;
  }

  private static Buffer floatWords(Buffer floats, int rows, Arena scratch) {
    Buffer result = scratch.allocate(rows * 8L);
    for (int i = 0; i < rows; i++) {
      // Adding zero turns -0.0 into 0.0, and the conversion gives every NaN the same bits.
      result.setLong(i, Double.doubleToLongBits(floats.getDouble(i) + 0.0));
    }
    return result;
  }

  private Buffer partIds(Column column, int count, boolean insert, Arena scratch) {
    int[] ids = requireNonNull(parts).ids(column.children(), count, insert, scratch);
    return Positions.toColumn(ids, count, scratch).values();
  }

  private int[] wordIds(Column column, Buffer sought, int rows, boolean insert) {
    int[] ids = new int[rows];
    for (int i = 0; i < rows; i++) {
      ids[i] = column.isNull(i) ? nullId(insert) : words.id(sought.getLong(i), insert);
    }
    return ids;
  }

  /**
   * A row's key is the part of {@code data} between its offsets, in units of {@code width} bytes.
   */
  private int[] spanIds(
      Column column,
      Buffer offsets,
      Buffer data,
      int width,
      int rows,
      boolean insert,
      Arena scratch) {
    Buffer sought = scratch.allocate(rows * 8L);
    for (int i = 0; i < rows; i++) {
      int start = offsets.getInt(i);
      int length = (offsets.getInt(i + 1) - start) * width;
      sought.setLong(i, BytesTable.word(data, (long) start * width, length));
    }
    bytes.prefetch(sought, rows);
    int[] ids = new int[rows];
    for (int i = 0; i < rows; i++) {
      int start = offsets.getInt(i);
      int length = (offsets.getInt(i + 1) - start) * width;
      ids[i] =
          column.isNull(i)
              ? nullId(insert)
              : bytes.id(sought.getLong(i), data, (long) start * width, length, insert);
    }
    return ids;
  }

  private int nullId(boolean insert) {
    if (nullId < 0 && insert) {
      nullId = words.reserve();
    }
    return nullId;
  }
}
