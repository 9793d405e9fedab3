package dev.tributary.source.parquet;

import static dev.tributary.source.parquet.Unreadable.require;
import static java.util.Objects.requireNonNullElse;

import dev.tributary.source.files.StoredFile;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.List;
import org.apache.parquet.format.ColumnChunk;
import org.apache.parquet.format.ColumnMetaData;
import org.apache.parquet.format.ColumnOrder;
import org.apache.parquet.format.CompressionCodec;
import org.apache.parquet.format.FileMetaData;
import org.apache.parquet.format.RowGroup;
import org.apache.parquet.format.Statistics;
import org.jspecify.annotations.Nullable;

/**
 * What is kept of a file's metadata.
 *
 * @param bytes its size in the file
 */
record Footer(List<Node> columns, List<Group> groups, long rows, Writer writer, int bytes) {
  private static final int MAGIC = 0x31524150;
  private static final int ENCRYPTED = 0x45524150;
  private static final int TAIL_BYTES = 8;
  private static final int FIRST_READ_BYTES = 64 << 10;
  private static final int MAX_BYTES = 256 << 20;

  /** A parsed footer is many times its size, which may be this share of the heap. */
  private static final int HEAP_SHARE = 32;

  /** A row group, with the number in the file of its first row, and a chunk for each leaf. */
  record Group(long first, long rows, List<Chunk> chunks) {}

  /** One leaf's pages in one row group. */
  record Chunk(
      long offset,
      long bytes,
      CompressionCodec codec,
      long entries,
      @Nullable Statistics statistics) {
    long end() {
      return offset + bytes;
    }
  }

  /** The writers whose statistics say more, or less, than the format promises. */
  enum Writer {
    /** It gives no bounds to floats among which is a NaN. */
    TRIBUTARY,
    /** Before Arrow 4.0 it put decimals that are stored as bytes in a wrong order. */
    EARLY_CPP,
    OTHER
  }

  static Footer read(StoredFile file) throws IOException {
    long size = file.bytes();
    int tailLength = (int) Math.min(size, FIRST_READ_BYTES);
    ByteBuffer tail =
        ByteBuffer.wrap(file.read(size - tailLength, tailLength)).order(ByteOrder.LITTLE_ENDIAN);
    int magic = size < Integer.BYTES + TAIL_BYTES ? 0 : tail.getInt(tailLength - Integer.BYTES);
    if (magic != MAGIC) {
      throw magic == ENCRYPTED
          ? encrypted()
          : new Unreadable(
              "it does not end as a Parquet file does; is it cut short, or still being written?");
    }
    int length = tail.getInt(tailLength - TAIL_BYTES);
    long start = size - TAIL_BYTES - length;
    require(length > 0 && start >= Integer.BYTES, "the footer's length is invalid");
    long limit = Math.min(MAX_BYTES, Runtime.getRuntime().maxMemory() / HEAP_SHARE);
    if (length > limit) {
      throw new Unreadable(
          "its footer of %d MiB is larger than the %d MiB that one may be with this heap"
              .formatted(length >> 20, limit >> 20));
    }
    InputStream bytes =
        length + TAIL_BYTES <= tailLength
            ? new ByteArrayInputStream(tail.array(), tailLength - TAIL_BYTES - length, length)
            : new ByteArrayInputStream(file.read(start, length));
    return of(Thrift.read(new FileMetaData(), bytes, length, "the footer"), start, length);
  }

  private static Unreadable encrypted() {
    return new Unreadable("encrypted files are not supported");
  }

  private static Footer of(FileMetaData metadata, long end, int bytes) {
    if (metadata.isSetEncryption_algorithm()) {
      throw encrypted();
    }
    SchemaTree schema = new SchemaTree(metadata.schema);
    List<ColumnOrder> orders = requireNonNullElse(metadata.column_orders, List.of());
    List<Group> groups = new ArrayList<>();
    long rows = 0;
    for (RowGroup group : metadata.row_groups) {
      require(group.num_rows >= 0 && rows + group.num_rows >= 0, "a count of rows is invalid");
      if (group.num_rows > 0) {
        require(group.columns.size() == schema.leaves(), "a row group does not match the schema");
        List<Chunk> chunks = new ArrayList<>();
        for (ColumnChunk chunk : group.columns) {
          int leaf = chunks.size();
          boolean ordered = leaf >= orders.size() || orders.get(leaf).getSetField() != null;
          chunks.add(chunk(chunk, group.num_rows, ordered, end));
        }
        groups.add(new Group(rows, group.num_rows, chunks));
        rows += group.num_rows;
      }
    }
    // Some writers leave the total at 0.
    require(metadata.num_rows == rows || metadata.num_rows == 0, "the counts of rows disagree");
    String by = requireNonNullElse(metadata.created_by, "");
    Writer writer =
        by.equals("tributary")
            ? Writer.TRIBUTARY
            : by.startsWith("parquet-cpp version") ? Writer.EARLY_CPP : Writer.OTHER;
    return new Footer(schema.columns, groups, rows, writer, bytes);
  }

  private static Chunk chunk(ColumnChunk chunk, long rows, boolean ordered, long end) {
    if (chunk.file_path != null && !chunk.file_path.isEmpty()) {
      throw new Unreadable("it only sums up other files; give their directory as the path");
    }
    ColumnMetaData it = chunk.meta_data;
    if (it == null) {
      throw Unreadable.damaged("a column has no metadata");
    }
    // Writers give 0 for a page that is absent.
    boolean dictionaryFirst =
        it.dictionary_page_offset > 0 && it.dictionary_page_offset < it.data_page_offset;
    long offset = dictionaryFirst ? it.dictionary_page_offset : it.data_page_offset;
    require(
        offset >= Integer.BYTES
            && it.total_compressed_size > 0
            && it.total_compressed_size <= end - offset,
        "a column lies outside the file");
    require(it.num_values >= rows, "a column has too few values");
    return new Chunk(
        offset, it.total_compressed_size, it.codec, it.num_values, ordered ? it.statistics : null);
  }
}
