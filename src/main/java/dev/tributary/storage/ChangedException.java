package dev.tributary.storage;

import java.io.IOException;

/** A file was written or removed while it was read. Starting again may succeed. */
public final class ChangedException extends IOException {
  private static final long serialVersionUID = 1L;

  public ChangedException(String name) {
    super(name + " changed or was removed while it was read");
  }
}
