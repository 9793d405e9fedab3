package dev.tributary.api;

import static java.nio.charset.StandardCharsets.US_ASCII;

import dev.tributary.batch.Arena;
import dev.tributary.batch.Batch;
import dev.tributary.batch.Column;
import dev.tributary.batch.Field;
import dev.tributary.batch.Stage;
import dev.tributary.format.JsonRows;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufAllocator;
import java.time.Instant;
import java.util.List;
import java.util.OptionalLong;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * Writes batches into the success envelope. The first chunk comes only when it is the whole body or
 * a megabyte of it, so that an early failure can still have a proper status. Only the last chunk
 * closes the JSON.
 */
final class JsonResult implements Stage<Batch, Chunk> {
  static final int HELD_BACK_BYTES = 1 << 20;
  static final int CHUNK_BYTES = 192 << 10;

  /** Rows are written in slices of about this size, which is how far a chunk may overshoot. */
  private static final int SLICE_BYTES = 32 << 10;

  private static final int MAX_SLICE_ROWS = 256;
  private static final long HEAVY_BYTES = 256 << 10;

  private final JsonRows json;
  private final OptionalLong maxRows;
  private final long startedNanos;
  private final ByteBufAllocator allocator;
  private @Nullable ByteBuf out;
  private @Nullable Batch batch;
  private int position;
  private int sliceRows = 1;
  private long rows;
  private boolean begun;
  private boolean truncated;
  private boolean finished;
  private boolean done;

  /**
   * With {@code maxRows}, further rows are dropped and the envelope says whether there were any.
   */
  JsonResult(
      List<Field> fields, OptionalLong maxRows, long startedNanos, ByteBufAllocator allocator) {
    this.json = new JsonRows(fields);
    this.maxRows = maxRows;
    this.startedNanos = startedNanos;
    this.allocator = allocator;
  }

  @Override
  public void add(Batch input, Arena scratch) {
    batch = input;
    position = 0;
  }

  @Override
  public void finish(Arena scratch) {
    finished = true;
  }

  @Override
  public @Nullable Chunk next(Arena scratch) {
    if (done) {
      return null;
    }
    ByteBuf bytes = buffer();
    int full = begun ? CHUNK_BYTES : HELD_BACK_BYTES;
    while (batch != null && bytes.readableBytes() < full) {
      writeSlice(batch, bytes);
    }
    if (finished) {
      bytes.writeCharSequence(trailer(), US_ASCII);
      done = true;
    } else if (bytes.readableBytes() < full) {
      return null;
    }
    out = null;
    begun = true;
    return new Chunk(bytes, done);
  }

  @Override
  public boolean satisfied() {
    return truncated;
  }

  @Override
  public boolean isHeavy(Batch input) {
    return begun || bytesOf(input.columns()) > HEAVY_BYTES;
  }

  @Override
  public void close() {
    if (batch != null) {
      batch.close();
    }
    if (out != null) {
      out.release();
    }
  }

  private ByteBuf buffer() {
    if (out == null) {
      out = allocator.directBuffer(begun ? CHUNK_BYTES + 2 * SLICE_BYTES : 1024);
      if (!begun) {
        out.writeCharSequence("{\"success\":true,\"data\":[", US_ASCII);
      }
    }
    return out;
  }

  private void writeSlice(Batch from, ByteBuf bytes) {
    long allowed = maxRows.orElse(Long.MAX_VALUE) - rows;
    int count = (int) Math.min(Math.min(sliceRows, from.rows() - position), allowed);
    if (count > 0) {
      int before = bytes.writerIndex();
      reserve(bytes);
      json.write(from, position, position + count, bytes);
      position += count;
      rows += count;
      long fitting = (long) SLICE_BYTES * count / (bytes.writerIndex() - before);
      sliceRows = Math.clamp(fitting, 1, Math.min(2 * sliceRows, MAX_SLICE_ROWS));
    } else {
      truncated = position < from.rows();
      from.close();
      batch = null;
    }
  }

  /** Left to itself, a buffer would double to 2 MiB for the slice that fills the first megabyte. */
  private static void reserve(ByteBuf bytes) {
    int roomy = HELD_BACK_BYTES + 2 * SLICE_BYTES;
    if (bytes.capacity() < roomy && bytes.writerIndex() > CHUNK_BYTES) {
      bytes.capacity(roomy);
    }
  }

  private String trailer() {
    return "],\"rows\":"
        + rows
        + (maxRows.isPresent() ? ",\"truncated\":" + truncated : "")
        + ",\"execution_time_ms\":"
        + TimeUnit.NANOSECONDS.toMillis(System.nanoTime() - startedNanos)
        + ",\"timestamp\":\""
        + Instant.now()
        + "\"}";
  }

  private static long bytesOf(List<Column> columns) {
    long bytes = 0;
    for (Column column : columns) {
      bytes += column.data().size() + bytesOf(column.children());
    }
    return bytes;
  }
}
