package dev.tributary.format.parquet;

import java.io.IOException;
import java.util.Arrays;
import java.util.zip.CRC32;
import org.apache.parquet.format.PageHeader;
import org.apache.parquet.format.PageType;
import org.apache.parquet.format.Util;

/** The working memory in which one thread's row groups make their pages, one at a time. */
public final class Pages {
  /** The page that is being made. */
  final Bytes body = new Bytes();

  private final Codec codec;
  private final Bytes compressed = new Bytes();
  private long[] numbers = {};

  /** A page as it stands in the file, and its size had it not been compressed. */
  @SuppressWarnings("ArrayRecordComponent") // Never compared.
  record Page(byte[] bytes, int plainSize) {}

  public Pages(ParquetSchema schema) {
    this.codec = schema.options.codec();
  }

  Codec codec() {
    return codec;
  }

  /** Room for this many numbers, until the next call. */
  long[] numbers(int count) {
    if (numbers.length < count) {
      numbers = new long[count + count / 4];
    }
    return numbers;
  }

  static PageHeader header(PageType type) {
    return new PageHeader(type, 0, 0);
  }

  /** Compresses {@code content}, completes the header and puts the two together. */
  Page seal(PageHeader header, Bytes content, boolean shrinks) throws IOException {
    if (shrinks) {
      codec.compress(content, compressed);
    } else {
      codec.store(content, compressed);
    }
    CRC32 checksum = new CRC32();
    checksum.update(compressed.array, 0, compressed.length);
    header.setUncompressed_page_size(content.length).setCompressed_page_size(compressed.length);
    Bytes front = new Bytes();
    Util.writePageHeader(header.setCrc((int) checksum.getValue()), front);
    byte[] bytes = Arrays.copyOf(front.array, front.length + compressed.length);
    System.arraycopy(compressed.array, 0, bytes, front.length, compressed.length);
    return new Page(bytes, front.length + content.length);
  }
}
