package dev.tributary.storage;

import static java.nio.file.StandardOpenOption.DELETE_ON_CLOSE;
import static java.nio.file.StandardOpenOption.READ;
import static java.nio.file.StandardOpenOption.WRITE;

import com.google.common.primitives.Bytes;
import java.io.IOException;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

/**
 * The bytes of an upload's next part. They lie on the heap, and in a temporary file once a store's
 * uploads together hold too much. That file has no name, so even a killed process leaves none.
 */
final class PartBuffer {
  private static final long MAX_HEAP_BYTES = 16 << 20;

  private final AtomicLong sharedHeap;
  private final List<byte[]> pieces = new ArrayList<>();
  private @Nullable FileChannel overflow;
  private int heap;
  private int size;

  PartBuffer(AtomicLong sharedHeap) {
    this.sharedHeap = sharedHeap;
  }

  int size() {
    return size;
  }

  void write(byte[] bytes, int offset, int length) throws IOException {
    if (overflow == null && sharedHeap.get() + length <= MAX_HEAP_BYTES) {
      pieces.add(Arrays.copyOfRange(bytes, offset, offset + length));
      sharedHeap.addAndGet(length);
      heap += length;
    } else {
      try {
        if (overflow == null) {
          overflow =
              FileChannel.open(
                  Files.createTempFile("tributary", ".part"), READ, WRITE, DELETE_ON_CLOSE);
        }
        Channels.newOutputStream(overflow).write(bytes, offset, length);
      } catch (IOException e) {
        throw new IOException("a temporary file failed: " + Location.reason(e), e);
      }
    }
    size += length;
  }

  /** Gives the bytes, and is empty again. */
  byte[] take() throws IOException {
    if (overflow != null) {
      pieces.add(Channels.newInputStream(overflow.position(0)).readNBytes(size - heap));
    }
    byte[] part = Bytes.concat(pieces.toArray(byte[][]::new));
    clear();
    return part;
  }

  void clear() {
    if (overflow != null) {
      Quietly.close(overflow);
      overflow = null;
    }
    pieces.clear();
    sharedHeap.addAndGet(-heap);
    heap = 0;
    size = 0;
  }
}
