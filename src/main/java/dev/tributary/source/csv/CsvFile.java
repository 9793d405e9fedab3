package dev.tributary.source.csv;

import com.google.common.cache.Cache;
import dev.tributary.batch.QueryException;
import dev.tributary.batch.QueryException.Code;
import dev.tributary.source.csv.OpenFile.ChangedException;
import dev.tributary.source.csv.OpenFile.Content;
import java.io.Closeable;
import java.io.IOException;
import java.nio.file.AccessDeniedException;
import java.nio.file.NoSuchFileException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Keeps a snapshot, and a small file's decoded rows, in step with the file. It blocks. */
final class CsvFile {
  private static final int ATTEMPTS = 5;

  /**
   * The coarsest tick of a file system's clock. A second write within one tick may keep the stamp,
   * so a stamp is trusted only once the content was checked this long after the stamp first showed.
   */
  private static final long TICK_NANOS = 2_000_000_000L;

  /** The file as one request sees it, which that request closes. */
  sealed interface View extends Closeable {
    Snapshot snapshot();
  }

  record Decoded(Snapshot snapshot, List<Chunk> chunks) implements View {
    @Override
    public void close() {}
  }

  record Streamed(Snapshot snapshot, OpenFile file) implements View {
    @Override
    public void close() throws IOException {
      file.close();
    }
  }

  private final CsvOptions options;
  private final Cache<Snapshot, List<Chunk>> cache;
  private final long cacheBytes;
  private volatile @Nullable Decoded pinned;
  private volatile @Nullable Snapshot latest;
  private volatile Map<String, Object> stamp = Map.of();
  private volatile boolean endedWithLineBreak;
  private long stampSeen;
  private boolean trusted;

  CsvFile(CsvOptions options, Cache<Snapshot, List<Chunk>> cache, long cacheBytes) {
    this.options = options;
    this.cache = cache;
    this.cacheBytes = cacheBytes;
  }

  /** A view that is at least as new as this call. */
  View open() throws IOException {
    for (int attempt = 1; ; attempt++) {
      Decoded forever = pinned;
      if (forever != null) {
        return forever;
      }
      OpenFile file = new OpenFile(options.path());
      View view = null;
      try {
        if (!file.stamp().equals(stamp)) {
          file.awaitQuiet(endedWithLineBreak);
        }
        view = view(file);
        return view;
      } catch (ChangedException e) {
        if (attempt == ATTEMPTS) {
          throw e;
        }
      } finally {
        if (!(view instanceof Streamed)) {
          file.close();
        }
      }
    }
  }

  private synchronized View view(OpenFile file) throws IOException {
    Snapshot snapshot = refresh(file);
    if (snapshot.estimatedBytes() > (options.pinned() ? 2 * cacheBytes : cacheBytes / 2)) {
      if (options.pinned()) {
        throw options.fault(
            1,
            "the file is too large for enable_cache; turn that off, or give the heap more memory");
      }
      return new Streamed(snapshot, file);
    }
    List<Chunk> chunks = cache.getIfPresent(snapshot);
    Decoded view = new Decoded(snapshot, chunks == null ? decode(snapshot, file) : chunks);
    if (options.pinned()) {
      pinned = view;
    } else if (chunks == null) {
      cache.put(snapshot, view.chunks());
    }
    return view;
  }

  private Snapshot refresh(OpenFile file) throws IOException {
    Snapshot snapshot = latest;
    boolean sameStamp = file.stamp().equals(stamp);
    if (snapshot != null && sameStamp && trusted && file.isUnchanged()) {
      return snapshot;
    }
    long now = System.nanoTime();
    boolean endsWithLineBreak = file.endsWithLineBreak();
    Content content = file.content();
    if (snapshot == null || !snapshot.content().equals(content)) {
      snapshot = new Snapshot(options, file, content, snapshot);
      forget();
      latest = snapshot;
    }
    stampSeen = sameStamp ? stampSeen : now;
    trusted = now - stampSeen > TICK_NANOS && file.isUnchanged();
    stamp = file.stamp();
    endedWithLineBreak = endsWithLineBreak;
    return snapshot;
  }

  private static List<Chunk> decode(Snapshot snapshot, OpenFile file) throws IOException {
    ChunkReader reader =
        snapshot.read(file, IntStream.range(0, snapshot.columns().size()).boxed().toList());
    List<Chunk> chunks = new ArrayList<>();
    for (Chunk chunk = reader.next(); chunk != null; chunk = reader.next()) {
      chunks.add(chunk);
    }
    return chunks;
  }

  /** Frees the decoded rows. It does not block. */
  void forget() {
    Snapshot snapshot = latest;
    if (snapshot != null) {
      cache.invalidate(snapshot);
    }
  }

  QueryException unavailable(IOException cause) {
    String reason =
        switch (cause) {
          case NoSuchFileException _ -> "it does not exist";
          case AccessDeniedException _ -> "permission denied";
          default -> cause.getMessage();
        };
    return new QueryException(
        Code.SOURCE_UNAVAILABLE,
        "Source '%s': %s cannot be read: %s"
            .formatted(options.source(), options.path().getFileName(), reason),
        cause);
  }
}
