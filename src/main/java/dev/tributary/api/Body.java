package dev.tributary.api;

import com.google.common.primitives.Bytes;
import io.netty.buffer.ByteBufUtil;
import io.smallrye.mutiny.Multi;
import io.smallrye.mutiny.Uni;
import java.util.ArrayList;
import java.util.List;
import java.util.function.LongConsumer;
import org.jspecify.annotations.Nullable;

/** A whole result on the heap. {@code truncated} is null if it has no row cap. */
@SuppressWarnings("ArrayRecordComponent")
record Body(byte[] bytes, @Nullable Boolean truncated) {
  /** Gathers the chunks. {@code grown} hears each new size first, and throws to refuse it. */
  static Uni<Body> collect(Multi<Chunk> chunks, LongConsumer grown) {
    return chunks
        .collect()
        .in(Pieces::new, (all, chunk) -> all.add(chunk, grown))
        .map(Pieces::join);
  }

  private static final class Pieces {
    private final List<byte[]> pieces = new ArrayList<>();
    private long size;
    private @Nullable Boolean truncated;

    void add(Chunk chunk, LongConsumer grown) {
      try {
        size += chunk.content().readableBytes();
        grown.accept(size);
        pieces.add(ByteBufUtil.getBytes(chunk.content()));
        truncated = chunk.truncated();
      } finally {
        chunk.release();
      }
    }

    Body join() {
      return new Body(Bytes.concat(pieces.toArray(byte[][]::new)), truncated);
    }
  }
}
