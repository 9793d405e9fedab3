package dev.tributary.format;

import dev.tributary.batch.Arena;
import dev.tributary.batch.Batch;
import io.netty.buffer.ByteBuf;
import org.jspecify.annotations.Nullable;

/**
 * Writes one result in one format: {@link #begin}, any number of {@link #write}, then {@link #end}.
 * It keeps no batch and needs no closing, and is used by one thread at a time.
 */
public interface Encoder {
  /** {@code truncated} is null if the result has no row cap. */
  record Summary(long rows, @Nullable Boolean truncated, long millis) {
    boolean isCut() {
      return Boolean.TRUE.equals(truncated);
    }
  }

  default void begin(ByteBuf out) {}

  /**
   * Appends a slice of the rows from {@code from} up to {@code to}, at least one, and gives the row
   * at which it stopped.
   */
  int write(Batch batch, int from, int to, ByteBuf out, Arena scratch);

  default void end(Summary summary, ByteBuf out) {}

  /** About the most that one slice gives, unless a single row is larger. */
  default int sliceBytes() {
    return 2 * TextBuffer.DRAIN_BYTES;
  }
}
