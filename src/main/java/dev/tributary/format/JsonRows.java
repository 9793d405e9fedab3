package dev.tributary.format;

import dev.tributary.batch.Arena;
import dev.tributary.batch.Batch;
import dev.tributary.batch.Column;
import dev.tributary.batch.Field;
import dev.tributary.batch.Type;
import io.netty.buffer.ByteBuf;
import java.util.List;

/** Writes one result's rows as JSON objects. Used by one thread at a time. */
final class JsonRows implements Encoder {
  private final TextBuffer text = new TextBuffer();
  private final JsonValues rows;
  private final boolean lines;
  private boolean started;

  /** With {@code lines} each row ends a line; otherwise commas stand between all the rows. */
  JsonRows(List<Field> fields, Style style, boolean lines) {
    this.rows = new JsonValues(Type.struct(fields), "", text, style);
    this.lines = lines;
  }

  @Override
  public int write(Batch batch, int from, int to, ByteBuf out, Arena scratch) {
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
