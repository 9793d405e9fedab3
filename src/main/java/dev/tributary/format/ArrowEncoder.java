package dev.tributary.format;

import com.google.flatbuffers.FlatBufferBuilder;
import dev.tributary.batch.Arena;
import dev.tributary.batch.Batch;
import dev.tributary.batch.Column;
import dev.tributary.batch.Field;
import io.netty.buffer.ByteBuf;
import java.nio.ByteBuffer;
import java.util.List;
import org.apache.arrow.flatbuf.KeyValue;
import org.apache.arrow.flatbuf.Message;
import org.apache.arrow.flatbuf.MessageHeader;
import org.apache.arrow.flatbuf.MetadataVersion;

/** An Arrow IPC stream, uncompressed. Most buffers are copied as they lie. */
final class ArrowEncoder implements Encoder {
  private static final int SLICE_BYTES = 512 << 10;
  private static final int CONTINUATION = -1;

  private final List<Field> fields;
  private final boolean zoned;
  private final FlatBufferBuilder flat = new FlatBufferBuilder();

  ArrowEncoder(List<Field> fields, Style style) {
    this.fields = fields;
    this.zoned = style.zoned();
  }

  /** Where a slice ends that takes a bounded amount of memory. */
  static int sliceEnd(Batch batch, int from, int to) {
    int end = to;
    while (true) {
      long bytes = 0;
      for (Column column : batch.columns()) {
        bytes += column.bytes(from, end);
      }
      if (bytes <= SLICE_BYTES || end == from + 1) {
        return end;
      }
      long pieces = Math.ceilDiv(bytes, SLICE_BYTES);
      end = from + (int) Math.max(1, (end - from) / pieces);
    }
  }

  @Override
  public int sliceBytes() {
    return SLICE_BYTES;
  }

  @Override
  public void begin(ByteBuf out) {
    putMessage(MessageHeader.Schema, new ArrowSchema(flat, zoned).schema(fields), 0, 0, out);
  }

  @Override
  public int write(Batch batch, int from, int to, ByteBuf out, Arena scratch) {
    int end = sliceEnd(batch, from, to);
    ArrowBody body = new ArrowBody();
    batch.columns().forEach(column -> body.add(column, from, end, scratch));
    putBatch(body, end - from, 0, out);
    return end;
  }

  /** A cut result ends with a batch of no rows, whose metadata says so. */
  @Override
  public void end(Summary summary, ByteBuf out) {
    if (summary.isCut()) {
      ArrowBody body = new ArrowBody();
      fields.forEach(field -> body.addEmpty(field.type()));
      int entry =
          KeyValue.createKeyValue(flat, flat.createString("truncated"), flat.createString("true"));
      putBatch(body, 0, Message.createCustomMetadataVector(flat, new int[] {entry}), out);
    }
    out.writeIntLE(CONTINUATION).writeIntLE(0);
  }

  private void putBatch(ArrowBody body, int rows, int metadata, ByteBuf out) {
    putMessage(MessageHeader.RecordBatch, body.describe(flat, rows), body.bytes(), metadata, out);
    body.writeTo(out);
  }

  private void putMessage(byte kind, int header, long bodyBytes, int metadata, ByteBuf out) {
    flat.finish(Message.createMessage(flat, MetadataVersion.V5, kind, header, bodyBytes, metadata));
    ByteBuffer message = flat.dataBuffer().slice();
    int padding = -message.remaining() & 7;
    out.writeIntLE(CONTINUATION).writeIntLE(message.remaining() + padding);
    out.writeBytes(message).writeZero(padding);
    flat.clear();
  }
}
