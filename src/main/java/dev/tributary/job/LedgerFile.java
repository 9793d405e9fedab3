package dev.tributary.job;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.nio.file.StandardOpenOption.APPEND;
import static java.nio.file.StandardOpenOption.CREATE;
import static java.nio.file.StandardOpenOption.CREATE_NEW;
import static java.nio.file.StandardOpenOption.WRITE;

import com.fasterxml.jackson.databind.JsonNode;
import dev.tributary.batch.QueryException;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.channels.OverlappingFileLockException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.attribute.PosixFilePermissions;
import java.time.DateTimeException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Set;

/**
 * The ledger on disk: a line that names the format, then a line of JSON for each change of a run.
 * Every write is synced, so a crash can tear only the last line, of which nobody was told. One
 * process holds it at a time.
 */
final class LedgerFile implements AutoCloseable {
  private static final String FORMAT = "tributary-job-ledger";
  private static final int VERSION = 1;
  private static final int MAX_HEADER_BYTES = 1024;

  private final Path path;
  private final FileChannel lock;

  private LedgerFile(Path path, FileChannel lock) {
    this.path = path;
    this.lock = lock;
  }

  static LedgerFile lock(Path given) throws IOException {
    // Replacing the file must not replace a link to it.
    Path path = Files.exists(given) ? given.toRealPath() : given.toAbsolutePath();
    if (Files.exists(path) && !Files.isRegularFile(path)) {
      throw new IOException("it is not a file");
    }
    Files.createDirectories(path.getParent());
    FileChannel lock = FileChannel.open(sibling(path, ".lock"), CREATE, WRITE);
    try {
      if (lock.tryLock() != null) {
        return new LedgerFile(path, lock);
      }
    } catch (OverlappingFileLockException expected) {
      // This process holds it.
    }
    lock.close();
    throw new IOException("another process is using it");
  }

  /** Every stored change, oldest first. */
  List<RunRecord> read() throws IOException {
    List<RunRecord> changes = new ArrayList<>();
    if (!Files.exists(path) || Files.size(path) == 0) {
      return changes;
    }
    int start = checkHeader();
    byte[] bytes = Files.readAllBytes(path);
    while (start < bytes.length) {
      int end = lineEnd(bytes, start);
      try {
        changes.add(RunJson.run(RunJson.parse(bytes, start, end)));
      } catch (IllegalArgumentException | DateTimeException | QueryException e) {
        if (end + 1 < bytes.length) {
          throw new IOException(
              "line %d is damaged; delete that line, or move the file away to start a new history"
                  .formatted(changes.size() + 2));
        }
      }
      start = end + 1;
    }
    return changes;
  }

  /** Gives where the runs start. */
  private int checkHeader() throws IOException {
    byte[] head;
    try (var in = Files.newInputStream(path)) {
      head = in.readNBytes(MAX_HEADER_BYTES);
    }
    int end = lineEnd(head, 0);
    JsonNode header = RunJson.parse(head, 0, end);
    if (!FORMAT.equals(header.path("format").textValue())) {
      throw new IOException("it is not a ledger of Tributary's; name a new file");
    }
    if (header.path("version").asInt() != VERSION) {
      throw new IOException(
          "it has format version %s, and this release reads version %d"
              .formatted(header.path("version"), VERSION));
    }
    return end + 1;
  }

  /** After a failure the file may end in a torn line, so only {@link #replace} may follow. */
  void append(RunRecord run) throws IOException {
    try (FileChannel file = FileChannel.open(path, WRITE, APPEND)) {
      write(file, RunJson.stored(run).toString());
      file.force(false);
    }
  }

  /** Makes these runs the whole content, in one step. */
  void replace(Collection<RunRecord> runs) throws IOException {
    Path draft = sibling(path, ".new");
    Files.deleteIfExists(draft);
    // Parameters may be private.
    var ownerOnly =
        PosixFilePermissions.asFileAttribute(PosixFilePermissions.fromString("rw-------"));
    try {
      try (FileChannel file = FileChannel.open(draft, Set.of(CREATE_NEW, WRITE), ownerOnly)) {
        write(file, "{\"format\":\"" + FORMAT + "\",\"version\":" + VERSION + "}");
        for (RunRecord run : runs) {
          write(file, RunJson.stored(run).toString());
        }
        file.force(false);
      }
      Files.move(draft, path, StandardCopyOption.ATOMIC_MOVE);
    } finally {
      Files.deleteIfExists(draft);
    }
    try (FileChannel directory = FileChannel.open(path.getParent())) {
      directory.force(true);
    }
  }

  @Override
  public void close() throws IOException {
    lock.close();
  }

  private static void write(FileChannel file, String line) throws IOException {
    ByteBuffer bytes = UTF_8.encode(line + "\n");
    while (bytes.hasRemaining()) {
      file.write(bytes);
    }
  }

  private static int lineEnd(byte[] bytes, int start) {
    int end = start;
    while (end < bytes.length && bytes[end] != '\n') {
      end++;
    }
    return end;
  }

  private static Path sibling(Path path, String suffix) {
    return path.resolveSibling(path.getFileName() + suffix);
  }
}
