package dev.tributary.batch;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.math.BigDecimal;
import java.util.List;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Appends rows to a growing column, in an arena's memory. */
public final class ColumnBuilder {
  /** Shorter runs of rows are copied faster row by row. */
  private static final int MIN_RUN_ROWS = 12;

  private final Type type;
  private final Arena arena;
  private final Buffer values;
  private final Buffer data;
  private final List<ColumnBuilder> children;
  private @Nullable Buffer validity;
  private int length;
  private int capacity;

  public ColumnBuilder(Type type, int expectedRows, Arena arena) {
    this.type = type;
    this.arena = arena;
    this.capacity = expectedRows;
    this.values = arena.allocate(valueBytes(type, expectedRows));
    this.data = type.layout() == Type.Layout.BYTES ? arena.allocate(0) : values;
    this.children =
        type.children().stream()
            .map(child -> new ColumnBuilder(child.type(), expectedRows, arena))
            .toList();
    if (hasOffsets()) {
      values.setInt(0, 0);
    }
  }

  public int length() {
    return length;
  }

  /** The rows so far. Appending may go on, and leaves the returned column as it is. */
  public Column build() {
    return new Column(
        type, length, validity, values, data, children.stream().map(ColumnBuilder::build).toList());
  }

  public void appendLong(long value) {
    reserve(1);
    values.setLong(length++, value);
  }

  public void appendDouble(double value) {
    appendLong(Double.doubleToRawLongBits(value));
  }

  public void appendInt128(long high, long low) {
    reserve(1);
    values.setLong(2 * length, low);
    values.setLong(2 * length + 1, high);
    length++;
  }

  public void appendBoolean(boolean value) {
    reserve(1);
    values.setBit(length++, value);
  }

  public void appendBytes(byte[] bytes, int offset, int count) {
    reserve(1);
    int start = values.getInt(length);
    values.setInt(length + 1, reserveData((long) start + count));
    data.setBytes(start, bytes, offset, count);
    length++;
  }

  /** The builder of a LIST's elements, or of a STRUCT's field. */
  public ColumnBuilder child(int index) {
    return children.get(index);
  }

  /** Ends a LIST or STRUCT whose members have been appended to the {@link #child} builders. */
  public void endNested() {
    reserve(1);
    length++;
    if (hasOffsets()) {
      values.setInt(length, children.getFirst().length);
    }
  }

  public void appendNull() {
    reserve(1);
    markNull(length);
    switch (type.layout()) {
      case BIT -> values.setBit(length, false);
      case LONG, DOUBLE -> values.setLong(length, 0);
      case INT128 -> values.fill(length * 16L, 16, 0);
      case BYTES, LIST -> values.setInt(length + 1, values.getInt(length));
      case STRUCT -> children.forEach(ColumnBuilder::appendNull);
    }
    length++;
  }

  /** Appends a value boxed as {@link Type.Layout} says. Not for hot loops. */
  public ColumnBuilder append(@Nullable Object value) {
    if (value == null) {
      appendNull();
      return this;
    }
    reserve(1);
    switch (type.layout()) {
      case BIT -> appendBoolean((Boolean) value);
      case LONG -> appendLong((Long) value);
      case DOUBLE -> appendDouble((Double) value);
      case INT128 ->
          Int128.set(values, length++, ((BigDecimal) value).setScale(type.scale()).unscaledValue());
      case BYTES -> {
        byte[] bytes = value instanceof String text ? text.getBytes(UTF_8) : (byte[]) value;
        appendBytes(bytes, 0, bytes.length);
      }
      case LIST -> {
        ((List<?>) value).forEach(children.getFirst()::append);
        endNested();
      }
      case STRUCT -> {
        for (int i = 0; i < children.size(); i++) {
          children.get(i).append(((List<?>) value).get(i));
        }
        endNested();
      }
    }
    return this;
  }

  /** Appends the rows of {@code source} from {@code from} up to {@code to}. */
  public ColumnBuilder appendRange(Column source, int from, int to) {
    int count = to - from;
    reserve(count);
    switch (type.layout()) {
      case BIT -> {
        for (int i = 0; i < count; i++) {
          values.setBit(length + i, source.values().getBit(from + i));
        }
      }
      case LONG, DOUBLE -> values.copy(length * 8L, source.values(), from * 8L, count * 8L);
      case INT128 -> values.copy(length * 16L, source.values(), from * 16L, count * 16L);
      case BYTES, LIST -> appendSpans(source, from, to);
      case STRUCT -> {
        for (int i = 0; i < children.size(); i++) {
          children.get(i).appendRange(source.children().get(i), from, to);
        }
      }
    }
    if (source.validity() != null) {
      for (int i = 0; i < count; i++) {
        if (source.isNull(from + i)) {
          markNull(length + i);
        }
      }
    }
    length += count;
    return this;
  }

  /** Appends the rows of {@code source} at the first {@code count} positions; -1 gives NULL. */
  public ColumnBuilder append(Column source, int[] rows, int count) {
    if (source.length() == 0 || type.isNested()) {
      IntStream.of(rows).limit(count).forEach(row -> appendRow(source, row));
      return this;
    }
    reserve(count);
    Buffer from = source.values();
    // A position of -1 reads row 0, and is then marked NULL.
    switch (type.layout()) {
      case BIT -> {
        for (int i = 0; i < count; i++) {
          values.setBit(length + i, from.getBit(Math.max(rows[i], 0)));
        }
      }
      case LONG, DOUBLE -> gatherWords(from, rows, count);
      case INT128 -> gatherPairs(from, rows, count);
      case BYTES -> gatherBytes(source, rows, count);
      case LIST, STRUCT -> throw new AssertionError(type);
    }
    if (source.validity() != null || hasNegative(rows, count)) {
      gatherNulls(source.validity(), rows, count);
    }
    length += count;
    return this;
  }

