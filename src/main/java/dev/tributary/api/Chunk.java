package dev.tributary.api;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.DefaultByteBufHolder;

/** A piece of a response's body, in pooled memory that its owner releases. */
final class Chunk extends DefaultByteBufHolder {
  private final boolean last;

  Chunk(ByteBuf bytes, boolean last) {
    super(bytes);
    this.last = last;
  }

  boolean isLast() {
    return last;
  }
}
