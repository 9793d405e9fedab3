package dev.tributary.job.parquet;

import dev.tributary.format.parquet.ParquetSchema;
import dev.tributary.format.parquet.ParquetWriter;
import dev.tributary.format.parquet.RowGroupBuffer;
import dev.tributary.job.JobException;
import dev.tributary.job.Run;
import dev.tributary.job.TimeSpan;
import dev.tributary.job.parquet.Manifest.DataFile;
import dev.tributary.storage.ExportNames;
import dev.tributary.storage.Location;
import dev.tributary.storage.Store;
import dev.tributary.storage.Upload;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.SequencedMap;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Predicate;
import java.util.logging.Logger;
import org.jspecify.annotations.Nullable;

/**
 * A run's files until they are committed. All readers append to the same file of a partition, so
 * the files' sizes do not depend on how the query was sliced. A thread takes a file's lock before
 * this object's, never after.
 */
final class OpenFiles implements AutoCloseable {
  private static final Logger LOG = Logger.getLogger(OpenFiles.class.getName());

  /** Each may hold a file descriptor. */
  private static final int MAX_OPEN = 2048;

  private final Run run;
  private final Store store;
  private final ParquetSchema schema;
  private final long generation;
  private final boolean hidden;
  private final long targetBytes;
  private final long maxFooterBytes;

  /** The one that was last written comes last. */
  private final SequencedMap<Partition, OpenFile> open = new LinkedHashMap<>(16, 0.75f, true);

  private final List<StagedFile> staged = new ArrayList<>();
  private final Set<Upload> uncommitted = ConcurrentHashMap.newKeySet();
  private long footerBytes;
  private int started;
  private volatile boolean closed;

  OpenFiles(
      Run run,
      Store store,
      ParquetSchema schema,
      long generation,
      boolean hidden,
      long targetBytes,
      Budget budget) {
    this.run = run;
    this.store = store;
    this.schema = schema;
    this.generation = generation;
    this.hidden = hidden;
    this.targetBytes = targetBytes;
    this.maxFooterBytes = budget.footerBytes();
  }

  void append(Partition partition, RowGroupBuffer group, @Nullable TimeSpan times)
      throws IOException {
    long bytes = group.finish();
    OpenFile file;
    do {
      file = fileOf(partition);
    } while (!file.append(group, bytes, times));
    while ((file = surplus()) != null) {
      file.finish();
    }
  }

  /** Gives a partition a file, even if no row comes for it. */
  void touch(Partition partition) throws IOException {
    fileOf(partition);
  }

  private synchronized OpenFile fileOf(Partition partition) throws IOException {
    checkOpen();
    OpenFile file = open.get(partition);
    if (file == null) {
      requireRoomFor(started + 1);
      String path = partition.directory() + Manifest.fileName(generation, started++, run.id());
      file = new OpenFile(partition, hidden ? ExportNames.hidden(path) : path);
      open.put(partition, file);
    }
    return file;
  }

  static void requireRoomFor(int files) {
    if (files > Manifest.MAX_FILES) {
      throw new JobException(
          JobException.Kind.DESTINATION_FAILED,
          "An export holds at most 100,000 files; partition it by fewer values, or use a new path");
    }
  }

  private synchronized @Nullable OpenFile surplus() {
    boolean tooMany = open.size() > MAX_OPEN || footerBytes > maxFooterBytes;
    return tooMany && !open.isEmpty() ? open.firstEntry().getValue() : null;
  }

  /** Ends the files of some partitions, for which no more rows are on their way. */
  void finish(Predicate<Partition> done) throws IOException {
    List<OpenFile> files;
    synchronized (this) {
      files = open.values().stream().filter(file -> done.test(file.partition)).toList();
    }
    Parallel.each(
        files,
        file -> {
          run.check();
          file.finish();
        });
  }

  /** As {@link #finish}, and hands over all the files of those partitions. */
  List<StagedFile> take(Predicate<Partition> done) throws IOException {
    finish(done);
    synchronized (this) {
      List<StagedFile> taken =
          staged.stream()
              .filter(file -> done.test(file.partition()))
              .sorted(Comparator.comparing(file -> file.file().path()))
              .toList();
      staged.removeIf(file -> done.test(file.partition()));
      return taken;
    }
  }

  void committed(List<StagedFile> files) {
    files.forEach(file -> uncommitted.remove(file.upload()));
  }

  /** Throws once the run has given up. */
  void checkOpen() throws IOException {
    if (closed) {
      throw new IOException("the run has ended");
    }
  }

  /** Drops all that was not committed. A reader that is still at work can add nothing more. */
  @Override
  public void close() {
    List<OpenFile> files;
    synchronized (this) {
      closed = true;
      files = List.copyOf(open.values());
    }
    files.forEach(OpenFile::release);
    try {
      Parallel.each(List.copyOf(uncommitted), Upload::discard);
    } catch (IOException e) {
      LOG.warning("Unfinished uploads are left for the next run: " + Location.reason(e));
    }
  }

  private final class OpenFile {
    private final Partition partition;
    private final String path;
    private final Upload upload;
    private final ParquetWriter writer = new ParquetWriter(schema);
    private @Nullable TimeSpan times;
    private boolean finished;

    /** Why the file is not whole. Whoever comes to it next must fail too, not commit without it. */
    private @Nullable Throwable failure;

    OpenFile(Partition partition, String path) throws IOException {
      this.partition = partition;
      this.path = path;
      this.upload = store.create(path);
      uncommitted.add(upload);
    }

    /** Says false if the file has ended, or ends now because the group does not fit. */
    synchronized boolean append(RowGroupBuffer group, long bytes, @Nullable TimeSpan more)
        throws IOException {
      if (finished || (writer.rows() > 0 && writer.fileBytes() + bytes > targetBytes)) {
        finish();
        return false;
      }
      long footerBefore = writer.footerBytes();
      write(out -> writer.append(group, out));
      times = Spans.union(times, more);
      synchronized (OpenFiles.this) {
        footerBytes += writer.footerBytes() - footerBefore;
      }
      return true;
    }

    synchronized void finish() throws IOException {
      if (finished) {
        return;
      }
      write(writer::finish);
      write(Upload::seal);
      finished = true;
      DataFile file = new DataFile(path, writer.rows(), writer.fileBytes(), times);
      synchronized (OpenFiles.this) {
        footerBytes -= writer.footerBytes();
        open.remove(partition);
        staged.add(new StagedFile(partition, file, upload));
      }
    }

    private void write(Parallel.Action<Upload> step) throws IOException {
      Parallel.rethrow(failure);
      checkOpen();
      long before = writer.fileBytes();
      try {
        step.apply(upload);
      } catch (IOException | RuntimeException | Error e) {
        failure = e;
        throw e;
      }
      run.wrote(0, writer.fileBytes() - before);
    }

    /** It waits for a write that is under way. */
    synchronized void release() {
      upload.close();
    }
  }
}
