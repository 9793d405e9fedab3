package dev.tributary.pipeline;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Collection;
import java.util.HashMap;
import java.util.Map;

/** Reads files in order to tell later whether they have changed. */
public final class Contents {
  private Contents() {}

  /** A file that cannot be read counts as empty. */
  public static Map<Path, ByteBuffer> of(Collection<Path> files) {
    Map<Path, ByteBuffer> contents = new HashMap<>();
    files.forEach(file -> contents.put(file, ByteBuffer.wrap(read(file))));
    return contents;
  }

  private static byte[] read(Path file) {
    try {
      // Reading a pipe here would use it up.
      return Files.isRegularFile(file) ? Files.readAllBytes(file) : new byte[0];
    } catch (IOException e) {
      return new byte[0];
    }
  }
}
