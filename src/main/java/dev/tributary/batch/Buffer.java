package dev.tributary.batch;

import java.nio.ByteBuffer;
import java.util.Objects;
import java.util.concurrent.atomic.AtomicInteger;
import org.apache.arrow.memory.ArrowBuf;
import org.apache.arrow.memory.util.MemoryUtil;
import org.jspecify.annotations.Nullable;

/**
 * Arrow memory, read as an array of primitives. Typed accessors take an element's index; the others
 * take byte offsets.
 *
 * <p>Single accesses are bounds-checked only under assertions, so offsets that come from outside
 * are validated first. {@link #PADDING} bytes past the end may be read, which lets loops work in
 * words.
 */
public final class Buffer {
  public static final int PADDING = 8;

  private final Scope scope;
  private final Buffer root;
  private final AtomicInteger references;
  private @Nullable ArrowBuf memory;
  private long address;
  private long size;

  Buffer(Scope scope, long size) {
    this.scope = scope;
    this.root = this;
    this.references = new AtomicInteger(1);
    this.memory = scope.allocate(this, size + PADDING);
    this.address = memory.memoryAddress();
    this.size = size;
  }

  private Buffer(Buffer whole, long offset, long size) {
    this.scope = whole.scope;
    this.root = whole.root;
    this.references = whole.references;
    this.address = whole.address + offset;
    this.size = size;
  }

  /** How many 64-bit words hold this many bits. */
  public static int words(int bits) {
    return (bits + 63) >>> 6;
  }

  /** A word with this many low bits set, of at least one. From 64 on, all are. */
  public static long lowBits(int count) {
    return -1L >>> (64 - Math.min(count, 64));
  }

  /** A word with this many low bytes set, of at least none. From 8 on, all are. */
  public static long lowBytes(int count) {
    int half = 4 * Math.min(count, 8);
    return ~(-1L << half << half);
  }

  public long size() {
    return size;
  }

  /** A view that shares this buffer's memory and lifetime. */
  public Buffer slice(long offset, long length) {
    Objects.checkFromIndexSize(offset, length, size);
    return new Buffer(this, offset, length);
  }

  /** Grows to at least {@code bytes}, keeping the contents. Not for a slice or a sliced buffer. */
  public void ensure(long bytes) {
    if (bytes > size) {
      grow(Math.max(bytes, size * 2));
    }
  }

  /** As {@link #ensure}, with the new part zeroed. */
  public void ensureZeroed(long bytes) {
    long before = size;
    ensure(bytes);
    if (size > before) {
      fill(before, size - before, 0);
    }
  }

  private void grow(long bytes) {
    ArrowBuf old = Objects.requireNonNull(memory);
    ArrowBuf grown = scope.allocate(this, bytes + PADDING);
    MemoryUtil.copyMemory(address, grown.memoryAddress(), size);
    memory = grown;
    address = grown.memoryAddress();
    size = bytes;
    scope.free(old);
  }

  public byte getByte(long offset) {
    return MemoryUtil.getByte(at(offset, 1));
  }

  public void setByte(long offset, int value) {
    MemoryUtil.putByte(at(offset, 1), (byte) value);
  }

  public short getShort(int index) {
    return MemoryUtil.getShort(at(index * 2L, 2));
  }

  public int getInt(int index) {
    return MemoryUtil.getInt(at(index * 4L, 4));
  }

  public void setInt(int index, int value) {
    MemoryUtil.putInt(at(index * 4L, 4), value);
  }

  public long getLong(int index) {
    return getWord(index * 8L);
  }

  public void setLong(int index, long value) {
    setWord(index * 8L, value);
  }

  /** The eight bytes at any offset, little-endian. */
  public long getWord(long offset) {
    return MemoryUtil.getLong(at(offset, 8));
  }

  public void setWord(long offset, long value) {
    MemoryUtil.putLong(at(offset, 8), value);
  }

  public double getDouble(int index) {
    return Double.longBitsToDouble(getLong(index));
  }

  public void setDouble(int index, double value) {
    setLong(index, Double.doubleToRawLongBits(value));
  }

  public boolean getBit(int index) {
    return (getByte(index >>> 3) >>> (index & 7) & 1) != 0;
  }

  public void setBit(int index, boolean value) {
    int others = getByte(index >>> 3) & ~(1 << (index & 7));
    setByte(index >>> 3, others | (value ? 1 : 0) << (index & 7));
  }

  /** The first bits as longs of 0 and 1, so that a loop over longs serves booleans too. */
  public Buffer bitsAsLongs(int count, Arena arena) {
    Buffer longs = arena.allocate(count * 8L);
    for (int i = 0; i < count; i++) {
      longs.setLong(i, getByte(i >>> 3) >>> (i & 7) & 1);
    }
    return longs;
  }

  public void fill(long offset, long length, int value) {
    Objects.checkFromIndexSize(offset, length, size);
    MemoryUtil.setMemory(address + offset, length, (byte) value);
  }

  public void getBytes(long offset, byte[] target, int targetOffset, int length) {
    Objects.checkFromIndexSize(offset, length, size);
    Objects.checkFromIndexSize(targetOffset, length, target.length);
    MemoryUtil.copyFromMemory(address + offset, target, targetOffset, length);
  }

  public void setBytes(long offset, byte[] source, int sourceOffset, int length) {
    Objects.checkFromIndexSize(offset, length, size);
    Objects.checkFromIndexSize(sourceOffset, length, source.length);
    MemoryUtil.copyToMemory(source, sourceOffset, address + offset, length);
  }

  /** Copies from another buffer, or from a part of this one that does not overlap. */
  public void copy(long offset, Buffer source, long sourceOffset, long length) {
    Objects.checkFromIndexSize(offset, length, size);
    Objects.checkFromIndexSize(sourceOffset, length, source.size);
    MemoryUtil.copyMemory(source.address + sourceOffset, address + offset, length);
  }

  /**
   * Copies a short string faster than {@link #copy}, in whole words. It overwrites up to eight
   * bytes after it, so strings are written in their order.
   */
  public void copyWords(long offset, Buffer source, long sourceOffset, int length) {
    setWord(offset, source.getWord(sourceOffset));
    // The last word overlaps the others, so strings of up to 16 bytes all take the same branches.
    int last = Math.max(length - 8, 0);
    for (int copied = 8; copied < last; copied += 8) {
      setWord(offset + copied, source.getWord(sourceOffset + copied));
    }
    setWord(offset + last, source.getWord(sourceOffset + last));
  }

  /** A view for libraries, valid while this buffer is held and does not grow. */
  public ByteBuffer asByteBuffer(long offset, int length) {
    Objects.checkFromIndexSize(offset, length, size);
    return MemoryUtil.directBuffer(address + offset, length);
  }

  private long at(long offset, int width) {
    assert root.memory != null : "buffer was freed";
    assert offset >= 0 && offset + width <= size + PADDING : offset + " is outside " + size;
    return address + offset;
  }

  /** The buffer that this one is a slice of, or itself. */
  Buffer root() {
    return root;
  }

  void retain() {
    references.incrementAndGet();
  }

  void release() {
    if (references.decrementAndGet() == 0) {
      scope.free(root);
    }
  }

  ArrowBuf detach() {
    ArrowBuf detached = Objects.requireNonNull(memory);
    memory = null;
    return detached;
  }
}
