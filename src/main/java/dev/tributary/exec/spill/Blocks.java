package dev.tributary.exec.spill;

import static java.util.Objects.requireNonNull;

import dev.tributary.batch.Arena;
import dev.tributary.batch.Buffer;
import dev.tributary.batch.Column;
import dev.tributary.batch.Type;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A batch as one block of bytes: each column's length, and its buffers as they lie, each after its
 * size and padded to whole words. The columns that are read back view the block.
 */
final class Blocks {
  private static final long ABSENT = -1;

  private final @Nullable Buffer block;
  private long at;

  /** Without a block, writing only measures. */
  private Blocks(@Nullable Buffer block) {
    this.block = block;
  }

  static Buffer pack(List<Column> columns, Arena arena) {
    Blocks measure = new Blocks(null);
    columns.forEach(measure::put);
    // Zeroed, so that the padding takes nothing of another query's to the disk.
    Buffer block = arena.allocateZeroed(measure.at);
    columns.forEach(new Blocks(block)::put);
    return block;
  }

  static List<Column> unpack(List<Type> types, Buffer block) {
    return types.stream().map(new Blocks(block)::column).toList();
  }

  private void put(Column column) {
    int length = column.length();
    long bits = (length + 7L) / 8;
    putWord(length);
    put(column.validity(), bits);
    put(
        column.values(),
        switch (column.type().layout()) {
          case BIT -> bits;
          case LONG, DOUBLE, INT128 -> column.bytes(0, length);
          case BYTES, LIST -> length == 0 ? 0 : (length + 1L) * 4;
          case STRUCT -> 0;
        });
    if (column.type().layout() == Type.Layout.BYTES) {
      put(column.data(), length == 0 ? 0 : column.offset(length));
    }
    column.children().forEach(this::put);
  }

  private void put(@Nullable Buffer buffer, long bytes) {
    putWord(buffer == null ? ABSENT : bytes);
    if (buffer != null) {
      if (block != null) {
        block.copy(at, buffer, 0, bytes);
      }
      at += padded(bytes);
    }
  }

  private void putWord(long word) {
    if (block != null) {
      block.setWord(at, word);
    }
    at += 8;
  }

  private Column column(Type type) {
    int length = (int) word();
    Buffer validity = buffer();
    Buffer values = requireNonNull(buffer());
    Buffer data = type.layout() == Type.Layout.BYTES ? requireNonNull(buffer()) : values;
    List<Column> children = type.children().stream().map(child -> column(child.type())).toList();
    return new Column(type, length, validity, values, data, children);
  }

  private @Nullable Buffer buffer() {
    long bytes = word();
    if (bytes == ABSENT) {
      return null;
    }
    at += padded(bytes);
    return requireNonNull(block).slice(at - padded(bytes), padded(bytes));
  }

  private long word() {
    at += 8;
    return requireNonNull(block).getWord(at - 8);
  }

  /** An empty column still has its first offset. */
  private static long padded(long bytes) {
    return Math.max(8, (bytes + 7) & -8);
  }
}
