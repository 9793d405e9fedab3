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
    int[] ids = new int[rows];
    Buffer values = column.values();
    switch (column.type().layout()) {
      case BIT -> {
        for (int i = 0; i < rows; i++) {
          ids[i] = column.isNull(i) ? nullId(insert) : words.id(values.getBit(i) ? 1 : 0, insert);
        }
      }
      case LONG -> longIds(column, insert, ids);
      case DOUBLE -> doubleIds(column, insert, ids);
      case INT128 -> {
        for (int i = 0; i < rows; i++) {
          ids[i] = column.isNull(i) ? nullId(insert) : bytes.id(values, i * 16L, 16, insert);
        }
      }
      case BYTES -> spanIds(column, column.data(), 1, insert, ids);
      case LIST -> {
        Column elements = partIds(column, rows == 0 ? 0 : column.offset(rows), insert, scratch);
        spanIds(column, elements.values(), 8, insert, ids);
      }
      case STRUCT ->
          longIds(
              partIds(column, rows, insert, scratch).withValidity(column.validity()), insert, ids);
    }
    return ids;
  }

  private Column partIds(Column column, int count, boolean insert, Arena scratch) {
    int[] ids = requireNonNull(parts).ids(column.children(), count, insert, scratch);
    return Positions.toColumn(ids, count, scratch);
  }

  private void longIds(Column column, boolean insert, int[] ids) {
    Buffer values = column.values();
    for (int i = 0; i < ids.length; i++) {
      ids[i] = column.isNull(i) ? nullId(insert) : words.id(values.getLong(i), insert);
    }
  }

  private void doubleIds(Column column, boolean insert, int[] ids) {
    Buffer values = column.values();
    for (int i = 0; i < ids.length; i++) {
      // Adding zero turns -0.0 into 0.0, and the conversion gives every NaN the same bits.
      long word = Double.doubleToLongBits(values.getDouble(i) + 0.0);
      ids[i] = column.isNull(i) ? nullId(insert) : words.id(word, insert);
    }
  }

  private void spanIds(Column column, Buffer data, int width, boolean insert, int[] ids) {
    for (int i = 0; i < ids.length; i++) {
      int start = column.offset(i);
      int length = (column.offset(i + 1) - start) * width;
      ids[i] =
          column.isNull(i) ? nullId(insert) : bytes.id(data, (long) start * width, length, insert);
    }
  }

  private int nullId(boolean insert) {
    if (nullId < 0 && insert) {
      nullId = words.reserve();
    }
    return nullId;
  }
}
