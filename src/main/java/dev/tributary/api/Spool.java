package dev.tributary.api;

import dev.tributary.batch.Arena;
import dev.tributary.batch.Buffer;
import dev.tributary.batch.QueryException;
import dev.tributary.batch.QueryException.Code;
import dev.tributary.batch.SpillFile;
import dev.tributary.batch.Stage;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufAllocator;
import org.jspecify.annotations.Nullable;

/**
 * Keeps a body of several chunks in a spill file until it is complete, so that a header can say how
 * long it is and whether it was cut.
 */
final class Spool implements Stage<Chunk, Chunk> {
  private static final String WHY =
      ". In this form a large result goes to disk before it is sent; to have it streamed, ask in"
          + " HTTP/1.1 or later with 'TE: trailers'";

  private final ByteBufAllocator allocator;
  private @Nullable Chunk whole;
  private @Nullable SpillFile file;
  private @Nullable Boolean truncated;
  private boolean compressed;
  private boolean complete;
  private long size;
  private long sent;

  Spool(ByteBufAllocator allocator) {
    this.allocator = allocator;
  }

  @Override
  public boolean isHeavy(Chunk input) {
    return !input.isLast();
  }

  @Override
  public void add(Chunk input, Arena scratch) {
    if (input.isLast() && file == null) {
      whole = input;
      return;
    }
    try {
      if (file == null) {
        file = scratch.scope().spillFile(_ -> {});
      }
      int length = input.content().readableBytes();
      Buffer block = scratch.allocate(length);
      input.content().readBytes(block.asByteBuffer(0, length));
      file.append(block);
      size += length;
      complete = input.isLast();
      compressed = input.isCompressed();
      truncated = input.truncated();
    } catch (QueryException e) {
      throw e.code() == Code.OUT_OF_DISK
          ? new QueryException(e.code(), e.getMessage() + WHY, e)
          : e;
    } finally {
      input.release();
    }
  }

  @Override
  public @Nullable Chunk next(Arena scratch) {
    if (file == null || !complete || sent == size) {
      Chunk ready = whole;
      whole = null;
      return ready;
    }
    int length = (int) Math.min(ResultStage.CHUNK_BYTES, size - sent);
    Buffer block = scratch.allocate(length);
    file.read(sent, block);
    sent += length;
    ByteBuf bytes = allocator.directBuffer(length).writeBytes(block.asByteBuffer(0, length));
    return new Chunk(bytes, sent == size, compressed, truncated).ofBody(size);
  }

  @Override
  public void close() {
    if (whole != null) {
      whole.release();
    }
    if (file != null) {
      file.close();
    }
  }
}
