package dev.tributary.format.parquet;

import static java.nio.charset.StandardCharsets.US_ASCII;

import dev.tributary.batch.Batch;
import dev.tributary.batch.Field;
import java.io.IOException;
import java.io.OutputStream;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.TreeMap;
import java.util.stream.IntStream;
import org.apache.parquet.format.ColumnChunk;
import org.apache.parquet.format.ColumnMetaData;
import org.apache.parquet.format.ColumnOrder;
import org.apache.parquet.format.FileMetaData;
import org.apache.parquet.format.KeyValue;
import org.apache.parquet.format.RowGroup;
import org.apache.parquet.format.TypeDefinedOrder;
import org.apache.parquet.format.Util;
import org.jspecify.annotations.Nullable;

/**
 * Writes one Parquet file, of which it holds one compressed row group on the heap. The file is what
 * the calls give to their streams, in order; most calls give nothing. It keeps no batch and needs
 * no closing, and is used by one thread at a time.
 *
 * <p>A type or a value that Parquet cannot hold is a {@link dev.tributary.batch.QueryException}.
 */
public final class ParquetWriter {
  private static final byte[] MAGIC = "PAR1".getBytes(US_ASCII);

  /** About what the footer's description of one chunk takes on the heap. */
  private static final int FOOTER_BYTES_PER_CHUNK = 400;

  private final ParquetSchema schema;
  private final Pages pages;
  private final List<RowGroup> groups = new ArrayList<>();
  private @Nullable RowGroupBuffer open;
  private long rows;
  private long position;

  /** The fields' names must differ. */
  public ParquetWriter(List<Field> fields, ParquetOptions options) {
    this(new ParquetSchema(fields, options));
  }

  public ParquetWriter(ParquetSchema schema) {
    this.schema = schema;
    this.pages = new Pages(schema);
  }

  /** Adds the rows from {@code from} up to {@code to}. */
  public void write(Batch batch, int from, int to, OutputStream out) throws IOException {
    int[] positions = IntStream.range(from, to).toArray();
    for (int at = 0; at < positions.length; ) {
      RowGroupBuffer group = open == null ? new RowGroupBuffer(schema, pages) : open;
      at = group.add(batch.columns(), positions, at, positions.length);
      open = group.isFull() ? null : group;
      if (open == null) {
        append(group, out);
      }
    }
  }

  /** Writes a row group of this file's schema. */
  public void append(RowGroupBuffer group, OutputStream out) throws IOException {
    start(out);
    long bytes = group.finish();
    List<ColumnChunk> chunks = new ArrayList<>();
    RowGroup described = new RowGroup(chunks, 0, group.rows()).setFile_offset(position);
    for (Chunk chunk : group.chunks) {
      ColumnMetaData metadata = chunk.writeTo(out, position);
      chunks.add(new ColumnChunk(0).setMeta_data(metadata));
      position += metadata.getTotal_compressed_size();
      described.total_byte_size += metadata.getTotal_uncompressed_size();
    }
    groups.add(described.setTotal_compressed_size(bytes));
    rows += group.rows();
  }

  private void start(OutputStream out) throws IOException {
    if (position == 0) {
      out.write(MAGIC);
      position = MAGIC.length;
    }
  }

  /** The rows that the streams have been given. */
  public long rows() {
    return rows;
  }

  /** The bytes that the streams have been given. */
  public long fileBytes() {
    return position;
  }

  /** About how much heap is held until the file ends. */
  public long footerBytes() {
    return (long) groups.size() * schema.leaves.size() * FOOTER_BYTES_PER_CHUNK;
  }

  /** Ends the file. Until then no reader takes it for one. */
  public void finish(OutputStream out) throws IOException {
    start(out);
    if (open != null) {
      append(open, out);
      open = null;
    }
    FileMetaData file = new FileMetaData(1, schema.elements, rows, groups);
    file.setCreated_by("tributary");
    file.setColumn_orders(
        Collections.nCopies(schema.leaves.size(), ColumnOrder.TYPE_ORDER(new TypeDefinedOrder())));
    new TreeMap<>(schema.options.metadata())
        .forEach((key, value) -> file.addToKey_value_metadata(new KeyValue(key).setValue(value)));
    Bytes footer = new Bytes();
    Util.writeFileMetaData(file, footer);
    footer.reserve(Integer.BYTES);
    footer.put(footer.length, Integer.BYTES);
    footer.write(MAGIC);
    footer.writeTo(out);
    position += footer.length;
  }
}
