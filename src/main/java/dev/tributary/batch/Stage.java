package dev.tributary.batch;

import org.jspecify.annotations.Nullable;

/**
 * One step of a stream, as plain sequential code; {@link Scope#pipe} adds back-pressure and
 * threads.
 *
 * <p>{@link #next} is called until it gives null. Then comes one {@link #add}, or {@link #finish}
 * at the end of the input, and {@code next} again. Calls never overlap. The {@code scratch} arena
 * is closed after each call. An exception fails the stream.
 */
public interface Stage<I, O> {
  /** Takes the next input, and owns it from here on. */
  void add(I input, Arena scratch);

  /** No more input will come. */
  default void finish(Arena scratch) {}

  /** The next output, or null if that needs more input or, after {@link #finish}, at the end. */
  @Nullable O next(Arena scratch);

  /**
   * No input is waiting. A stage that has put off work in the hope of more says true, and {@link
   * #next} is called again.
   */
  default boolean flush() {
    return false;
  }

  /** Whether no more input is wanted, in which case the upstream is cancelled. */
  default boolean satisfied() {
    return false;
  }

  /**
   * Whether this input is too much work for an event loop. A stage that has seen a few thousand
   * rows in batches moves to the workers in any case, and stays there.
   */
  default boolean isHeavy(I input) {
    return false;
  }

  /**
   * Whether the next call is not for an event loop, whatever its input: it may touch a file, say.
   * Asked after each call, until it is true. From then on {@link #close} runs on a worker too.
   */
  default boolean needsWorker() {
    return false;
  }

  /** Called once, however the stream ends. It must not read buffers, which may be gone. */
  default void close() {}
}
