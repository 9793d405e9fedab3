package dev.tributary.storage;

import java.io.IOException;
import org.jspecify.annotations.Nullable;

/** A server gave no answer, or a refusal that the same request may not meet again. */
final class PassingException extends IOException {
  private static final long serialVersionUID = 1L;

  PassingException(String message, @Nullable Throwable cause) {
    super(message, cause);
  }
}
