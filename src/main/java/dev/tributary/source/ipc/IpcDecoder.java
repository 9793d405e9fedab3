package dev.tributary.source.ipc;

import dev.tributary.batch.Arena;
import dev.tributary.batch.Batch;
import dev.tributary.batch.Column;
import dev.tributary.batch.Field;
import dev.tributary.batch.QueryException;
import dev.tributary.batch.QueryException.Code;
import dev.tributary.batch.Scope;
import dev.tributary.batch.Stage;
import io.smallrye.mutiny.Multi;
import java.util.ArrayList;
import java.util.List;
import org.apache.arrow.flatbuf.DictionaryBatch;
import org.apache.arrow.flatbuf.Message;
import org.apache.arrow.flatbuf.MessageHeader;
import org.apache.arrow.flatbuf.RecordBatch;
import org.jspecify.annotations.Nullable;

/** Turns messages into batches of the planned types, sharing a body's memory where it can. */
public final class IpcDecoder implements Stage<IpcMessage, Batch> {
  /** A compressed body can hold many times its size. */
  private static final int LIGHT_BODY_BYTES = 32 << 10;

  private final List<Field> fields;
  private final Dictionaries dictionaries;
  private final Decompressor decompressor = new Decompressor();
  private @Nullable List<ColumnReader> readers;
  private @Nullable Batch ready;

  private IpcDecoder(List<Field> fields, Scope scope) {
    this.fields = fields;
    this.dictionaries = new Dictionaries(scope);
  }

  /**
   * Decodes a schema and the batches after it, leaving out those with no rows.
   *
   * @param fields the planned columns, matched by position and named only for errors; with none,
   *     rows are counted whatever the stream holds. A column that does not convert to its planned
   *     type, as {@link ColumnReaders} lists, is SCHEMA_CHANGED.
   */
  public static Multi<Batch> decode(Scope scope, Multi<IpcMessage> messages, List<Field> fields) {
    return scope.pipe(messages, _ -> new IpcDecoder(fields, scope));
  }

  static QueryException corrupt(String what) {
    return new QueryException(Code.SOURCE_FAILED, "The source sent invalid Arrow data: " + what);
  }

  @Override
  public boolean isHeavy(IpcMessage message) {
    return message.body().size() > LIGHT_BODY_BYTES;
  }

  @Override
  public void add(IpcMessage message, Arena scratch) {
    try (message) {
      Message header = message.header();
      switch (header.headerType()) {
        case MessageHeader.Schema -> readSchema(header);
        case MessageHeader.RecordBatch -> {
          RecordBatch batch = (RecordBatch) header.header(new RecordBatch());
          readBatch(new Body(batch, message.body(), decompressor, scratch));
        }
        case MessageHeader.DictionaryBatch -> {
          DictionaryBatch batch = (DictionaryBatch) header.header(new DictionaryBatch());
          Body body = new Body(batch.data(), message.body(), decompressor, scratch);
          if (!fields.isEmpty()) {
            dictionaries.update(batch.id(), batch.isDelta(), body);
          }
        }
        default -> throw corrupt("a message of an unknown kind");
      }
    } catch (IndexOutOfBoundsException | NullPointerException e) {
      // This is how flatbuffers reports an offset that leads outside the header, or to nothing.
      throw new QueryException(Code.SOURCE_FAILED, corrupt("a malformed header").getMessage(), e);
    }
  }

  @Override
  public @Nullable Batch next(Arena scratch) {
    Batch batch = ready;
    ready = null;
    return batch;
  }

  @Override
  public void finish(Arena scratch) {
    if (readers == null) {
      throw corrupt("no schema");
    }
  }

  @Override
  public void close() {
    dictionaries.close();
    if (ready != null) {
      ready.close();
    }
  }

  private void readSchema(Message header) {
    if (readers != null) {
      throw corrupt("a second schema");
    }
    var sent = ArrowTypes.fields(header);
    if (!fields.isEmpty() && sent.size() != fields.size()) {
      throw new QueryException(
          Code.SCHEMA_CHANGED,
          "The source sent %d columns where %d were planned".formatted(sent.size(), fields.size()));
    }
    readers = new ArrayList<>();
    for (int i = 0; i < fields.size(); i++) {
      Field field = fields.get(i);
      readers.add(new ColumnReaders(field.name(), dictionaries).of(sent.get(i), field.type()));
    }
  }

  private void readBatch(Body body) {
    if (readers == null) {
      throw corrupt("rows before the schema");
    }
    if (body.rows() == 0) {
      return;
    }
    List<Column> columns = new ArrayList<>(readers.size());
    for (ColumnReader reader : readers) {
      Column column = reader.read(body);
      if (column.length() != body.rows()) {
        throw corrupt("a column and its batch differ in length");
      }
      columns.add(column);
    }
    ready = new Batch(columns, body.rows());
  }
}
