package dev.tributary.source.parquet;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tributary.batch.Arena;
import dev.tributary.batch.Buffer;
import dev.tributary.batch.Memory;
import dev.tributary.batch.Scope;
import io.airlift.compress.v3.snappy.SnappyJavaCompressor;
import io.airlift.compress.v3.snappy.SnappyJavaDecompressor;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.Random;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

class SnappyTest {
  @AutoClose final Memory memory = new Memory(1 << 20, 1 << 20, Runnable::run);
  private final Random random = new Random(1);

  @Test
  void whatTheLibraryCompressesComesBack() {
    for (int i = 0; i < 2000; i++) {
      byte[] plain = sample(1 + random.nextInt(i % 100 == 0 ? 200_000 : 600));
      assertThat(decode(compress(plain), plain.length)).isEqualTo(plain);
    }
  }

  @Test
  void offsetsAndLengthsOfFourBytesAreRead() {
    assertThat(decode(HexFormat.of().parseHex("07fc010000006162" + "1302000000"), 7))
        .containsExactly(HexFormat.of().parseHex("61626162616261"));
  }

  @Test
  void aDamagedPageIsRefusedOrReadAsTheLibraryReadsIt() {
    int refused = 0;
    for (int i = 0; i < 20_000; i++) {
      byte[] plain = sample(1 + random.nextInt(200));
      byte[] whole = compress(plain);
      byte[] packed = Arrays.copyOf(whole, whole.length + (i % 4 == 0 ? random.nextInt(4) - 2 : 0));
      packed[random.nextInt(packed.length)] = (byte) random.nextInt();
      byte[] decoded = decode(packed, plain.length);
      if (decoded == null) {
        refused++;
      } else {
        new SnappyJavaDecompressor().decompress(packed, 0, packed.length, plain, 0, plain.length);
        assertThat(decoded).isEqualTo(plain);
      }
    }
    assertThat(refused).isBetween(2000, 18_000);
  }

  /** Assertions make a buffer check each access, so any beyond its padding would fail this. */
  @Test
  void aPageThatIsCutShortOrOfAnotherSizeIsRefusedWithinItsBounds() {
    for (int i = 0; i < 40; i++) {
      byte[] plain = sample(1 + random.nextInt(400));
      byte[] whole = compress(plain);
      for (int length = 0; length < whole.length; length++) {
        assertThat(decode(Arrays.copyOf(whole, length), plain.length)).isNull();
      }
      for (int size = 1; size < plain.length; size++) {
        assertThat(decode(whole, size)).isNull();
      }
    }
  }

  /** Noise, and repeats at short and long distances. */
  private byte[] sample(int size) {
    byte[] plain = new byte[size];
    for (int at = 0; at < size; ) {
      int distance = random.nextInt(1 + Math.min(at, random.nextBoolean() ? 12 : 5000));
      boolean noise = distance == 0 || random.nextInt(3) == 0;
      int end = Math.min(size, at + 1 + random.nextInt(random.nextInt(8) == 0 ? 400 : 20));
      for (; at < end; at++) {
        plain[at] = noise ? (byte) random.nextInt() : plain[at - distance];
      }
    }
    return plain;
  }

  private static byte[] compress(byte[] plain) {
    SnappyJavaCompressor compressor = new SnappyJavaCompressor();
    byte[] packed = new byte[compressor.maxCompressedLength(plain.length)];
    return Arrays.copyOf(
        packed, compressor.compress(plain, 0, plain.length, packed, 0, packed.length));
  }

  private byte @Nullable [] decode(byte[] packed, int size) {
    try (Scope scope = memory.open("snappy");
        Arena arena = scope.arena()) {
      Buffer input = arena.allocate(packed.length);
      Buffer output = arena.allocate((long) size + Snappy.SLACK);
      input.setBytes(0, packed, 0, packed.length);
      boolean valid = Snappy.decode(input, output);
      byte[] plain = new byte[size];
      output.getBytes(0, plain, 0, size);
      return valid ? plain : null;
    }
  }
}
