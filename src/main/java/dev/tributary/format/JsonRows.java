package dev.tributary.format;

import dev.tributary.batch.Batch;
import dev.tributary.batch.Column;
import dev.tributary.batch.Field;
import dev.tributary.batch.Type;
import io.netty.buffer.ByteBuf;
import java.util.List;

/** Writes one result's rows as JSON objects. Used by one thread at a time. */
public final class JsonRows {
  private final TextBuffer text = new TextBuffer();
  private final JsonValues rows;
  private final boolean lines;
  private boolean started;

  public JsonRows(List<Field> fields) {
    this(fields, Style.PLAIN, false);
  }

  /** With {@code lines} each row ends a line; otherwise commas stand between all the rows. */
  JsonRows(List<Field> fields, Style style, boolean lines) {
    this.rows = new JsonValues(Type.struct(fields), "", text, style);
    this.lines = lines;
  }

  /** Appends the rows from {@code from} up to {@code to}. */
  public void write(Batch batch, int from, int to, ByteBuf out) {
    for (int row = from; row < to; ) {
      row = writeSlice(batch, row, to, out);
    }
  }

  /** As {@link Encoder#write}. */
  int writeSlice(Batch batch, int from, int to, ByteBuf out) {
    Column[] columns = batch.columns().toArray(Column[]::new);
    int row = from;
    while (row < to && text.length() < TextBuffer.DRAIN_BYTES) {
      if (started) {
        text.put(',');
      }
      rows.putObject(columns, row++);
      if (lines) {
        text.put('\n');
      } else {
        started = true;
      }
    }
    text.drainTo(out);
    return row;
  }
}
