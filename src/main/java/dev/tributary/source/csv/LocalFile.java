package dev.tributary.source.csv;

import dev.tributary.source.csv.OpenFile.Content;
import dev.tributary.storage.ChangedException;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.locks.LockSupport;
import java.util.zip.CRC32C;
import org.jspecify.annotations.Nullable;

/** A file held open for one request, so that replacing it does not disturb that request. */
final class LocalFile implements OpenFile {
  private static final int BLOCK_BYTES = 256 << 10;
  private static final long QUIET_MILLIS = 50;
  private static final long UNFINISHED_MILLIS = 5000;

  private final Path path;
  private final Map<String, Object> stamp;
  private final FileChannel channel;

  private @Nullable ByteBuffer block;

  LocalFile(Path path) throws IOException {
    this.path = path;
    try {
      this.stamp = stamp(path);
      this.channel = FileChannel.open(path);
    } catch (NoSuchFileException e) {
      throw changed(path);
    }
  }

  private static ChangedException changed(Path path) {
    return new ChangedException(String.valueOf(path.getFileName()));
  }

  /** The change time, where there is one, gives away a copy that kept the modification time. */
  private static Map<String, Object> stamp(Path path) throws IOException {
    boolean unix = path.getFileSystem().supportedFileAttributeViews().contains("unix");
    return Files.readAttributes(
        path, (unix ? "unix:ctime," : "") + "fileKey,size,lastModifiedTime");
  }

  @Override
  public Object stamp() {
    return stamp;
  }

  @Override
  public boolean isUnchanged() throws IOException {
    return stamp.equals(stamp(path));
  }

  @Override
  public boolean endsWithLineBreak() throws IOException {
    long size = channel.size();
    ByteBuffer last = ByteBuffer.allocate(1);
    return size > 0
        && channel.read(last, size - 1) == 1
        && (last.get(0) == '\n' || last.get(0) == '\r');
  }

  @Override
  public void awaitQuiet(boolean endsItsLines) throws IOException {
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
        throw changed(path);
      }
    }
  }

  /** Reads the whole file, for a checksum of each block. */
  @Override
  public Content content() throws IOException {
    long size = channel.size();
    ByteBuffer block = newBlock(size);
    List<Integer> checksums = new ArrayList<>();
    for (long position = 0; position < size; position += BLOCK_BYTES) {
      checksums.add(fill(block, position, size));
    }
    Map<String, Object> now = stamp(path);
    boolean replaced = !Objects.equals(now.get("fileKey"), stamp.get("fileKey"));
    if (!replaced && !now.equals(stamp)) {
      throw changed(path);
    }
    return new Content(size, checksums);
  }

  @Override
  public @Nullable ByteBuffer block(Content content, int number) throws IOException {
    if (number == content.marks().size()) {
      return null;
    }
    block = block == null ? newBlock(content.size()) : block;
    Integer checksum = fill(block, (long) number * BLOCK_BYTES, content.size());
    if (!checksum.equals(content.marks().get(number))) {
      throw changed(path);
    }
    return block;
  }

  private static ByteBuffer newBlock(long size) {
    return ByteBuffer.allocate((int) Math.min(size, BLOCK_BYTES));
  }

  /** Reads the block at a position, and gives its checksum. */
  private int fill(ByteBuffer block, long position, long size) throws IOException {
    block.clear().limit((int) Math.min(size - position, BLOCK_BYTES));
    while (block.hasRemaining()) {
      if (channel.read(block, position + block.position()) < 0) {
        throw changed(path);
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
