package dev.tributary.format;

import com.google.flatbuffers.FlatBufferBuilder;
import dev.tributary.batch.Arena;
import dev.tributary.batch.Buffer;
import dev.tributary.batch.Column;
import dev.tributary.batch.ColumnBuilder;
import dev.tributary.batch.Type;
import io.netty.buffer.ByteBuf;
import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.function.Consumer;
import org.apache.arrow.flatbuf.FieldNode;
import org.apache.arrow.flatbuf.RecordBatch;

/**
 * The buffers of one Arrow record batch. The slot of a NULL may hold the value that the query hid,
 * or another query's freed memory, so none is sent as it lies.
 */
final class ArrowBody {
  private record Node(int rows, int nulls) {}

  private record Part(long offset, int bytes, Consumer<ByteBuf> content) {}

  private final List<Node> nodes = new ArrayList<>();
  private final List<Part> parts = new ArrayList<>();
  private long bytes;

  /** The column must stay readable until {@link #writeTo}. */
  void add(Column column, int from, int to, Arena scratch) {
    int rows = to - from;
    Type type = column.type();
    if (rows == 0) {
      addEmpty(type);
      return;
    }
    if (type.kind() == Type.Kind.NULL) {
      nodes.add(new Node(rows, rows));
      return;
    }
    BitSet nulls = new BitSet();
    BitSet valid = column.validity() == null ? null : bits(column.validity(), from, rows);
    if (valid != null) {
      nulls.set(0, rows);
      nulls.andNot(valid);
    }
    nodes.add(new Node(rows, nulls.cardinality()));
    addBits(valid == null ? nulls : valid, nulls.isEmpty() ? 0 : rows);
    if (hidesValues(column, from, nulls)) {
      addValues(withoutHidden(column, from, to, scratch), 0, rows, nulls, scratch);
    } else {
      addValues(column, from, to, nulls, scratch);
    }
  }

  void addEmpty(Type type) {
    nodes.add(new Node(0, 0));
    if (type.kind() != Type.Kind.NULL) {
      addZeros(0);
      switch (type.layout()) {
        case BIT, LONG, DOUBLE, INT128 -> addZeros(0);
        case LIST -> addZeros(4);
        case BYTES -> {
          addZeros(4);
          addZeros(0);
        }
        case STRUCT -> {}
      }
      type.children().forEach(child -> addEmpty(child.type()));
    }
  }

  private void addValues(Column column, int from, int to, BitSet nulls, Arena scratch) {
    int rows = to - from;
    Buffer values = column.values();
    switch (column.type().kind()) {
      case NULL -> {}
      case BOOLEAN -> {
        BitSet truths = bits(values, from, rows);
        truths.andNot(nulls);
        addBits(truths, rows);
      }
      case BIGINT, DOUBLE, TIMESTAMP, TIMESTAMPTZ, INTERVAL ->
          addCopy(values, from, rows, 8, nulls);
      case HUGEINT, DECIMAL -> addCopy(values, from, rows, 16, nulls);
      case REAL, DATE, MONTHS -> addInts(narrowed(column, from, rows, nulls));
      case VARCHAR, BINARY, LIST, MAP -> {
        int first = column.offset(from);
        int last = column.offset(to);
        addInts(offsets(values, from, rows + 1));
        if (column.type().isNested()) {
          add(column.children().getFirst(), first, last, scratch);
        } else {
          addCopy(column.data(), first, last - first, 1, new BitSet());
        }
      }
      case STRUCT -> column.children().forEach(child -> add(child, from, to, scratch));
    }
  }

  private static boolean hidesValues(Column column, int from, BitSet nulls) {
    return switch (column.type().layout()) {
      case BIT, LONG, DOUBLE, INT128 -> false;
      case BYTES, LIST ->
          nulls.stream().anyMatch(i -> column.offset(from + i) != column.offset(from + i + 1));
      case STRUCT -> !nulls.isEmpty();
    };
  }

