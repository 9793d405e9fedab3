package dev.tributary.batch;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * An immutable vector in Arrow's layout. It owns nothing: an {@link Arena} or a {@link Batch} keeps
 * its buffers alive. The slot of a NULL, and the bits past the last row, hold anything.
 *
 * @param validity one bit per row, set where there is a value; absent when no row is NULL
 * @param values the fixed-width values, or the {@code length + 1} int offsets of BYTES and LIST;
 *     empty for a STRUCT
 * @param data the bytes of BYTES; otherwise the same as {@code values}
 * @param codes present for some BYTES that were taken from few values
 */
public record Column(
    Type type,
    int length,
    @Nullable Buffer validity,
    Buffer values,
    Buffer data,
    List<Column> children,
    @Nullable Codes codes) {

  public Column(
      Type type,
      int length,
      @Nullable Buffer validity,
      Buffer values,
      Buffer data,
      List<Column> children) {
    this(type, length, validity, values, data, children, null);
  }

  public static Column fixed(Type type, int length, @Nullable Buffer validity, Buffer values) {
    return new Column(type, length, validity, values, values, List.of());
  }

  public static Column bytes(
      Type type, int length, @Nullable Buffer validity, Buffer offsets, Buffer data) {
    return new Column(type, length, validity, offsets, data, List.of());
  }

  public static Column nested(
      Type type, int length, @Nullable Buffer validity, Buffer offsets, List<Column> children) {
    return new Column(type, length, validity, offsets, offsets, children);
  }

  public boolean isNull(int row) {
    return validity != null && !validity.getBit(row);
  }

  /** Where a row's bytes or elements start. They end where the next row's start. */
  public int offset(int row) {
    return values.getInt(row);
  }

  /** The same memory under another type of the same layout. */
  public Column withType(Type other) {
    return new Column(other, length, validity, values, data, children, codes);
  }

  public Column withCodes(@Nullable Codes other) {
    return new Column(type, length, validity, values, data, children, other);
  }

  /** The first rows, without a copy. */
  public Column head(int rows) {
    return new Column(type, rows, validity, values, data, children, codes);
  }

  /** The rows at the first {@code count} positions, where -1 gives NULL. */
  public Column take(int[] rows, int count, Arena arena) {
    Column taken = new ColumnBuilder(type, count, arena).append(this, rows, count).build();
    if (type.layout() != Type.Layout.BYTES) {
      return taken;
    }
    return taken.withCodes(
        codes == null || length < codes.limit()
            ? Codes.of(rows, count, length, arena)
            : codes.take(rows, count, arena));
  }

  /** About how much memory a copy of the rows from {@code from} up to {@code to} takes. */
  public long bytes(int from, int to) {
    long rows = (long) to - from;
    return switch (type.layout()) {
      case BIT -> (rows + 7) / 8;
      case LONG, DOUBLE -> rows * 8;
      case INT128 -> rows * 16;
      case BYTES -> rows == 0 ? 0 : rows * 4 + offset(to) - offset(from);
      case LIST -> rows == 0 ? 0 : rows * 4 + children.getFirst().bytes(offset(from), offset(to));
      case STRUCT -> children.stream().mapToLong(child -> child.bytes(from, to)).sum();
    };
  }

  /** One value, boxed as {@link Type.Layout} says. Not for hot loops. */
  public @Nullable Object get(int row) {
    if (isNull(row)) {
      return null;
    }
    return switch (type.layout()) {
      case BIT -> values.getBit(row);
      case LONG -> values.getLong(row);
      case DOUBLE -> values.getDouble(row);
      case INT128 ->
          new BigDecimal(
              Int128.toBigInteger(values.getLong(2 * row + 1), values.getLong(2 * row)),
              type.scale());
      case BYTES -> {
        byte[] bytes = new byte[offset(row + 1) - offset(row)];
        data.getBytes(offset(row), bytes, 0, bytes.length);
        yield type.kind() == Type.Kind.VARCHAR ? new String(bytes, UTF_8) : bytes;
      }
      case LIST -> {
        List<@Nullable Object> elements = new ArrayList<>();
        for (int i = offset(row); i < offset(row + 1); i++) {
          elements.add(children.getFirst().get(i));
        }
        yield elements;
      }
      case STRUCT -> {
        List<@Nullable Object> fields = new ArrayList<>();
        children.forEach(child -> fields.add(child.get(row)));
        yield fields;
      }
    };
  }

  void forEachBuffer(Consumer<Buffer> action) {
    if (validity != null) {
      action.accept(validity);
    }
    action.accept(values);
    if (type.layout() == Type.Layout.BYTES) {
      action.accept(data);
    }
    if (codes != null) {
      action.accept(codes.numbers());
    }
    children.forEach(child -> child.forEachBuffer(action));
  }
}
