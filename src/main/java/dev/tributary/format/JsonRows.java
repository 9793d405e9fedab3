package dev.tributary.format;

import dev.tributary.batch.Batch;
import dev.tributary.batch.Column;
import dev.tributary.batch.Field;
import dev.tributary.batch.Type;
import io.netty.buffer.ByteBuf;
import java.util.List;

/** Writes one result's rows as JSON objects, separated by commas. Used by one thread at a time. */
public final class JsonRows {
  /** Small enough that the text is still in the processor's cache when it is copied. */
  private static final int DRAIN_BYTES = 15 << 10;

  private final TextBuffer text = new TextBuffer();
  private final JsonValues rows;
  private boolean started;

  public JsonRows(List<Field> fields) {
    this.rows = new JsonValues(Type.struct(fields), "", text);
  }

  /**
   * Appends the rows from {@code from} up to {@code to}, with a comma before each but the first
   * that this instance ever wrote.
   */
  public void write(Batch batch, int from, int to, ByteBuf out) {
    Column[] columns = batch.columns().toArray(Column[]::new);
    for (int row = from; row < to; row++) {
      if (started) {
        text.put(',');
      }
      started = true;
      rows.putObject(columns, row);
      if (text.length() >= DRAIN_BYTES) {
        text.drainTo(out);
      }
    }
    text.drainTo(out);
  }
}