  private static Column withoutHidden(Column column, int from, int to, Arena scratch) {
    ColumnBuilder copy = new ColumnBuilder(column.type(), to - from, scratch);
    for (int row = from; row < to; row++) {
      if (column.isNull(row)) {
        copy.appendNull();
      } else {
        copy.appendRange(column, row, row + 1);
      }
    }
    return copy.build();
  }

  private static BitSet bits(Buffer buffer, int from, int count) {
    int skipped = from & 7;
    return BitSet.valueOf(buffer.asByteBuffer(from >>> 3, (skipped + count + 7) >>> 3))
        .get(skipped, skipped + count);
  }

  private void addBits(BitSet bits, int count) {
    int size = (count + 7) >>> 3;
    byte[] set = count == 0 ? new byte[0] : bits.toByteArray();
    addPart(size, out -> out.writeBytes(set).writeZero(size - set.length));
  }

  private void addZeros(int size) {
    addPart(size, out -> out.writeZero(size));
  }

  private void addCopy(Buffer source, int from, int count, int width, BitSet nulls) {
    addPart(
        count * width,
        out -> {
          int start = out.writerIndex();
          out.writeBytes(source.asByteBuffer((long) from * width, count * width));
          nulls.stream().forEach(row -> out.setZero(start + row * width, width));
        });
  }

  private static int[] offsets(Buffer values, int from, int count) {
    int[] offsets = new int[count];
    values
        .asByteBuffer(4L * from, 4 * count)
        .order(ByteOrder.LITTLE_ENDIAN)
        .asIntBuffer()
        .get(offsets);
    int first = offsets[0];
    for (int i = 0; i < count; i++) {
      offsets[i] -= first;
    }
    return offsets;
  }

  /**
   * Floats, dates and months are held in 64 bits, and have 32 in Arrow. Zero days and nanoseconds
   * follow months.
   */
  private static int[] narrowed(Column column, int from, int count, BitSet nulls) {
    int stride = column.type().equals(Type.MONTHS) ? 4 : 1;
    int[] ints = new int[count * stride];
    Buffer values = column.values();
    boolean floats = column.type().isFloat();
    for (int i = 0; i < count; i++) {
      if (!nulls.get(i)) {
        ints[i * stride] =
            floats
                ? Float.floatToRawIntBits((float) values.getDouble(from + i))
                : Math.toIntExact(values.getLong(from + i));
      }
    }
    return ints;
  }

  private void addInts(int[] ints) {
    int count = ints.length;
    addPart(
        4 * count,
        out -> {
          int start = out.writerIndex();
          out.writerIndex(start + 4 * count);
          out.nioBuffer(start, 4 * count).order(ByteOrder.LITTLE_ENDIAN).asIntBuffer().put(ints);
        });
  }

  private void addPart(int size, Consumer<ByteBuf> content) {
    parts.add(new Part(bytes, size, content));
    bytes += size + (-size & 7);
  }

  long bytes() {
    return bytes;
  }

  /** Builds the record batch's header, and gives its offset. Flat buffers grow backwards. */
  int describe(FlatBufferBuilder flat, int rows) {
    RecordBatch.startNodesVector(flat, nodes.size());
    nodes.reversed().forEach(node -> FieldNode.createFieldNode(flat, node.rows(), node.nulls()));
    int nodeVector = flat.endVector();
    RecordBatch.startBuffersVector(flat, parts.size());
    for (Part part : parts.reversed()) {
      org.apache.arrow.flatbuf.Buffer.createBuffer(flat, part.offset(), part.bytes());
    }
    return RecordBatch.createRecordBatch(flat, rows, nodeVector, flat.endVector(), 0, 0);
  }

  /** {@code out} must be one piece of memory. */
  void writeTo(ByteBuf out) {
    out.ensureWritable(Math.toIntExact(bytes));
    for (Part part : parts) {
      part.content().accept(out);
      out.writeZero(-part.bytes() & 7);
    }
  }
}
