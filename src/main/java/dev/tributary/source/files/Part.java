package dev.tributary.source.files;

import dev.tributary.batch.Arena;
import dev.tributary.batch.Batch;
import java.io.IOException;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A piece of a scan. Parts are worked on side by side, on threads that may block, and their rows
 * come out in their order. A part that is never reached is never called.
 */
public sealed interface Part {
  /** Parts that take some reading to find: a table's files, or a file's row groups. */
  @FunctionalInterface
  non-sealed interface Group extends Part {
    /** It does not run under the scope's guard. */
    List<? extends Part> parts() throws IOException;
  }

  /** Rows that are read in one go. All its calls run under the scope's guard, one at a time. */
  @FunctionalInterface
  non-sealed interface Rows extends Part {
    /** The arena is closed after the cursor's last use. */
    Cursor open(Arena state) throws IOException;
  }

  /** The progress through one part's rows. */
  @FunctionalInterface
  interface Cursor {
    /** The next batch, or null at the end. The arena is closed after each call. */
    @Nullable Batch next(Arena scratch) throws IOException;

    /** Called once, however the read ends, and perhaps without the guard. */
    default void close() {}
  }
}
