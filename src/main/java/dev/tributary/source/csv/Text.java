package dev.tributary.source.csv;

import dev.tributary.batch.QueryException;
import dev.tributary.source.csv.OpenFile.Content;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.util.Locale;
import java.util.zip.GZIPInputStream;
import java.util.zip.ZipException;
import org.jspecify.annotations.Nullable;

/** The bytes of a file's text, unpacked if its name says gzip. */
final class Text extends InputStream {
  private static final int GZIP_BUFFER_BYTES = 64 << 10;

  private final CsvOptions options;
  private final InputStream bytes;

  Text(CsvOptions options, OpenFile file, Content content) throws IOException {
    if (options.file().matches("(?is).*\\.(zst|bz2|xz|zip)")) {
      throw options.fault(1, "of the kinds of compression only gzip is supported");
    }
    this.options = options;
    Blocks stored = new Blocks(file, content);
    try {
      this.bytes = isPacked(options) ? new Gunzip(stored) : stored;
    } catch (ZipException | EOFException e) {
      throw notGzip();
    }
  }

  static boolean isPacked(CsvOptions options) {
    return options.file().toLowerCase(Locale.ROOT).endsWith(".gz");
  }

  private QueryException notGzip() {
    return options.fault(1, "the file is cut short, or is not valid gzip");
  }

  @Override
  public int read(byte[] target, int offset, int length) throws IOException {
    try {
      return bytes.read(target, offset, length);
    } catch (ZipException | EOFException e) {
      throw notGzip();
    }
  }

  @Override
  public int read() throws IOException {
    return readOne(this);
  }

  private static int readOne(InputStream stream) throws IOException {
    byte[] one = new byte[1];
    return stream.read(one, 0, 1) < 0 ? -1 : one[0] & 0xFF;
  }

  @Override
  public void close() throws IOException {
    bytes.close();
  }

  /** The JDK takes any failure between two members for the end, so the end is checked here. */
  private static final class Gunzip extends GZIPInputStream {
    private final Blocks stored;

    Gunzip(Blocks stored) throws IOException {
      super(stored, GZIP_BUFFER_BYTES);
      this.stored = stored;
    }

    @Override
    public int read(byte[] target, int offset, int length) throws IOException {
      int count = super.read(target, offset, length);
      if (count < 0 && (stored.read() >= 0 || stored.lastInt != (int) inf.getBytesWritten())) {
        throw new ZipException("the file does not end with its last member's size");
      }
      return count;
    }
  }

  private static final class Blocks extends InputStream {
    private final OpenFile file;
    private final Content content;
    private @Nullable ByteBuffer block = ByteBuffer.allocate(0);
    private int blocks;

    /** The last four bytes that were read, little-endian. */
    private int lastInt;

    Blocks(OpenFile file, Content content) {
      this.file = file;
      this.content = content;
    }

    @Override
    public int read(byte[] target, int offset, int length) throws IOException {
      if (block != null && !block.hasRemaining()) {
        block = file.block(content, blocks);
        blocks++;
      }
      if (block == null) {
        return -1;
      }
      int count = Math.min(length, block.remaining());
      block.get(target, offset, count);
      for (int i = Math.max(0, count - Integer.BYTES); i < count; i++) {
        lastInt = lastInt >>> 8 | target[offset + i] << 24;
      }
      return count;
    }

    @Override
    public int read() throws IOException {
      return readOne(this);
    }
  }
}
