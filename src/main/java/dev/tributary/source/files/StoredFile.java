package dev.tributary.source.files;

import dev.tributary.batch.QueryException;
import dev.tributary.storage.Store;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** One version of one of a source's files. It is safe on any thread, and its reads block. */
public final class StoredFile {
  static final int BLOCK_BYTES = 1 << 20;

  private final String source;
  private final Store store;
  private final Store.Entry entry;
  private final boolean remote;
  private final @Nullable List<byte[]> blocks;
  private final String edition;

  StoredFile(
      String source,
      Store store,
      Store.Entry entry,
      boolean remote,
      @Nullable List<byte[]> blocks) {
    this(source, store, entry, remote, blocks, "");
  }

  private StoredFile(
      String source,
      Store store,
      Store.Entry entry,
      boolean remote,
      @Nullable List<byte[]> blocks,
      String edition) {
    this.edition = edition;
    this.source = source;
    this.store = store;
    this.entry = entry;
    this.remote = remote;
    this.blocks = blocks;
  }

  public String name() {
    return entry.name();
  }

  public long bytes() {
    return entry.bytes();
  }

  /** Whether each read is a request, so that few large ones are best. */
  public boolean isRemote() {
    return remote;
  }

  /** Whether what is read of it may be remembered, for all files that are equal to it. */
  public boolean isSettled() {
    return entry.settled() || blocks != null;
  }

  /** What stands for this version of the file in a cache. It does not hold its content. */
  public Object key() {
    return List.of(store, entry, edition);
  }

  /** For an entry without a version: what tells it from an earlier file of its name and size. */
  public StoredFile withEdition(String other) {
    return new StoredFile(source, store, entry, remote, blocks, other);
  }

  /** Fills what remains of the target. The bytes must lie within the file. */
  public void read(long offset, ByteBuffer target) throws IOException {
    if (blocks == null) {
      store.read(entry, offset, target);
      return;
    }
    for (long at = offset; target.hasRemaining(); ) {
      byte[] block = blocks.get((int) (at / BLOCK_BYTES));
      int from = (int) (at % BLOCK_BYTES);
      int count = Math.min(target.remaining(), BLOCK_BYTES - from);
      target.put(block, from, count);
      at += count;
    }
  }

  public byte[] read(long offset, int length) throws IOException {
    ByteBuffer bytes = ByteBuffer.allocate(length);
    read(offset, bytes);
    return bytes.array();
  }

  /** The failure of a query that met something wrong in this file. */
  public QueryException fault(String reason) {
    return fault(QueryException.Code.SOURCE_FAILED, reason);
  }

  public QueryException fault(QueryException.Code code, String reason) {
    return new QueryException(code, "Source '%s': %s: %s".formatted(source, name(), reason));
  }

  /** The same file, all in memory. */
  StoredFile load() throws IOException {
    List<byte[]> loaded = new ArrayList<>();
    for (long at = 0; at < bytes(); at += BLOCK_BYTES) {
      loaded.add(read(at, (int) Math.min(BLOCK_BYTES, bytes() - at)));
    }
    return new StoredFile(source, store, entry, false, loaded);
  }
}