  private void gatherWords(Buffer from, int[] rows, int count) {
    for (int i = 0; i < count; i++) {
      values.setLong(length + i, from.getLong(Math.max(rows[i], 0)));
    }
  }

  private void gatherPairs(Buffer from, int[] rows, int count) {
    long to = length * 16L;
    for (int i = 0; i < count; i++, to += 16) {
      long at = (rows[i] & ~(rows[i] >> 31)) * 16L;
      values.setWord(to, from.getWord(at));
      values.setWord(to + 8, from.getWord(at + 8));
    }
  }

  private static boolean hasNegative(int[] rows, int count) {
    int all = 0;
    for (int i = 0; i < count; i++) {
      all |= rows[i];
    }
    return all < 0;
  }

  /** Works a word of the result at a time, with no branch on a row's being NULL. */
  private void gatherNulls(@Nullable Buffer valid, int[] rows, int count) {
    for (int i = 0; i < count; ) {
      int word = (length + i) >>> 6;
      long nulls = 0;
      for (int end = Math.min(count, (word + 1) * 64 - length); i < end; i++) {
        int row = Math.max(rows[i], 0);
        long missing = valid == null ? 0 : ~valid.getByte(row >>> 3) >>> (row & 7) & 1;
        nulls |= (missing | rows[i] >>> 31) << (length + i);
      }
      markNulls(word, nulls);
    }
  }

  private void appendRow(Column source, int row) {
    if (row < 0) {
      appendNull();
    } else {
      appendRange(source, row, row + 1);
    }
  }

  private void appendSpans(Column source, int from, int to) {
    int start = values.getInt(length);
    int first = source.offset(from);
    int last = source.offset(to);
    if (type.isNested()) {
      children.getFirst().appendRange(source.children().getFirst(), first, last);
    } else {
      reserveData((long) start + last - first);
      data.copy(start, source.data(), first, last - first);
    }
    for (int i = 1; i <= to - from; i++) {
      values.setInt(length + i, start + source.offset(from + i) - first);
    }
  }

  private void gatherBytes(Column source, int[] rows, int count) {
    long end = values.getInt(length);
    for (int i = 0; i < count; i++) {
      int row = Math.max(rows[i], 0);
      end += (source.offset(row + 1) - source.offset(row)) & ~(rows[i] >> 31);
      values.setInt(length + i + 1, (int) end);
    }
    reserveData(end);
    Buffer from = source.data();
    int skipped = count == 0 ? -1 : rows[count - 1] - rows[0] + 1 - count;
    if (skipped >= 0 && skipped < count / MIN_RUN_ROWS) {
      copyRuns(source, rows, count);
      return;
    }
    for (int i = 0; i < count; i++) {
      int target = values.getInt(length + i);
      int size = values.getInt(length + i + 1) - target;
      int origin = source.offset(Math.max(rows[i], 0));
      data.copyWords(target, from, origin, size);
    }
  }

  /** Copies the bytes of neighbouring rows at once, as suits a filter that drops few. */
  private void copyRuns(Column source, int[] rows, int count) {
    for (int first = 0, end = 1; first < count; first = end++) {
      while (end < count && rows[end] == rows[end - 1] + 1) {
        end++;
      }
      int target = values.getInt(length + first);
      int size = values.getInt(length + end) - target;
      int origin = source.offset(Math.max(rows[first], 0));
      if (end - first == 1) {
        data.copyWords(target, source.data(), origin, size);
      } else {
        data.copy(target, source.data(), origin, size);
      }
    }
  }

  private int reserveData(long end) {
    if (end > Integer.MAX_VALUE - Buffer.PADDING) {
      throw new QueryException(
          QueryException.Code.OUT_OF_MEMORY, "A column holds more than 2 GiB of text at once");
    }
    data.ensure(end);
    return (int) end;
  }

  private void reserve(int rows) {
    if (rows > capacity - length) {
      capacity = Math.max(Math.addExact(length, rows), capacity + Math.min(capacity, 1 << 28));
      values.ensure(valueBytes(type, capacity));
      if (validity != null) {
        growValidity(validity);
      }
    }
  }

  private void markNull(int row) {
    markNulls(row >>> 6, 1L << row);
  }

  private void markNulls(int word, long nulls) {
    if (nulls == 0) {
      return;
    }
    if (validity == null) {
      validity = arena.allocate(0);
      growValidity(validity);
    }
    validity.setLong(word, validity.getLong(word) & ~nulls);
  }

  private void growValidity(Buffer bits) {
    long before = bits.size();
    bits.ensure(Buffer.words(capacity) * 8L);
    bits.fill(before, bits.size() - before, 0xff);
  }

  private boolean hasOffsets() {
    return type.layout() == Type.Layout.BYTES || type.layout() == Type.Layout.LIST;
  }

  private static long valueBytes(Type type, int rows) {
    return switch (type.layout()) {
      case BIT -> Buffer.words(rows) * 8L;
      case LONG, DOUBLE -> rows * 8L;
      case INT128 -> rows * 16L;
      case BYTES, LIST -> (rows + 1L) * 4;
      case STRUCT -> 0;
    };
  }
}
