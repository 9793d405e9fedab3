package dev.tributary.batch;

import java.util.ArrayList;
import java.util.List;

/**
 * Holds buffers until it is closed, so that a kernel allocates and never frees. What must outlive
 * the arena goes into a {@link Batch}, which takes its own references. Used by one thread at a
 * time.
 */
public final class Arena implements AutoCloseable {
  private final Scope scope;
  private final List<Buffer> held = new ArrayList<>();
  private final List<Arena> children = new ArrayList<>();

  Arena(Scope scope) {
    this.scope = scope;
  }

  public Scope scope() {
    return scope;
  }

  /** An arena that is closed with this one, and may be closed and used again before that. */
  public Arena child() {
    Arena child = new Arena(scope);
    children.add(child);
    return child;
  }

  /** A buffer with undefined contents. */
  public Buffer allocate(long bytes) {
    Buffer buffer = new Buffer(scope, bytes);
    held.add(buffer);
    return buffer;
  }

  public Buffer allocateZeroed(long bytes) {
    Buffer buffer = allocate(bytes);
    buffer.fill(0, bytes, 0);
    return buffer;
  }

  /** A bitmap of whole 64-bit words, all clear. */
  public Buffer allocateBits(int bits) {
    return allocateZeroed(Buffer.words(bits) * 8L);
  }

  /** Keeps a column's buffers alive until this arena closes. */
  public Column hold(Column column) {
    column.forEachBuffer(
        buffer -> {
          buffer.retain();
          held.add(buffer);
        });
    return column;
  }

  /** Takes a batch from its owner: it stays readable until this arena closes. */
  public Batch adopt(Batch batch) {
    batch.columns().forEach(this::hold);
    batch.close();
    return batch;
  }

  /** The size of what this arena and its children hold. */
  public long bytes() {
    long total = 0;
    for (Buffer buffer : held) {
      total += buffer.size();
    }
    for (Arena child : children) {
      total += child.bytes();
    }
    return total;
  }

  /** Releases all that is held. The arena may be used again. */
  @Override
  public void close() {
    held.forEach(Buffer::release);
    held.clear();
    children.forEach(Arena::close);
    children.clear();
  }
}
