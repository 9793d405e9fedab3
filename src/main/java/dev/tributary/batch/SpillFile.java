package dev.tributary.batch;

import static java.nio.file.StandardOpenOption.CREATE_NEW;
import static java.nio.file.StandardOpenOption.DELETE_ON_CLOSE;
import static java.nio.file.StandardOpenOption.READ;
import static java.nio.file.StandardOpenOption.WRITE;
import static java.util.Objects.requireNonNull;

import dev.tributary.batch.QueryException.Code;
import java.io.EOFException;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.AccessDeniedException;
import java.nio.file.FileSystemException;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.attribute.FileAttribute;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.RejectedExecutionException;
import java.util.function.LongConsumer;
import org.jspecify.annotations.Nullable;

/**
 * A query's temporary file, created by the first write and closed with its scope at the latest. On
 * Unix it loses its name as it is opened, so that not even a crash leaves it behind.
 *
 * <p>Reads and writes block, and belong on a worker. Any thread may close it.
 */
public final class SpillFile implements AutoCloseable {
  private static final int MAX_TRANSFER = 1 << 30;

  private final Scope scope;
  private final Disk disk;
  private final LongConsumer written;
  private volatile boolean used;
  private volatile boolean closed;
  private volatile @Nullable FileChannel channel;
  private long size;

  SpillFile(Scope scope, Disk disk, LongConsumer written) {
    this.scope = scope;
    this.disk = disk;
    this.written = written;
  }

  /** Writes all of a buffer at the end, and gives the place where it starts. */
  public synchronized long append(Buffer block) {
    used = true;
    if (closed) {
      throw Scope.cancelled();
    }
    long start = size;
    disk.reserve(block.size(), scope.spilledBytes.get());
    scope.spilledBytes.addAndGet(block.size());
    size += block.size();
    try {
      FileChannel file = channel == null ? open() : channel;
      for (long done = 0; done < block.size(); ) {
        done += file.write(rest(block, done), start + done);
      }
    } catch (IOException e) {
      throw failure("write", e);
    }
    written.accept(block.size());
    return start;
  }

  /** Fills a buffer with what was appended at a place. */
  public void read(long start, Buffer block) {
    try {
      for (long done = 0; done < block.size(); ) {
        int count = requireNonNull(channel).read(rest(block, done), start + done);
        if (count < 0) {
          throw new EOFException("it ends early");
        }
        done += count;
      }
    } catch (IOException e) {
      throw failure("read", e);
    }
  }

  /** Returns at once: freeing a large file takes time, so a worker does it. */
  @Override
  public void close() {
    closed = true;
    scope.forget(this);
    if (used) {
      try {
        scope.workers().execute(this::release);
      } catch (RejectedExecutionException shuttingDown) {
        release();
      }
    }
  }

  private FileChannel open() throws IOException {
    Path path = disk.directory().resolve("tributary-" + UUID.randomUUID() + ".spill");
    FileAttribute<?>[] ownerOnly =
        path.getFileSystem().supportedFileAttributeViews().contains("posix")
            ? new FileAttribute<?>[] {
              PosixFilePermissions.asFileAttribute(PosixFilePermissions.fromString("rw-------"))
            }
            : new FileAttribute<?>[0];
    FileChannel file =
        FileChannel.open(path, Set.of(CREATE_NEW, READ, WRITE, DELETE_ON_CLOSE), ownerOnly);
    channel = file;
    return file;
  }

  private synchronized void release() {
    try {
      if (channel != null) {
        channel.close();
      }
    } catch (IOException ignored) {
      // The descriptor is gone either way, and nothing reads the file again.
    } finally {
      disk.release(size);
      scope.spilledBytes.addAndGet(-size);
      size = 0;
    }
  }

  private static ByteBuffer rest(Buffer block, long done) {
    return block.asByteBuffer(done, (int) Math.min(block.size() - done, MAX_TRANSFER));
  }

  /** The caller sees the message, so it holds no path. */
  private QueryException failure(String action, IOException cause) {
    if (closed) {
      return Scope.cancelled();
    }
    String reason =
        switch (cause) {
          case NoSuchFileException _ -> "the spill directory does not exist";
          case AccessDeniedException _ -> "the spill directory is not writable";
          case FileSystemException refused -> refused.getReason();
          default -> cause.getMessage();
        };
    return new QueryException(
        Code.OUT_OF_DISK,
        "The query has to spill, and cannot " + action + " a spill file: " + reason,
        cause);
  }
}
