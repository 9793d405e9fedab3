package dev.tributary.storage;

import java.io.Closeable;
import java.io.IOException;
import java.util.logging.Level;
import java.util.logging.Logger;

/** Closes what holds nothing that is still wanted. */
public final class Quietly {
  private Quietly() {}

  public static void close(Closeable file) {
    try {
      file.close();
    } catch (IOException e) {
      Logger.getLogger(Quietly.class.getName()).log(Level.FINE, "A file did not close", e);
    }
  }
}
