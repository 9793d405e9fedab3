package dev.tributary.source.ipc;

import static dev.tributary.source.ipc.IpcDecoder.corrupt;

import dev.tributary.batch.Arena;
import dev.tributary.batch.Buffer;
import org.apache.arrow.flatbuf.BodyCompression;
import org.apache.arrow.flatbuf.FieldNode;
import org.apache.arrow.flatbuf.RecordBatch;
import org.jspecify.annotations.Nullable;

/**
 * A cursor over a record batch's nodes and buffers. What it hands out has been checked for size.
 */
final class Body {
  /** Keeps the index arithmetic of 256-bit values within an int. */
  private static final int MAX_ROWS = 1 << 28;

  private final RecordBatch batch;
  private final Buffer bytes;
  private final Decompressor decompressor;
  private final Arena arena;
  private final @Nullable BodyCompression compression;
  private int nodes;
  private int buffers;
  private int views;

  /** A column's length and NULLs. */
  record Node(int rows, @Nullable Buffer validity) {
    boolean isValid(int row) {
      return validity == null || validity.getBit(row);
    }
  }

  Body(RecordBatch batch, Buffer bytes, Decompressor decompressor, Arena arena) {
    this.batch = batch;
    this.bytes = bytes;
    this.decompressor = decompressor;
    this.arena = arena;
    this.compression = batch.compression();
  }

  Arena arena() {
    return arena;
  }

  int rows() {
    return count(batch.length());
  }

  /** The next node, with its validity buffer. */
  Node node() {
    FieldNode node = nextNode();
    int rows = count(node.length());
    if (node.nullCount() == 0) {
      buffers++;
      return new Node(rows, null);
    }
    return new Node(rows, bits(rows));
  }

  /** The length of the next node, which has no buffers. */
  int nullNode() {
    return count(nextNode().length());
  }

  Buffer bits(int rows) {
    return buffer((rows + 7) / 8);
  }

  /** The next buffer, which must hold at least {@code needed} bytes. */
  Buffer buffer(long needed) {
    if (buffers >= batch.buffersLength()) {
      throw corrupt("too few buffers");
    }
    var place = batch.buffers(buffers++);
    if (place.offset() < 0
        || place.length() < 0
        || place.length() > bytes.size() - place.offset()) {
      throw corrupt("a buffer lies outside its message");
    }
    Buffer buffer = bytes.slice(place.offset(), place.length());
    if (compression != null && buffer.size() > 0) {
      buffer = decompressor.decompress(compression.codec(), buffer, arena);
    }
    if (buffer.size() < needed) {
      throw corrupt("a buffer is too short for its rows");
    }
    return buffer;
  }

  /** The next buffer as {@code rows + 1} int offsets that start at 0 or above and never fall. */
  Buffer offsets(int rows, boolean large) {
    if (rows == 0) {
      buffer(0);
      return arena.allocateZeroed(4);
    }
    Buffer offsets = large ? narrow(buffer((rows + 1L) * 8), rows) : buffer((rows + 1L) * 4);
    int signs = offsets.getInt(0);
    for (int i = 0; i < rows; i++) {
      int end = offsets.getInt(i + 1);
      signs |= end | (end - offsets.getInt(i));
    }
    if (signs < 0) {
      throw corrupt("offsets out of order");
    }
    return offsets;
  }

  /** The offsets of {@code rows} values of one size, which end at or before {@code limit}. */
  Buffer evenOffsets(int rows, int size, long limit) {
    if (size < 0 || (long) rows * size > limit) {
      throw corrupt("values of a fixed size overrun their data");
    }
    Buffer offsets = arena.allocate((rows + 1L) * 4);
    for (int i = 0; i <= rows; i++) {
      offsets.setInt(i, i * size);
    }
    return offsets;
  }

  /** The data buffers of the next column of views. */
  Buffer[] viewData() {
    long count =
        views < batch.variadicBufferCountsLength() ? batch.variadicBufferCounts(views) : -1;
    views++;
    if (count < 0 || count > IpcMessage.MAX_HEADER / 16) {
      throw corrupt("a wrong count of view buffers");
    }
    Buffer[] data = new Buffer[(int) count];
    for (int i = 0; i < count; i++) {
      data[i] = buffer(0);
    }
    return data;
  }

  private Buffer narrow(Buffer large, int rows) {
    Buffer offsets = arena.allocate((rows + 1L) * 4);
    for (int i = 0; i <= rows; i++) {
      offsets.setInt(i, Math.clamp(large.getLong(i), -1, Integer.MAX_VALUE));
    }
    return offsets;
  }

  private FieldNode nextNode() {
    if (nodes >= batch.nodesLength()) {
      throw corrupt("too few columns in a batch");
    }
    return batch.nodes(nodes++);
  }

  private static int count(long rows) {
    if (rows < 0 || rows > MAX_ROWS) {
      throw corrupt("a length of " + rows + " rows");
    }
    return (int) rows;
  }
}
