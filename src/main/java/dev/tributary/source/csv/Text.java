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

  /** The JDK takes any failure between two members of a gzip file for its end. */
  private @Nullable IOException failure;

  Text(CsvOptions options, OpenFile file, Content content) throws IOException {
    if (options.file().matches("(?is).*\\.(zst|bz2|xz|zip)")) {
      throw options.fault(1, "of the kinds of compression only gzip is supported");
    }
    this.options = options;
    InputStream stored = new Blocks(file, content);
    try {
      this.bytes = isPacked(options) ? new GZIPInputStream(stored, GZIP_BUFFER_BYTES) : stored;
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
    int count;
    try {
      count = bytes.read(target, offset, length);
    } catch (ZipException | EOFException e) {
      if (failure == null) {
        throw notGzip();
      }
      throw failure;
    }
    if (failure != null) {
      throw failure;
    }
    return count;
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

  private final class Blocks extends InputStream {
    private final OpenFile file;
    private final Content content;
    private @Nullable ByteBuffer block = ByteBuffer.allocate(0);
    private int blocks;

    Blocks(OpenFile file, Content content) {
      this.file = file;
      this.content = content;
    }

    @Override
    public int read(byte[] target, int offset, int length) throws IOException {
      try {
        block = block == null || block.hasRemaining() ? block : file.block(content, blocks++);
      } catch (IOException e) {
        failure = e;
        throw e;
      }
      if (block == null) {
        return -1;
      }
      int count = Math.min(length, block.remaining());
      block.get(target, offset, count);
      return count;
    }

    @Override
    public int read() throws IOException {
      return readOne(this);
    }
  }
}
