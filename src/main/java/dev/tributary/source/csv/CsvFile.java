package dev.tributary.source.csv;

import dev.tributary.source.csv.OpenFile.Content;
import java.io.IOException;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Keeps a snapshot in step with one file. It blocks. */
final class CsvFile {
  /**
   * The coarsest tick of a file system's clock. A second write within one tick may keep the stamp,
   * so a stamp is trusted only once the content was checked this long after the stamp first showed.
   */
  private static final long TICK_NANOS = 2_000_000_000L;

  private final CsvOptions options;
  private @Nullable Snapshot latest;
  private volatile Object stamp = Map.of();
  private volatile boolean endedWithLineBreak;
  private long stampSeen;
  private boolean trusted;

  CsvFile(CsvOptions options) {
    this.options = options;
  }

  /** The snapshot of the version that was opened. */
  Snapshot snapshot(OpenFile file) throws IOException {
    if (!file.stamp().equals(stamp)) {
      file.awaitQuiet(endedWithLineBreak);
    }
    return refresh(file);
  }

  private synchronized Snapshot refresh(OpenFile file) throws IOException {
    Snapshot snapshot = latest;
    boolean sameStamp = file.stamp().equals(stamp);
    if (snapshot != null && sameStamp && trusted && file.isUnchanged()) {
      return snapshot;
    }
    long now = System.nanoTime();
    boolean endsWithLineBreak = !Text.isPacked(options) && file.endsWithLineBreak();
    Content content = file.content();
    if (snapshot == null || !snapshot.content.equals(content)) {
      snapshot = new Snapshot(options, file, content);
      latest = snapshot;
    }
    stampSeen = sameStamp ? stampSeen : now;
    trusted = now - stampSeen > TICK_NANOS && file.isUnchanged();
    stamp = file.stamp();
    endedWithLineBreak = endsWithLineBreak;
    return snapshot;
  }
}
