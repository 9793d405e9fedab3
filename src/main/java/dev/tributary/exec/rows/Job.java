package dev.tributary.exec.rows;

import dev.tributary.batch.Arena;
import dev.tributary.batch.Batch;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jspecify.annotations.Nullable;

/** The work on one batch or range of rows. It may run beside others, and move between threads. */
@FunctionalInterface
public interface Job {
  /** The next output, which may be {@link Batch#NOT_YET}, or null at the end. */
  @Nullable Batch next(Arena scratch);

  /** Makes the parts of a {@link #chain}. */
  @FunctionalInterface
  interface Parts {
    /** The part with this number, from 0, or null after the last. */
    @Nullable Job part(int number, Arena scratch);
  }

  /** Jobs one after another, each made when the one before it has ended. */
  static Job chain(Parts parts) {
    return new Job() {
      private @Nullable Job current = _ -> null;
      private int made;

      @Override
      public @Nullable Batch next(Arena scratch) {
        Batch output = current == null ? null : current.next(scratch);
        if (output != null || current == null) {
          return output;
        }
        current = parts.part(made++, scratch);
        return current == null ? null : Batch.NOT_YET;
      }
    };
  }

  /** A job of one step. */
  static Job once(Job step) {
    AtomicBoolean done = new AtomicBoolean();
    return scratch -> done.getAndSet(true) ? null : step.next(scratch);
  }
}
