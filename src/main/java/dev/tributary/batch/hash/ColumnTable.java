package dev.tributary.batch.hash;

import static java.util.Objects.requireNonNull;

import dev.tributary.batch.Arena;
import dev.tributary.batch.Buffer;
import dev.tributary.batch.Codes;
import dev.tributary.batch.Column;
import dev.tributary.batch.Field;
import dev.tributary.batch.Positions;
import dev.tributary.batch.Type;
import dev.tributary.batch.hash.BytesTable.Spans;
import java.util.function.IntUnaryOperator;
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
    Codes codes = column.codes();
    if (codes != null && codes.paysFor(rows)) {
      int[] firsts = codes.firstRows(Positions.identity(rows), rows, column.validity() != null);
      Column distinct = column.take(firsts, firsts.length, scratch);
      return codes.spread(firsts, ids(distinct, firsts.length, insert, scratch), rows);
    }
    return switch (column.type().layout()) {
      case BIT -> wordIds(column, column.values().bitsAsLongs(rows, scratch), rows, insert);
      case LONG -> wordIds(column, column.values(), rows, insert);
      case DOUBLE -> wordIds(column, floatWords(column.values(), rows, scratch), rows, insert);
      case INT128 -> {
        Buffer offsets = Positions.identity(rows + 1, scratch);
        yield spanIds(column, new Spans(offsets, column.values(), 16), rows, insert, scratch);
      }
      case BYTES ->
          spanIds(column, new Spans(column.values(), column.data(), 1), rows, insert, scratch);
      case LIST -> {
        Buffer elements = partIds(column, rows == 0 ? 0 : column.offset(rows), insert, scratch);
        yield spanIds(column, new Spans(column.values(), elements, 8), rows, insert, scratch);
      }
      case STRUCT -> wordIds(column, partIds(column, rows, insert, scratch), rows, insert);
    };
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
    int[] ids = words.findAll(sought, rows, insert);
    return complete(column, ids, insert, row -> words.id(sought.getLong(row), true));
  }

  private int[] spanIds(Column column, Spans spans, int rows, boolean insert, Arena scratch) {
    Buffer sought = scratch.allocate(rows * 8L);
    int[] ids = words.share(rows, insert, (from, to) -> bytes.find(spans, from, to, sought));
    return complete(column, ids, insert, row -> bytes.id(sought.getLong(row), spans, row, true));
  }

  /** Overrules what was found for the garbage of NULLs, and numbers new keys in their order. */
  private int[] complete(Column column, int[] ids, boolean insert, IntUnaryOperator add) {
    Positions.fillNulls(column, ids, nullId);
    if (insert) {
      for (int row : Positions.negative(ids)) {
        ids[row] = column.isNull(row) ? nullId() : add.applyAsInt(row);
      }
    }
    return ids;
  }

  private int nullId() {
    if (nullId < 0) {
      nullId = words.reserve();
    }
    return nullId;
  }
}
