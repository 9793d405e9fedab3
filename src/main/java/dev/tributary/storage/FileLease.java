package dev.tributary.storage;

import static java.nio.file.StandardOpenOption.CREATE;
import static java.nio.file.StandardOpenOption.WRITE;

import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Path;
import java.util.HashSet;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** A lock of the operating system, which a process loses only by ending. */
final class FileLease implements Lease {
  /** A process that opens and closes a file a second time loses its lock on it. */
  private static final Set<Path> HELD = new HashSet<>();

  private final Path file;
  private final FileChannel channel;

  private FileLease(Path file, FileChannel channel) {
    this.file = file;
    this.channel = channel;
  }

  static @Nullable FileLease take(Path file) throws IOException {
    synchronized (HELD) {
      if (HELD.contains(file)) {
        return null;
      }
      FileChannel channel = FileChannel.open(file, CREATE, WRITE);
      try {
        return channel.tryLock() != null && HELD.add(file) ? new FileLease(file, channel) : null;
      } finally {
        if (!HELD.contains(file)) {
          channel.close();
        }
      }
    }
  }

  @Override
  public boolean isAbsolute() {
    return true;
  }

  @Override
  public boolean isLost() {
    return false;
  }

  @Override
  public void close() {
    synchronized (HELD) {
      Quietly.close(channel);
      HELD.remove(file);
    }
  }
}
