package dev.tributary.source.iceberg;

import io.airlift.compress.v3.snappy.SnappyJavaDecompressor;
import io.airlift.compress.v3.zstd.ZstdInputStream;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.Objects;
import java.util.Set;
import java.util.zip.CRC32;
import org.apache.avro.Schema;
import org.apache.avro.file.Codec;
import org.apache.avro.file.CodecFactory;
import org.apache.avro.file.DataFileConstants;
import org.apache.avro.file.DataFileReader;
import org.apache.avro.file.SeekableByteArrayInput;
import org.apache.avro.io.DatumReader;
import org.apache.avro.io.Decoder;
import org.jspecify.annotations.Nullable;

/** What Avro's reader lacks: codecs that need no native library, and a check for a file's end. */
final class AvroFiles {
  private static final Set<String> CODECS = Set.of("null", "deflate", "snappy", "zstandard");

  /** Writers end a block at about 64 kB. */
  private static final int MAX_BLOCK_BYTES = 1 << 28;

  static {
    register("snappy", AvroFiles::snappy);
    register("zstandard", AvroFiles::zstd);
  }

  private interface Unpacker {
    byte[] unpack(byte[] packed) throws IOException;
  }

  private AvroFiles() {}

  /** Avro takes a file that breaks off for a shorter one, which here would lose data files. */
  static void check(String location, byte[] content) {
    try (var file = new DataFileReader<>(new SeekableByteArrayInput(content), new NoRecords())) {
      String codec = Objects.requireNonNullElse(file.getMetaString("avro.codec"), "null");
      if (!CODECS.contains(codec)) {
        throw new TableException(location + " has the codec " + codec + ", which is not supported");
      }
      int header = (int) file.previousSync();
      int marker = DataFileConstants.SYNC_SIZE;
      if (!Arrays.equals(
          content, header - marker, header, content, content.length - marker, content.length)) {
        throw new TableException(location + " is cut short");
      }
    } catch (IOException e) {
      throw new TableException(location + " is cut short, or is not an Avro file", e);
    }
  }

  private static byte[] snappy(byte[] packed) throws IOException {
    SnappyJavaDecompressor snappy = new SnappyJavaDecompressor();
    int end = packed.length - Integer.BYTES;
    byte[] plain = new byte[Math.min(snappy.getUncompressedLength(packed, 0), MAX_BLOCK_BYTES)];
    snappy.decompress(packed, 0, end, plain, 0, plain.length);
    CRC32 sum = new CRC32();
    sum.update(plain);
    if ((int) sum.getValue() != ByteBuffer.wrap(packed).getInt(end)) {
      throw new IOException("a block fails its checksum");
    }
    return plain;
  }

  private static byte[] zstd(byte[] packed) throws IOException {
    try (InputStream plain = new ZstdInputStream(new ByteArrayInputStream(packed))) {
      return plain.readNBytes(MAX_BLOCK_BYTES);
    }
  }

  private static void register(String name, Unpacker unpacker) {
    Codec codec =
        new Codec() {
          @Override
          public String getName() {
            return name;
          }

          @Override
          public ByteBuffer compress(ByteBuffer plain) {
            throw new UnsupportedOperationException("Avro files are only read");
          }

          @Override
          public ByteBuffer decompress(ByteBuffer block) throws IOException {
            byte[] packed = new byte[block.remaining()];
            block.get(packed);
            return ByteBuffer.wrap(unpacker.unpack(packed));
          }

          @Override
          public boolean equals(@Nullable Object other) {
            return this == other;
          }

          @Override
          public int hashCode() {
            return name.hashCode();
          }
        };
    CodecFactory.addCodec(
        name,
        new CodecFactory() {
          @Override
          protected Codec createInstance() {
            return codec;
          }
        });
  }

  private static final class NoRecords implements DatumReader<Object> {
    @Override
    public void setSchema(Schema schema) {}

    @Override
    public Object read(Object reuse, Decoder in) {
      throw new UnsupportedOperationException("Only the header is read");
    }
  }
}
