package dev.tributary.source.ipc;

import static dev.tributary.source.ipc.IpcDecoder.corrupt;

import dev.tributary.batch.Buffer;
import dev.tributary.batch.Column;
import dev.tributary.batch.Type;
import org.apache.arrow.vector.types.pojo.ArrowType;
import org.jspecify.annotations.Nullable;

/** Reads each of Arrow's layouts of text and binary as VARCHAR or BINARY. */
final class BytesReaders {
  private static final int VIEW_BYTES = 16;
  private static final int INLINE_BYTES = 12;

  private BytesReaders() {}

  static @Nullable ColumnReader of(ArrowType sent, Type type) {
    ColumnReader reader =
        switch (sent) {
          case ArrowType.Utf8 _, ArrowType.Binary _ -> body -> spans(body, type, false);
          case ArrowType.LargeUtf8 _, ArrowType.LargeBinary _ -> body -> spans(body, type, true);
          case ArrowType.Utf8View _, ArrowType.BinaryView _ -> body -> views(body, type);
          case ArrowType.FixedSizeBinary fixed -> body -> even(body, type, fixed.getByteWidth());
          default -> null;
        };
    return reader == null || type.kind() == Type.Kind.BINARY
        ? reader
        : body -> Utf8.repair(reader.read(body), body.arena());
  }

  private static Column spans(Body body, Type type, boolean large) {
    Body.Node node = body.node();
    Buffer offsets = body.offsets(node.rows(), large);
    Buffer data = body.buffer(offsets.getInt(node.rows()));
    return Column.bytes(type, node.rows(), node.validity(), offsets, data);
  }

  private static Column even(Body body, Type type, int width) {
    Body.Node node = body.node();
    Buffer data = body.buffer(0);
    Buffer offsets = body.evenOffsets(node.rows(), width, data.size());
    return Column.bytes(type, node.rows(), node.validity(), offsets, data);
  }

  /**
   * A view is a length, then either the bytes or a prefix, a buffer's index and an offset in it.
   */
  private static Column views(Body body, Type type) {
    Body.Node node = body.node();
    int rows = node.rows();
    Buffer views = body.buffer((long) rows * VIEW_BYTES);
    Buffer[] sources = body.viewData();
    Buffer offsets = body.arena().allocateZeroed((rows + 1L) * 4);
    long total = 0;
    for (int i = 0; i < rows; i++) {
      total += node.isValid(i) ? Integer.toUnsignedLong(views.getInt(4 * i)) : 0;
      offsets.setInt(i + 1, (int) total);
    }
    if (total > IpcMessage.MAX_BODY) {
      throw corrupt("a column of views holds more than 2 GiB");
    }
    Buffer data = body.arena().allocate(total);
    for (int i = 0; i < rows; i++) {
      int target = offsets.getInt(i);
      int length = offsets.getInt(i + 1) - target;
      if (length <= INLINE_BYTES) {
        data.copy(target, views, (long) i * VIEW_BYTES + 4, length);
        continue;
      }
      int source = views.getInt(4 * i + 2);
      long start = Integer.toUnsignedLong(views.getInt(4 * i + 3));
      if (source < 0 || source >= sources.length || start + length > sources[source].size()) {
        throw corrupt("a view lies outside its buffer");
      }
      data.copy(target, sources[source], start, length);
    }
    return Column.bytes(type, rows, node.validity(), offsets, data);
  }
}
