package dev.tributary.api;

import dev.tributary.batch.Arena;
import dev.tributary.batch.Batch;
import dev.tributary.batch.Column;
import dev.tributary.batch.Stage;
import dev.tributary.format.Encoder;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufAllocator;
import io.netty.buffer.Unpooled;
import java.util.List;
import java.util.OptionalLong;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * Encodes batches into the chunks of a body. The first chunk comes only when it is the whole body
 * or a megabyte of it, so that an early failure can still have a proper status.
 */
final class ResultStage implements Stage<Batch, Chunk> {
  static final int HELD_BACK_BYTES = 1 << 20;
  static final int CHUNK_BYTES = 192 << 10;

  /** Room for what a format puts around a slice of rows. */
  private static final int SLACK_BYTES = 32 << 10;

  private static final long HEAVY_BYTES = 256 << 10;

  private final Encoder encoder;
  private final boolean compress;
  private final OptionalLong maxRows;
  private final long startedNanos;
  private final ByteBufAllocator allocator;
  private @Nullable ByteBuf out;
  private @Nullable Gzip gzip;
  private @Nullable Batch batch;
  private int position;
  private long rows;
  private boolean begun;
  private boolean truncated;
  private boolean finished;
  private boolean done;

  /** With {@code maxRows}, further rows are dropped and the last chunk says if there were any. */
  ResultStage(
      Encoder encoder,
      boolean compress,
      OptionalLong maxRows,
      long startedNanos,
      ByteBufAllocator allocator) {
    this.encoder = encoder;
    this.compress = compress;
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
      writeSlice(batch, bytes, scratch);
    }
    Boolean cut = (finished && maxRows.isPresent()) ? Boolean.valueOf(truncated) : null;
    if (finished) {
      long millis = TimeUnit.NANOSECONDS.toMillis(System.nanoTime() - startedNanos);
      encoder.end(new Encoder.Summary(rows, cut, millis), bytes);
      done = true;
    } else if (bytes.readableBytes() < full) {
      return null;
    }
    if (compress && !begun && bytes.readableBytes() >= Gzip.MIN_BYTES) {
      gzip = new Gzip();
    }
    ByteBuf content = bytes;
    if (gzip != null) {
      content = Unpooled.wrappedBuffer(gzip.compress(bytes, done));
      bytes.release();
    }
    out = null;
    begun = true;
    return new Chunk(content, done, gzip != null, cut);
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
  public boolean needsWorker() {
    return compress && out != null && out.readableBytes() > Gzip.HEAVY_BYTES;
  }

  @Override
  public void close() {
    if (batch != null) {
      batch.close();
    }
    if (out != null) {
      out.release();
    }
    if (gzip != null) {
      gzip.close();
    }
  }

  private ByteBuf buffer() {
    if (out == null) {
      out = allocator.directBuffer(begun ? room(CHUNK_BYTES) : 1024);
      if (!begun) {
        encoder.begin(out);
      }
    }
    return out;
  }

  private int room(int full) {
    return full + encoder.sliceBytes() + SLACK_BYTES;
  }

  private void writeSlice(Batch from, ByteBuf bytes, Arena scratch) {
    long allowed = maxRows.orElse(Long.MAX_VALUE) - rows;
    int count = (int) Math.min(from.rows() - position, allowed);
    if (count > 0) {
      // Left to itself, a buffer would double to 2 MiB for the slice that fills the first megabyte.
      if (bytes.writerIndex() > CHUNK_BYTES && bytes.capacity() < room(HELD_BACK_BYTES)) {
        bytes.capacity(room(HELD_BACK_BYTES));
      }
      int end = encoder.write(from, position, position + count, bytes, scratch);
      rows += end - position;
      position = end;
    } else {
      truncated = position < from.rows();
      from.close();
      batch = null;
    }
  }

  private static long bytesOf(List<Column> columns) {
    long bytes = 0;
    for (Column column : columns) {
      bytes += column.data().size() + bytesOf(column.children());
    }
    return bytes;
  }
}
