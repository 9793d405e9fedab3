package dev.tributary.source.files;

import dev.tributary.storage.Location;
import dev.tributary.storage.Store;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/** Bytes as a source's file, for tests that read very many. */
public final class InMemory {
  private InMemory() {}

  public static StoredFile file(byte[] content) {
    List<byte[]> blocks = new ArrayList<>();
    for (int at = 0; at < content.length; at += StoredFile.BLOCK_BYTES) {
      blocks.add(
          Arrays.copyOfRange(content, at, Math.min(content.length, at + StoredFile.BLOCK_BYTES)));
    }
    Store unused = new Location.Directory(Path.of("/")).open(null, null);
    return new StoredFile("t", unused, new Store.Entry("f.parquet", content.length), false, blocks);
  }
}
