package dev.tributary.format.parquet;

import static java.nio.charset.StandardCharsets.US_ASCII;

import dev.tributary.batch.Batch;
import dev.tributary.batch.Column;
import dev.tributary.batch.Field;
import java.io.IOException;
import java.io.OutputStream;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.TreeMap;
import org.apache.parquet.format.ColumnChunk;
import org.apache.parquet.format.ColumnMetaData;
import org.apache.parquet.format.ColumnOrder;
import org.apache.parquet.format.FileMetaData;
import org.apache.parquet.format.KeyValue;
import org.apache.parquet.format.RowGroup;
import org.apache.parquet.format.TypeDefinedOrder;
import org.apache.parquet.format.Util;

/**
 * Writes one Parquet file, of which it holds one compressed row group on the heap. The file is what
 * the calls give to their streams, in order; most calls give nothing. It keeps no batch and needs
 * no closing, and is used by one thread at a time.
 *
 * <p>A type or a value that Parquet cannot hold is a {@link dev.tributary.batch.QueryException}.
 */
public final class ParquetWriter {
  private static final byte[] MAGIC = "PAR1".getBytes(US_ASCII);
  private static final int MIN_PAGE_BYTES = 4 << 10;
  private static final int MAX_PAGE_BYTES = 512 << 10;
  private static final int MAX_STEP_ROWS = 4096;

  /** Readers share out their work by row group, also where rows compress to nearly nothing. */
  private static final int MAX_GROUP_ROWS = 1 << 20;

  /** About what the footer's description of one chunk takes on the heap. */
  private static final int FOOTER_BYTES_PER_CHUNK = 400;

  private final Schema schema;
  private final ParquetOptions options;
  private final List<RowGroup> groups = new ArrayList<>();
  private final List<Chunk> chunks = new ArrayList<>();
  private Pages pages;
  private long groupRows;
  private long rows;
  private long position;

  /** The fields' names must differ. */
  public ParquetWriter(List<Field> fields, ParquetOptions options) {
    this.schema = new Schema(fields, options);
    this.options = options;
    this.pages = new Pages(options.codec());
  }

  /** Adds the rows from {@code from} up to {@code to}. */
  public void write(Batch batch, int from, int to, OutputStream out) throws IOException {
    int[] positions = new int[to - from];
    Arrays.setAll(positions, i -> from + i);
    write(batch.columns(), positions, 0, positions.length, out);
  }

  /** Adds the rows that {@code positions} lists from {@code from} up to {@code to}. */
  public void write(List<Column> columns, int[] positions, int from, int to, OutputStream out)
      throws IOException {
    int step = stepRows(columns);
    for (int start = from; start < to; start += step) {
      if (chunks.isEmpty()) {
        startGroup();
      }
      int[] some = Arrays.copyOfRange(positions, start, Math.min(to, start + step));
      schema.split(columns, some, chunks);
      groupRows += some.length;
      rows += some.length;
      for (Chunk chunk : chunks) {
        chunk.sealIfFull();
      }
      if (groupRows >= MAX_GROUP_ROWS || heapBytes() >= options.rowGroupBytes()) {
        flush(out);
      }
    }
  }

  /** Limits are checked between steps, so long rows make short steps. */
  private static int stepRows(List<Column> columns) {
    long bytes = 1;
    for (Column column : columns) {
      bytes += column.bytes(0, column.length());
    }
    return Math.clamp(
        (long) MAX_PAGE_BYTES * columns.getFirst().length() / bytes, 1, MAX_STEP_ROWS);
  }

  private void startGroup() {
    // However many columns there are, their open pages take a small part of the row group.
    long share = options.rowGroupBytes() / 8 / schema.leaves.size();
    int pageBytes = Math.clamp(share, MIN_PAGE_BYTES, MAX_PAGE_BYTES);
    schema.leaves.forEach(leaf -> chunks.add(new Chunk(leaf, pages, pageBytes)));
  }

  public long rows() {
    return rows;
  }

  /** About how large the file would be if it ended now. */
  public long fileBytes() {
    long bytes = position;
    for (Chunk chunk : chunks) {
      bytes += chunk.sealedBytes();
    }
    return bytes;
  }

  /** The heap that {@link #flush} would free. */
  public long heapBytes() {
    long bytes = pages.heapBytes();
    for (Chunk chunk : chunks) {
      bytes += chunk.heapBytes();
    }
    return bytes;
  }

  /** About how much heap is held until the file ends. */
  public long footerBytes() {
    return (groups.size() + 1L) * schema.leaves.size() * FOOTER_BYTES_PER_CHUNK;
  }

  /** Ends the row group. */
  public void flush(OutputStream out) throws IOException {
    if (position == 0) {
      out.write(MAGIC);
      position = MAGIC.length;
    }
    if (chunks.isEmpty()) {
      return;
    }
    long start = position;
    long plainBytes = 0;
    List<ColumnChunk> written = new ArrayList<>();
    for (Chunk chunk : chunks) {
      ColumnMetaData metadata = chunk.writeTo(out, position);
      written.add(new ColumnChunk(0).setMeta_data(metadata));
      position += metadata.getTotal_compressed_size();
      plainBytes += metadata.getTotal_uncompressed_size();
    }
    RowGroup group = new RowGroup(written, plainBytes, groupRows);
    groups.add(group.setFile_offset(start).setTotal_compressed_size(position - start));
    chunks.clear();
    pages = new Pages(options.codec());
    groupRows = 0;
  }

  /** Ends the file. Until then no reader takes it for one. */
  public void finish(OutputStream out) throws IOException {
    flush(out);
    FileMetaData file = new FileMetaData(1, schema.elements, rows, groups);
    file.setCreated_by("tributary");
    file.setColumn_orders(
        Collections.nCopies(schema.leaves.size(), ColumnOrder.TYPE_ORDER(new TypeDefinedOrder())));
    new TreeMap<>(options.metadata())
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
