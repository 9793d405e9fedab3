package dev.tributary.storage;

import static java.nio.file.StandardCopyOption.ATOMIC_MOVE;
import static java.nio.file.StandardOpenOption.CREATE;
import static java.nio.file.StandardOpenOption.CREATE_NEW;
import static java.nio.file.StandardOpenOption.WRITE;

import com.google.common.hash.Hashing;
import dev.tributary.storage.Store.Entry;
import dev.tributary.storage.Store.Versioned;
import java.io.EOFException;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.AccessDeniedException;
import java.nio.file.FileVisitResult;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.SimpleFileVisitor;
import java.nio.file.attribute.BasicFileAttributes;
import java.nio.file.attribute.FileTime;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** A directory. A file is written and synced under a private name, and then renamed. */
final class LocalStore implements Store {
  /** A file's lock keeps other processes out, and this keeps out the other threads. */
  private static final Object REPLACING = new Object();

  /** The JDK keeps a native buffer as large as a thread's largest read or write. */
  private static final int STEP_BYTES = 1 << 18;

  /** The coarsest tick of a file system's clock. */
  private static final long TICK_MILLIS = 2000;

  private final Path root;
  private final Path uploads;

  /** The directories whose entries have changed since they were last synced. */
  private final Set<Path> changed = ConcurrentHashMap.newKeySet();

  LocalStore(Path root) {
    this.root = root;
    this.uploads = root.resolve(PRIVATE + "uploads");
  }

  private Path path(String name) throws IOException {
    return new Location.Directory(root).resolve(Names.checked(name));
  }

  @Override
  public List<Entry> list() throws IOException {
    if (!Files.exists(root)) {
      return List.of();
    }
    Path real = root.toRealPath();
    List<Entry> entries = new ArrayList<>();
    Files.walkFileTree(
        real,
        new SimpleFileVisitor<>() {
          @Override
          public FileVisitResult visitFile(Path file, BasicFileAttributes it) throws IOException {
            if (it.isRegularFile()) {
              entries.add(entry(real.toUri().relativize(file.toUri()).getPath(), file, it));
            }
            return FileVisitResult.CONTINUE;
          }

          @Override
          public FileVisitResult visitFileFailed(Path file, IOException e) throws IOException {
            // The top of a volume has a lost+found that only root may read.
            return e instanceof AccessDeniedException && !file.equals(real)
                ? FileVisitResult.CONTINUE
                : super.visitFileFailed(file, e);
          }
        });
    entries.sort(Comparator.comparing(Entry::name));
    return entries;
  }

  @Override
  public List<Entry> list(String prefix, Predicate<String> entered) throws IOException {
    int slash = prefix.lastIndexOf('/');
    Path start = slash < 0 ? root : path(prefix.substring(0, slash));
    return new Walk(prefix, entered).from(start, prefix.substring(0, slash + 1));
  }

  @Override
  public @Nullable Entry find(String name) throws IOException {
    Path path = path(name);
    BasicFileAttributes it = regularFile(path);
    return it == null ? null : entry(name, path, it);
  }

  private static @Nullable BasicFileAttributes regularFile(Path path) throws IOException {
    try {
      BasicFileAttributes it = Files.readAttributes(path, BasicFileAttributes.class);
      return it.isRegularFile() ? it : null;
    } catch (NoSuchFileException e) {
      return null;
    }
  }

  static Entry entry(String name, Path path, BasicFileAttributes it) throws IOException {
    long age = System.currentTimeMillis() - it.lastModifiedTime().toMillis();
    return new Entry(name, it.size(), stamp(it) + changeTime(path), Math.abs(age) > TICK_MILLIS);
  }

  private static String stamp(BasicFileAttributes it) {
    long modified = it.lastModifiedTime().to(TimeUnit.NANOSECONDS);
    return it.fileKey() + " " + modified + " " + it.size() + " ";
  }

  /**
   * It gives away a copy that kept the size and the modification time. A new link or mode moves it
   * too, so a read that is under way goes by the {@link #stamp} alone.
   */
  private static long changeTime(Path path) throws IOException {
    try {
      return path.getFileSystem().supportedFileAttributeViews().contains("unix")
          ? ((FileTime) Files.getAttribute(path, "unix:ctime")).to(TimeUnit.NANOSECONDS)
          : 0;
    } catch (NoSuchFileException e) {
      return 0;
    }
  }

  @Override
  public void read(Entry file, long offset, ByteBuffer target) throws IOException {
    Path path = path(file.name());
    long end = offset + target.remaining();
    int limit = target.limit();
    try (FileChannel channel = FileChannel.open(path)) {
      for (int count = 0; count >= 0 && target.position() < limit; ) {
        long position = end - (limit - target.position());
        target.limit((int) Math.min(limit, (long) target.position() + STEP_BYTES));
        count = channel.read(target, position);
      }
    } catch (NoSuchFileException e) {
      throw new ChangedException(file.name());
    }
    if (!file.version().isEmpty()) {
      BasicFileAttributes now = regularFile(path);
      if (now == null || !file.version().startsWith(stamp(now))) {
        throw new ChangedException(file.name());
      }
    }
    if (target.position() < limit) {
      throw new EOFException(file.name() + " ends before byte " + end);
    }
  }

