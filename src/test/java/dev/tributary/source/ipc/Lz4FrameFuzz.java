package dev.tributary.source.ipc;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.tributary.batch.Arena;
import dev.tributary.batch.Buffer;
import dev.tributary.batch.Memory;
import dev.tributary.batch.QueryException;
import dev.tributary.batch.Scope;
import dev.tributary.fuzz.FuzzTarget;
import io.airlift.compress.v3.lz4.Lz4JavaCompressor;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Arrays;
import java.util.List;

/** Each input is decoded as a frame, and must also survive a round trip through a compressor. */
final class Lz4FrameFuzz implements FuzzTarget {
  private static final byte[] TEXT = ("abc".repeat(50) + "0123456789".repeat(40)).getBytes(UTF_8);

  private final Memory memory = new Memory(1 << 20, 1 << 20, Runnable::run);
  private final Lz4JavaCompressor compressor = new Lz4JavaCompressor();

  @Override
  public List<byte[]> seeds() {
    return List.of(frame(TEXT), frame(new byte[TEXT.length]), TEXT);
  }

  @Override
  public void accept(byte[] input) {
    assertThat(decode(frame(input), input.length)).isEqualTo(input);
    try {
      decode(input, TEXT.length);
    } catch (QueryException refused) {
      // The query fails with this message.
    }
  }

  private byte[] frame(byte[] plain) {
    byte[] block = new byte[compressor.maxCompressedLength(plain.length)];
    int length = compressor.compress(plain, 0, plain.length, block, 0, block.length);
    return ByteBuffer.allocate(length + 15)
        .order(ByteOrder.LITTLE_ENDIAN)
        .putInt(0x184D2204)
        .put(new byte[] {0x40, 0x70, 0})
        .putInt(length)
        .put(Arrays.copyOf(block, length))
        .array();
  }

  private byte[] decode(byte[] frame, int length) {
    try (Scope scope = memory.open("fuzz")) {
      Arena arena = scope.arena();
      Buffer packed = arena.allocate(frame.length);
      packed.setBytes(0, frame, 0, frame.length);
      Buffer plain = arena.allocate(length);
      Lz4Frame.decode(packed, plain);
      byte[] bytes = new byte[length];
      plain.getBytes(0, bytes, 0, length);
      return bytes;
    }
  }
}
