package dev.tributary.source.influxdb1;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import dev.tributary.batch.Arena;
import dev.tributary.batch.Batch;
import dev.tributary.batch.Column;
import dev.tributary.batch.Stage;
import io.vertx.core.buffer.Buffer;
import java.io.IOException;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Turns the bytes of a SELECT's answer into batches. */
final class RowDecoder implements Stage<Buffer, Batch>, Answer.Cells {
  /** An answer of up to this size is decoded on the event loop. */
  private static final int LIGHT_BYTES = 64 << 10;

  private static final int FIRST_ROWS = 64;

  private final List<Key> outputs;
  private final List<Select.Cell> cells;
  private final Arena state;
  private final Answer answer = new Answer(this);
  private final Map<Key, ColumnReader> readers = new LinkedHashMap<>();

  /** The reader of each cell, the time first; null where the value is not needed. */
  private final @Nullable ColumnReader[] byCell;

  private final ColumnReader[] all;
  private long bytesSeen;
  private long bytesAtBatch;
  private int rows;
  private boolean unread;
  private boolean due;

  RowDecoder(List<Key> outputs, List<Select.Cell> cells, Arena state) {
    this.outputs = outputs;
    this.cells = cells;
    this.state = state;
    outputs.forEach(key -> readers.putIfAbsent(key, new ColumnReader(key)));
    all = readers.values().toArray(ColumnReader[]::new);
    byCell = new ColumnReader[cells.size() + 1];
    byCell[0] = readers.get(Key.TIME);
    for (int i = 0; i < cells.size(); i++) {
      byCell[i + 1] = readers.get(cells.get(i).key());
    }
    begin(FIRST_ROWS);
  }

  @Override
  public boolean isHeavy(Buffer input) {
    return bytesSeen + input.length() > LIGHT_BYTES;
  }

  @Override
  public void add(Buffer input, Arena scratch) {
    bytesSeen += input.length();
    answer.feed(input.getBytes());
    unread = true;
  }

  @Override
  public void finish(Arena scratch) {
    answer.requireWhole();
    due = rows > 0;
  }

  @Override
  public @Nullable Batch next(Arena scratch) {
    if (unread) {
      unread = !answer.read();
    }
    if (!due) {
      return null;
    }
    Map<Key, Column> built = new HashMap<>();
    readers.forEach((key, reader) -> built.put(key, reader.build()));
    Batch batch =
        new Batch(outputs.stream().map(key -> requireNonNull(built.get(key))).toList(), rows);
    state.close();
    begin(rows);
    rows = 0;
    bytesAtBatch = bytesSeen;
    due = false;
    return batch;
  }

  private void begin(int expectedRows) {
    for (ColumnReader reader : all) {
      reader.begin(expectedRows, state);
    }
  }

  @Override
  public void cell(int index, JsonParser value) throws IOException {
    ColumnReader reader = index < byCell.length ? byCell[index] : null;
    if (reader != null && value.currentToken() != JsonToken.VALUE_NULL) {
      reader.take(index == 0 ? Stored.INTEGER : cells.get(index - 1).stored(), value);
    }
  }

  @Override
  public boolean rowEnded(int count) {
    if (count != byCell.length) {
      throw Answer.unreadable(null);
    }
    for (ColumnReader reader : all) {
      reader.endRow();
    }
    due = ++rows == Batch.TARGET_ROWS || bytesSeen - bytesAtBatch > state.scope().batchBytes();
    return !due;
  }
}