  @Override
  public @Nullable Versioned read(String name) throws IOException {
    try {
      byte[] content = Files.readAllBytes(path(name));
      return new Versioned(content, version(content));
    } catch (NoSuchFileException e) {
      return null;
    }
  }

  private static String version(byte[] content) {
    return Hashing.sha256().hashBytes(content).toString();
  }

  @Override
  public @Nullable String replace(String name, byte[] content, @Nullable String version)
      throws IOException {
    Upload upload = create(name);
    try {
      upload.write(content);
      upload.seal();
      syncDirectories();
      synchronized (REPLACING) {
        try (FileChannel guard = FileChannel.open(path(PRIVATE + "replace.lock"), CREATE, WRITE)) {
          guard.lock();
          Versioned current = read(name);
          if (!Objects.equals(version, current == null ? null : current.version())) {
            return null;
          }
          upload.publish();
        }
      }
      syncDirectories();
      return version(content);
    } finally {
      upload.discard();
    }
  }

  private synchronized void syncDirectories() throws IOException {
    for (Path directory : List.copyOf(changed)) {
      changed.remove(directory);
      if (Files.isReadable(directory)) {
        try (FileChannel entries = FileChannel.open(directory)) {
          entries.force(true);
        }
      }
    }
  }

  private void createDirectories(Path directory) throws IOException {
    for (Path above = directory; !Files.exists(above); above = parent(above)) {
      changed.add(parent(above));
    }
    Files.createDirectories(directory);
  }

  private static Path parent(Path path) {
    return Objects.requireNonNull(path.getParent());
  }

  @Override
  public Upload create(String name) throws IOException {
    Path target = path(name);
    return new LocalUpload(temporary(), target);
  }

  /** An unused name, which {@link #discardUploads} clears away. */
  private Path temporary() throws IOException {
    createDirectories(uploads);
    return uploads.resolve(UUID.randomUUID() + ".tmp");
  }

  /** Some network and FUSE file systems have no hard links. */
  @Override
  public boolean canLink() {
    try {
      Path probe = Files.createFile(temporary());
      try {
        Files.delete(Files.createLink(temporary(), probe));
        return true;
      } finally {
        Files.delete(probe);
      }
    } catch (IOException | UnsupportedOperationException e) {
      return false;
    }
  }

  @Override
  public void link(String name, String second, @Nullable String replaced) throws IOException {
    Path target = path(second);
    createDirectories(parent(target));
    changed.add(parent(target));
    if (Files.exists(target)) {
      return;
    }
    if (replaced == null) {
      Files.createLink(target, path(name));
      return;
    }
    Path old = path(replaced);
    Path spare = Files.createLink(temporary(), path(name));
    Files.move(spare, old, ATOMIC_MOVE);
    // Under the old name, a reader that had seen the old footer would misread it.
    Files.move(old, target, ATOMIC_MOVE);
    // A rename onto another name of the same file does nothing.
    Files.deleteIfExists(spare);
  }

  @Override
  public void discardUploads(Predicate<String> ours) throws IOException {
    for (Entry upload : new LocalStore(uploads).list()) {
      delete(PRIVATE + "uploads/" + upload.name());
    }
  }

  /** The directories that it leaves empty go too, as they would in a bucket. */
  @Override
  public void delete(String name) throws IOException {
    Path path = path(name);
    if (!Files.isDirectory(parent(path))) {
      return;
    }
    Files.deleteIfExists(path);
    changed.add(parent(path));
    for (int depth = path.getNameCount() - root.getNameCount(); depth > 1; depth--) {
      path = parent(path);
      if (Files.isSymbolicLink(path) || !deleteIfEmpty(path)) {
        return;
      }
      changed.add(parent(path));
    }
  }

  private static boolean deleteIfEmpty(Path directory) {
    try {
      return Files.deleteIfExists(directory);
    } catch (IOException inUse) {
      return false;
    }
  }

  @Override
  public @Nullable Lease lease(Duration timeout, Runnable check) throws IOException {
    createDirectories(parent(uploads));
    return FileLease.take(parent(uploads).toRealPath().resolve("lease.lock"));
  }

  private final class LocalUpload extends Upload {
    private final Path temporary;
    private final Path target;
    private final FileChannel channel;

    LocalUpload(Path temporary, Path target) throws IOException {
      this.temporary = temporary;
      this.target = target;
      this.channel = FileChannel.open(temporary, CREATE_NEW, WRITE);
    }

    @Override
    public void write(byte[] bytes, int offset, int length) throws IOException {
      for (int done = 0; done < length; ) {
        int count = Math.min(STEP_BYTES, length - done);
        done += channel.write(ByteBuffer.wrap(bytes, offset + done, count));
      }
    }

    @Override
    public void seal() throws IOException {
      channel.force(true);
      channel.close();
    }

    @Override
    public void publish() throws IOException {
      createDirectories(parent(target));
      Files.move(temporary, target, ATOMIC_MOVE);
      changed.add(parent(target));
    }

    @Override
    public void close() {
      Quietly.close(channel);
    }

    @Override
    public void discard() throws IOException {
      close();
      Files.deleteIfExists(temporary);
    }
  }
}
