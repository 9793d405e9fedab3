package dev.tributary.source.parquet;

import static dev.tributary.source.parquet.Unreadable.require;

import dev.tributary.batch.Arena;
import dev.tributary.batch.Buffer;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.function.Function;
import java.util.zip.CRC32;
import org.apache.parquet.format.CompressionCodec;
import org.apache.parquet.format.DataPageHeaderV2;
import org.apache.parquet.format.PageHeader;

/** The pages of one column chunk, read through a window that slides over it. */
final class Pages {
  static final int MAX_BYTES = 1 << 29;

  /** A page is decompressed on the heap, of which it may take this share. */
  private static final int HEAP_SHARE = 8;

  private static final int MAX_HEADER_BYTES = 4 << 20;

  /** Enough for the next page's header, as a rule. */
  private static final int LOOKAHEAD_BYTES = 256;

  private final Ranges ranges;
  private final Footer.Chunk chunk;
  private Arena holder;
  private Arena spare;
  private Input window;

  /** How much of the chunk has come into a window. */
  private long fetched;

  Pages(Ranges ranges, Footer.Chunk chunk, Arena state) {
    this.ranges = ranges;
    this.chunk = chunk;
    this.holder = state.child();
    this.spare = state.child();
    Buffer whole = ranges.fetched(chunk);
    this.window = new Input(whole == null ? holder.allocate(0) : whole);
    this.fetched = window.remaining();
  }

  private long remaining() {
    return chunk.bytes() - fetched + window.remaining();
  }

  boolean hasNext() {
    return remaining() > 0;
  }

  /** The next page's header. Its {@link #body} must be taken before another. */
  @SuppressWarnings("InputStreamSlowMultibyteRead") // A header is read a byte at a time anyway.
  PageHeader header() throws IOException {
    InputStream bytes =
        new InputStream() {
          @Override
          public int read() {
            try {
              return hasNext() ? ensure(1, ranges.headerStep()).readByte() : -1;
            } catch (IOException e) {
              throw new UncheckedIOException(e);
            }
          }
        };
    int limit = (int) Math.min(remaining(), MAX_HEADER_BYTES);
    return Thrift.read(new PageHeader(), bytes, limit, "a page's header");
  }

  /** The page's bytes, checked and decompressed. */
  Input body(PageHeader header, Arena arena) throws IOException {
    Input page = unpack(header, packed(header), arena);
    if (!hasNext()) {
      holder.close();
    }
    return page;
  }

  /** The body of a page that may turn out not to be needed. The arena keeps it until it is. */
  Function<Arena, Input> bodyLater(PageHeader header, Arena keeper) throws IOException {
    Buffer packed = packed(header);
    Buffer kept = keeper.allocate(packed.size());
    kept.copy(0, packed, 0, packed.size());
    return arena -> unpack(header, kept, arena);
  }

  private Buffer packed(PageHeader header) throws IOException {
    int length = header.compressed_page_size;
    int size = header.uncompressed_page_size;
    require(length >= 0 && size >= 0 && length <= remaining(), "a page's size is invalid");
    long limit = Math.min(MAX_BYTES, Runtime.getRuntime().maxMemory() / HEAP_SHARE);
    if (Math.max(length, size) > limit) {
      throw new Unreadable(
          "a page of %d MiB is larger than the %d MiB that one may be with this heap"
              .formatted(Math.max(length, size) >> 20, limit >> 20));
    }
    Input input = ensure(length, ranges.step());
    return input.bytes.slice(input.take(length), length);
  }

  private Input unpack(PageHeader header, Buffer packed, Arena arena) {
    int length = header.compressed_page_size;
    int size = header.uncompressed_page_size;
    if (header.isSetCrc()) {
      CRC32 checksum = new CRC32();
      checksum.update(packed.asByteBuffer(0, length));
      require((int) checksum.getValue() == header.crc, "a page's checksum is wrong");
    }
    DataPageHeaderV2 second = header.data_page_header_v2;
    long levels =
        second == null
            ? 0
            : (long) second.repetition_levels_byte_length + second.definition_levels_byte_length;
    require(levels >= 0 && levels <= Math.min(length, size), "a page's size is invalid");
    CompressionCodec codec =
        second == null || second.is_compressed ? chunk.codec() : CompressionCodec.UNCOMPRESSED;
    return new Input(Codecs.decompress(codec, packed, levels, size, arena));
  }

  /** Passes over a page's body, in place of taking it. */
  void skip(PageHeader header) {
    int length = header.compressed_page_size;
    require(length >= 0 && length <= remaining(), "a page's size is invalid");
    long near = Math.min(length, window.remaining());
    window.take(near);
    fetched += length - near;
  }

  /** The window, with at least this many bytes in it. */
  private Input ensure(int count, long step) throws IOException {
    long left = window.remaining();
    if (left < count) {
      long size = Math.min(remaining(), Math.max((long) count + LOOKAHEAD_BYTES, step));
      Buffer next = spare.allocate(size);
      next.copy(0, window.bytes, window.take(left), left);
      Arena old = holder;
      holder = spare;
      spare = old;
      spare.close();
      ranges.read(chunk.offset() + fetched, next.slice(left, size - left));
      fetched += size - left;
      window = new Input(next);
    }
    return window;
  }
}
