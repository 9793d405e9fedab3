package dev.tributary.source.parquet;

import dev.tributary.batch.Arena;
import dev.tributary.batch.Buffer;
import dev.tributary.source.files.StoredFile;
import java.io.IOException;
import java.util.Comparator;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.function.LongConsumer;
import org.jspecify.annotations.Nullable;

/** The reads of one row group. Small chunks that lie near each other are fetched together. */
final class Ranges {
  private static final long LOCAL_BYTES = 128 << 10;
  private static final long REMOTE_BYTES = 4 << 20;
  private static final long REMOTE_GAP_BYTES = 256 << 10;
  private static final long MIN_BYTES = 4 << 10;

  /** The share of the query's room that one row group's windows take, but for large pages. */
  private static final int ROOM_SHARE = 16;

  private final StoredFile file;
  private final LongConsumer received;
  private final long step;
  private final IdentityHashMap<Footer.Chunk, Buffer> fetched = new IdentityHashMap<>();

  Ranges(StoredFile file, List<Footer.Chunk> chunks, LongConsumer received, Arena state)
      throws IOException {
    this.file = file;
    this.received = received;
    long most = file.isRemote() ? REMOTE_BYTES : LOCAL_BYTES;
    long share = state.scope().room() / ROOM_SHARE / Math.max(1, chunks.size());
    this.step = Math.clamp(share, MIN_BYTES, most);
    long gap = file.isRemote() ? Math.min(REMOTE_GAP_BYTES, step) : 0;
    List<Footer.Chunk> small =
        chunks.stream()
            .filter(chunk -> chunk.bytes() <= step)
            .sorted(Comparator.comparingLong(Footer.Chunk::offset))
            .toList();
    for (int first = 0, next = 0; first < small.size(); first = next) {
      long start = small.get(first).offset();
      long end = start;
      while (next < small.size()
          && small.get(next).offset() <= end + gap
          && small.get(next).end() - start <= most) {
        end = Math.max(end, small.get(next++).end());
      }
      Buffer bytes = state.allocate(end - start);
      read(start, bytes);
      for (Footer.Chunk chunk : small.subList(first, next)) {
        fetched.put(chunk, bytes.slice(chunk.offset() - start, chunk.bytes()));
      }
    }
  }

  /** All of a chunk, if it is a small one. */
  @Nullable Buffer fetched(Footer.Chunk chunk) {
    return fetched.get(chunk);
  }

  /** How much of a large chunk to read at once. */
  long step() {
    return step;
  }

  /** How much to read for a page's header, whose body may not be wanted. */
  long headerStep() {
    return file.isRemote() ? step : MIN_BYTES;
  }

  void read(long offset, Buffer target) throws IOException {
    file.read(offset, target.asByteBuffer(0, (int) target.size()));
    received.accept(target.size());
  }
}
