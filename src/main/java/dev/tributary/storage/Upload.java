package dev.tributary.storage;

import java.io.IOException;
import java.io.OutputStream;

/** A file that is being written, and that no reader sees yet. Used by one thread at a time. */
public abstract class Upload extends OutputStream {
  Upload() {}

  @Override
  public final void write(int value) throws IOException {
    write(new byte[] {(byte) value}, 0, 1);
  }

  @Override
  public abstract void write(byte[] bytes, int offset, int length) throws IOException;

  /** Ends the content and stores it, so that publishing is quick. */
  public abstract void seal() throws IOException;

  /** Makes a sealed file visible, in one step. */
  public abstract void publish() throws IOException;

  /** Frees what this process holds. It cannot fail. */
  @Override
  public abstract void close();

  /** Closes the file, and drops it unless it has been published. */
  public abstract void discard() throws IOException;
}
