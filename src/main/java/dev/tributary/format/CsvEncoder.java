package dev.tributary.format;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.tributary.batch.Arena;
import dev.tributary.batch.Batch;
import dev.tributary.batch.Column;
import dev.tributary.batch.Field;
import io.netty.buffer.ByteBuf;
import java.util.List;

/** RFC 4180 in UTF-8, with a header. NULL is an empty cell, and empty text is {@code ""}. */
final class CsvEncoder implements Encoder {
  /** With the semicolon and the tab, at which spreadsheets in some locales split. */
  private static final long NEEDS_QUOTES =
      1L << ',' | 1L << '"' | 1L << '\n' | 1L << '\r' | 1L << ';' | 1L << '\t';

  /** The last four are the full-width forms, which East Asian spreadsheets convert. */
  private static final String FORMULA_STARTS = "=+-@\t\r\n\uFF1D\uFF0B\uFF0D\uFF20";

  private static final int BYTE_ORDER_MARK = 0xFEFF;

  private final TextBuffer text = new TextBuffer();
  private final List<Field> fields;
  private final JsonValues[] values;
  private final boolean raw;

  CsvEncoder(List<Field> fields, Style style) {
    this.fields = fields;
    this.raw = style.raw();
    Style unquoted = new Style(style.zoned(), false, raw);
    this.values =
        fields.stream()
            .map(field -> new JsonValues(field.type(), "", text, unquoted))
            .toArray(JsonValues[]::new);
  }

  @Override
  public void begin(ByteBuf out) {
    for (int i = 0; i < fields.size(); i++) {
      separate(i);
      int start = text.length();
      text.putBytes(fields.get(i).name().getBytes(UTF_8));
      protect(start);
    }
    endLine();
    text.drainTo(out);
  }

  @Override
  public int write(Batch batch, int from, int to, ByteBuf out, Arena scratch) {
    Column[] columns = batch.columns().toArray(Column[]::new);
    int row = from;
    for (; row < to && text.length() < TextBuffer.DRAIN_BYTES; row++) {
      int start = text.length();
      for (int i = 0; i < columns.length; i++) {
        separate(i);
        if (!columns[i].isNull(row)) {
          putCell(values[i], columns[i], row);
        }
      }
      if (text.length() == start) {
        // Most readers skip an empty line, which would lose the row.
        protect(start);
      }
      endLine();
    }
    text.drainTo(out);
    return row;
  }

  private void separate(int column) {
    text.reserve(1);
    if (column > 0) {
      text.put(',');
    }
  }

  private void endLine() {
    text.reserve(2);
    text.putWord('\r' | '\n' << 8, 2);
  }

  private void putCell(JsonValues json, Column column, int row) {
    int start = text.length();
    switch (column.type().kind()) {
      case NULL -> {}
      case BOOLEAN, BIGINT, HUGEINT, DECIMAL, BINARY -> json.put(column, row);
      case REAL, DOUBLE -> json.putBareFloat(column.values().getDouble(row));
      case DATE, TIMESTAMP, TIMESTAMPTZ -> json.putBareTime(column.values().getLong(row));
      case INTERVAL, MONTHS -> {
        json.putBareTime(column.values().getLong(row));
        protect(start);
      }
      case VARCHAR -> {
        text.putBytes(column.data(), column.offset(row), column.offset(row + 1));
        protect(start);
      }
      case LIST, MAP, STRUCT -> {
        json.put(column, row);
        protect(start);
      }
    }
  }

  /** Makes one cell of text out of what was written from {@code start} on. */
  private void protect(int start) {
    int end = text.length();
    boolean formula = !raw && isFormula(start, end);
    boolean quoted = formula || start == end;
    for (int i = start; i < end && !quoted; i++) {
      int character = text.get(i);
      quoted = (character & ~63) == 0 && (NEEDS_QUOTES >>> character & 1) != 0;
    }
    if (!quoted) {
      return;
    }
    byte[] cell = text.cut(start);
    text.reserve(Math.multiplyExact(2, cell.length));
    text.put('"');
    if (formula) {
      text.put('\'');
    }
    for (byte character : cell) {
      if (character == '"') {
        text.put('"');
      }
      text.put(character);
    }
    text.put('"');
  }

  /** An import may drop spaces, control characters and a byte order mark before it looks. */
  private boolean isFormula(int start, int end) {
    for (int at = start; at < end; at++) {
      int character = text.get(at) & 0xFF;
      if (character == 0xEF && at + 2 < end) {
        character = 0xF000 | (text.get(at + 1) & 63) << 6 | (text.get(at + 2) & 63);
        at += 2;
      }
      if ((character <= '@' || character > 0xFF) && FORMULA_STARTS.indexOf(character) >= 0) {
        return true;
      }
      if (character > ' ' && character != BYTE_ORDER_MARK) {
        return false;
      }
    }
    return false;
  }
}
