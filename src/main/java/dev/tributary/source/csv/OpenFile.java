package dev.tributary.source.csv;

import java.io.Closeable;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.locks.LockSupport;
import java.util.zip.CRC32C;

/** A file held open for one request, so that replacing it does not disturb that request. */
final class OpenFile implements Closeable {
  private static final int BLOCK_BYTES = 256 << 10;
  private static final long QUIET_MILLIS = 50;
  private static final long UNFINISHED_MILLIS = 5000;

  /** One version of a file's bytes: their number, and a checksum of each block. */
  record Content(long size, List<Integer> checksums) {}

  /** The file is being written; trying again may succeed. */
  static final class ChangedException extends IOException {
    private static final long serialVersionUID = 1L;

    ChangedException() {
      super("it changed while it was read");
    }
  }

  private final Path path;
  private final Map<String, Object> stamp;
  private final FileChannel channel;

  OpenFile(Path path) throws IOException {
    this.path = path;
    this.stamp = stamp(path);
    this.channel = FileChannel.open(path);
  }

  /** The change time, where there is one, gives away a copy that kept the modification time. */
  private static Map<String, Object> stamp(Path path) throws IOException {
    boolean unix = path.getFileSystem().supportedFileAttributeViews().contains("unix");
    return Files.readAttributes(
        path, (unix ? "unix:ctime," : "") + "fileKey,size,lastModifiedTime");
  }

  /** The file's identity, size and times just before it was opened. */
  Map<String, Object> stamp() {
    return stamp;
  }

  /** Whether the path still has the stamp, in which case it is this file's. */
  boolean isUnchanged() throws IOException {
    return stamp.equals(stamp(path));
  }

  boolean endsWithLineBreak() throws IOException {
    long size = channel.size();
    ByteBuffer last = ByteBuffer.allocate(1);
    return size > 0
        && channel.read(last, size - 1) == 1
        && (last.get(0) == '\n' || last.get(0) == '\r');
  }

  /**
   * Gives a writer that is halfway through the file time to show itself.
   *
   * @param endsItsLines whether the writer is known to end the file with a line break. Buffers are
   *     flushed anywhere in a line, so a file without one is then most likely unfinished.
   */
  void awaitQuiet(boolean endsItsLines) throws IOException {
    FileTime modified = (FileTime) Objects.requireNonNull(stamp.get("lastModifiedTime"));
    long age = Math.max(0, System.currentTimeMillis() - modified.toMillis());
    boolean unfinished = endsItsLines && !endsWithLineBreak();
    long quiet = unfinished ? UNFINISHED_MILLIS : QUIET_MILLIS;
    // A file that is being truncated is empty before its time changes.
    long least = Objects.equals(stamp.get("size"), 0L) ? QUIET_MILLIS : 0;
    long end = System.nanoTime() + Math.max(least, quiet - age) * 1_000_000;
    while (end - System.nanoTime() > 0) {
      LockSupport.parkNanos(Math.min(end - System.nanoTime(), QUIET_MILLIS * 1_000_000));
      if (unfinished && !isUnchanged()) {
        throw new ChangedException();
      }
    }
  }

  /** Reads the whole file, and fails if it has been written since it was opened. */
  Content content() throws IOException {
    long size = channel.size();
    ByteBuffer block = newBlock(size);
    List<Integer> checksums = new ArrayList<>();
    for (long position = 0; position < size; position += BLOCK_BYTES) {
      checksums.add(fill(block, position, size));
    }
    Map<String, Object> now = stamp(path);
    boolean replaced = !Objects.equals(now.get("fileKey"), stamp.get("fileKey"));
    if (!replaced && !now.equals(stamp)) {
      throw new ChangedException();
    }
    return new Content(size, checksums);
  }

  /** Exactly the bytes of {@code content}: a block that differs fails before any of it is given. */
  InputStream stream(Content content) {
    return new InputStream() {
      private final ByteBuffer block = newBlock(content.size()).limit(0);
      private int blocks;

      @Override
      public int read(byte[] target, int offset, int length) throws IOException {
        if (!block.hasRemaining()) {
          if (blocks == content.checksums().size()) {
            return -1;
          }
          int checksum = fill(block, (long) blocks * BLOCK_BYTES, content.size());
          if (checksum != content.checksums().get(blocks++)) {
            throw new ChangedException();
          }
        }
        int count = Math.min(length, block.remaining());
        block.get(target, offset, count);
        return count;
      }

      @Override
      public int read() throws IOException {
        byte[] one = new byte[1];
        return read(one, 0, 1) < 0 ? -1 : one[0] & 0xFF;
      }
    };
  }

  private static ByteBuffer newBlock(long size) {
    return ByteBuffer.allocate((int) Math.min(size, BLOCK_BYTES));
  }

  /** Reads the block at a position, and gives its checksum. */
  private int fill(ByteBuffer block, long position, long size) throws IOException {
    block.clear().limit((int) Math.min(size - position, BLOCK_BYTES));
    while (block.hasRemaining()) {
      if (channel.read(block, position + block.position()) < 0) {
        throw new ChangedException();
      }
    }
    CRC32C checksum = new CRC32C();
    checksum.update(block.flip());
    block.rewind();
    return (int) checksum.getValue();
  }

  @Override
  public void close() throws IOException {
    channel.close();
  }
}
