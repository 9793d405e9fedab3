package dev.tributary.source.csv;

import java.io.Closeable;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** One version of a file, held for one request. Its methods block. */
sealed interface OpenFile extends Closeable permits LocalFile, RemoteFile {
  /** One version of a file's bytes: their number, and what tells them from others. */
  record Content(long size, List<?> marks) {}

  /** What changes when the file is written, as it was just before it was opened. */
  Object stamp();

  /** Whether the file still has the stamp, in which case it is this version's. */
  boolean isUnchanged() throws IOException;

  boolean endsWithLineBreak() throws IOException;

  /**
   * Gives a writer that is halfway through the file time to show itself.
   *
   * @param endsItsLines whether the writer is known to end the file with a line break. Buffers are
   *     flushed anywhere in a line, so a file without one is then most likely unfinished.
   */
  void awaitQuiet(boolean endsItsLines) throws IOException;

  /** It fails if the file has been written since it was opened. */
  Content content() throws IOException;

  /** A block of exactly that content, or null after the last. It is valid until the next call. */
  @Nullable ByteBuffer block(Content content, int number) throws IOException;
}
