package dev.tributary.source.csv;

import dev.tributary.source.csv.OpenFile.Content;
import dev.tributary.source.files.StoredFile;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** An object in a bucket, which is never seen half written and whose version is exact. */
final class RemoteFile implements OpenFile {
  private static final int BLOCK_BYTES = 2 << 20;

  private final StoredFile file;

  /** Finding the layout reads it several times. */
  private byte @Nullable [] first;

  RemoteFile(StoredFile file) {
    this.file = file;
  }

  @Override
  public Object stamp() {
    return file.key();
  }

  @Override
  public boolean isUnchanged() {
    return true;
  }

  @Override
  public boolean endsWithLineBreak() {
    return false;
  }

  @Override
  public void awaitQuiet(boolean endsItsLines) {}

  @Override
  public Content content() {
    return new Content(file.bytes(), List.of(file.key()));
  }

  @Override
  public @Nullable ByteBuffer block(Content content, int number) throws IOException {
    long offset = (long) number * BLOCK_BYTES;
    if (offset >= file.bytes()) {
      return null;
    }
    byte[] block = number == 0 ? first : null;
    if (block == null) {
      block = file.read(offset, (int) Math.min(BLOCK_BYTES, file.bytes() - offset));
    }
    first = number == 0 ? block : null;
    return ByteBuffer.wrap(block);
  }

  @Override
  public void close() {}
}
