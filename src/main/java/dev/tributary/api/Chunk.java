package dev.tributary.api;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.DefaultByteBufHolder;
import java.util.OptionalLong;
import org.jspecify.annotations.Nullable;

/** A piece of a response's body, in memory that its owner releases. */
final class Chunk extends DefaultByteBufHolder {
  private final boolean last;
  private final boolean compressed;
  private final @Nullable Boolean truncated;
  private OptionalLong bodyBytes = OptionalLong.empty();

  Chunk(ByteBuf bytes, boolean last, boolean compressed, @Nullable Boolean truncated) {
    super(bytes);
    this.last = last;
    this.compressed = compressed;
    this.truncated = truncated;
  }

  Chunk ofBody(long bytes) {
    bodyBytes = OptionalLong.of(bytes);
    return this;
  }

  /** The length of the whole body, if that was spooled. */
  OptionalLong bodyBytes() {
    return bodyBytes;
  }

  boolean isLast() {
    return last;
  }

  boolean isCompressed() {
    return compressed;
  }

  /** Whether the result was cut; null if it has no cap, or that is not known yet. */
  @Nullable Boolean truncated() {
    return truncated;
  }
}
