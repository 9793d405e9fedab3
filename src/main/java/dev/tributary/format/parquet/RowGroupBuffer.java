package dev.tributary.format.parquet;

import dev.tributary.batch.Column;
import java.io.IOException;
import java.util.Arrays;
import java.util.List;

/**
 * One row group, compressed on the heap. It belongs to no file until a {@link ParquetWriter}
 * appends it, so several threads can each encode their own for one file.
 */
public final class RowGroupBuffer {
  private static final int MIN_PAGE_BYTES = 4 << 10;
  private static final int MAX_PAGE_BYTES = 512 << 10;
  private static final int MAX_STEP_ROWS = 4096;

  /** Readers share out their work by row group, also where rows compress to nearly nothing. */
  private static final int MAX_ROWS = 1 << 20;

  final List<Chunk> chunks;

  private final ParquetSchema schema;
  private int rows;
  private boolean finished;

  public RowGroupBuffer(ParquetSchema schema, Pages pages) {
    // However many columns there are, their open pages take a small part of the row group.
    long share = schema.options.rowGroupBytes() / 8 / schema.leaves.size();
    int pageBytes = Math.clamp(share, MIN_PAGE_BYTES, MAX_PAGE_BYTES);
    this.schema = schema;
    this.chunks = schema.leaves.stream().map(leaf -> new Chunk(leaf, pages, pageBytes)).toList();
  }

  /**
   * Adds the rows that {@code positions} lists from {@code from} up to {@code to}, or as many of
   * them as fill the group.
   *
   * @return where it stopped
   */
  public int add(List<Column> columns, int[] positions, int from, int to) throws IOException {
    int step = stepRows(columns);
    int at = from;
    do {
      int[] some = Arrays.copyOfRange(positions, at, Math.min(to, at + step));
      schema.split(columns, some, chunks);
      rows += some.length;
      at += some.length;
      for (Chunk chunk : chunks) {
        chunk.sealIfFull();
      }
    } while (at < to && !isFull());
    return at;
  }

  /** Limits are checked between steps, so long rows make short steps. */
  private int stepRows(List<Column> columns) {
    long bytes = 1;
    for (Column column : columns) {
      bytes += column.bytes(0, column.length());
    }
    long stepBytes = schema.options.rowGroupBytes() / 8;
    return Math.clamp(stepBytes * columns.getFirst().length() / bytes, 1, MAX_STEP_ROWS);
  }

  public boolean isFull() {
    return rows >= MAX_ROWS || heapBytes() >= schema.options.rowGroupBytes();
  }

  public int rows() {
    return rows;
  }

  public long heapBytes() {
    long bytes = 0;
    for (Chunk chunk : chunks) {
      bytes += chunk.heapBytes();
    }
    return bytes;
  }

  /** Ends the group, if that has not been done, and gives its size in a file. */
  public long finish() throws IOException {
    long bytes = 0;
    for (Chunk chunk : chunks) {
      if (!finished) {
        chunk.finish();
      }
      bytes += chunk.sealedBytes();
    }
    finished = true;
    return bytes;
  }
}
