package dev.tributary.source.parquet;

import static dev.tributary.source.parquet.Unreadable.require;

import dev.tributary.batch.Arena;
import dev.tributary.batch.Buffer;
import dev.tributary.batch.Column;
import dev.tributary.batch.Type;
import org.apache.parquet.format.Encoding;

/** The encodings of a page's values, but for the dictionary's. */
final class Decoders {
  /** Reads one page's values, which are never NULL. */
  interface Decoder {
    /** In the {@linkplain Physical#type physical type}. The column may view the page. */
    Column read(int count, Arena arena);

    default void skip(int count, Arena arena) {
      read(count, arena);
    }
  }

  private Decoders() {}

  /** The arena lives as long as the page. */
  static Decoder of(Encoding encoding, Physical physical, Input input, Arena page) {
    Type type = physical.type();
    return switch (encoding) {
      case PLAIN -> plain(physical, input);
      case RLE -> {
        require(type.equals(Type.BOOLEAN), "an encoding does not suit its type");
        Hybrid runs = new Hybrid(input.splitPrefixed(), 1, 1);
        yield (count, arena) -> booleans(runs, count, arena);
      }
      case DELTA_BINARY_PACKED -> {
        require(type.equals(Type.BIGINT), "an encoding does not suit its type");
        Deltas deltas = new Deltas(input);
        yield (count, arena) -> integers(deltas.read(count, arena), count, physical);
      }
      case DELTA_LENGTH_BYTE_ARRAY -> checked(physical, lengthsFirst(input));
      case DELTA_BYTE_ARRAY -> checked(physical, new Prefixed(input, page));
      case BYTE_STREAM_SPLIT -> plain(physical, interleave(input, physical.width(), page));
      default -> throw new Unreadable("the encoding " + encoding + " is not supported");
    };
  }

  static Decoder plain(Physical physical, Input input) {
    return switch (physical.kind()) {
      case BOOLEAN -> new Bits(input);
      case INT32, FLOAT -> (count, arena) -> widened(input, count, physical, arena);
      case INT64, DOUBLE ->
          (count, _) -> Column.fixed(physical.type(), count, null, slice(input, count * 8L));
      case BYTE_ARRAY -> new ByteArrays(input);
      case INT96, FIXED_LEN_BYTE_ARRAY ->
          (count, arena) -> {
            Buffer data = slice(input, (long) count * physical.width());
            Buffer offsets = arena.allocate((count + 1L) * 4);
            for (int i = 0; i <= count; i++) {
              offsets.setInt(i, i * physical.width());
            }
            return Column.bytes(Type.BINARY, count, null, offsets, data);
          };
    };
  }

  private static Buffer slice(Input input, long size) {
    return input.bytes.slice(input.take(size), size);
  }

  private static Column widened(Input input, int count, Physical physical, Arena arena) {
    Buffer from = slice(input, count * 4L);
    Buffer values = arena.allocate(count * 8L);
    if (physical.type().isFloat()) {
      for (int i = 0; i < count; i++) {
        values.setDouble(i, Float.intBitsToFloat(from.getInt(i)));
      }
    } else {
      for (int i = 0; i < count; i++) {
        values.setLong(i, physical.extend(from.getInt(i)));
      }
    }
    return Column.fixed(physical.type(), count, null, values);
  }

  private static Column integers(Buffer values, int count, Physical physical) {
    if (physical.width() == Integer.BYTES) {
      for (int i = 0; i < count; i++) {
        values.setLong(i, physical.extend((int) values.getLong(i)));
      }
    }
    return Column.fixed(Type.BIGINT, count, null, values);
  }

  private static Column booleans(Hybrid runs, int count, Arena arena) {
    int[] values = new int[count];
    runs.read(values, 0, count);
    Buffer bits = arena.allocateBits(count);
    for (int i = 0; i < count; i++) {
      bits.setLong(i >>> 6, bits.getLong(i >>> 6) | (long) values[i] << i);
    }
    return Column.fixed(Type.BOOLEAN, count, null, bits);
  }

  /** The bytes that were split into a stream for each position, as plain values again. */
  private static Input interleave(Input input, int width, Arena page) {
    require(width > 0 && input.remaining() % width == 0, "split streams differ in length");
    long count = input.remaining() / width;
    Buffer values = page.allocate(input.remaining());
    for (int stream = 0; stream < width && count > 0; stream++) {
      long start = input.take(count);
      for (long i = 0; i < count; i++) {
        values.setByte(i * width + stream, input.bytes.getByte(start + i));
      }
    }
    return new Input(values);
  }

  private static Decoder lengthsFirst(Input input) {
    Deltas lengths = Deltas.split(input);
    return (count, arena) -> {
      Buffer sizes = lengths.read(count, arena);
      Buffer offsets = arena.allocate((count + 1L) * 4);
      long start = input.take(0);
      int size = 0;
      offsets.setInt(0, 0);
      for (int i = 0; i < count; i++) {
        int length = (int) sizes.getLong(i);
        input.take(length);
        size += length;
        offsets.setInt(i + 1, size);
      }
      return Column.bytes(Type.BINARY, count, null, offsets, input.bytes.slice(start, size));
    };
  }

  /** For an encoding that states each value's length, though the type may have fixed it. */
  private static Decoder checked(Physical physical, Decoder decoder) {
    require(physical.isBytes(), "an encoding does not suit its type");
    return (count, arena) -> {
      Column values = decoder.read(count, arena);
      for (int i = 0; i < count && physical.width() > 0; i++) {
        require(
            values.offset(i + 1) - values.offset(i) == physical.width(),
            "a value has the wrong length");
      }
      return values;
    };
  }

  /** Each value behind its length. */
  private record ByteArrays(Input input) implements Decoder {
    @Override
    public Column read(int count, Arena arena) {
      long start = input.take(0);
      Buffer offsets = take(count, arena);
      Buffer data = arena.allocate(offsets.getInt(count));
      for (int i = 0, at = 0; i < count; i++) {
        int end = offsets.getInt(i + 1);
        data.copyWords(at, input.bytes, start + at + 4L * (i + 1), end - at);
        at = end;
      }
      return Column.bytes(Type.BINARY, count, null, offsets, data);
    }

    @Override
    public void skip(int count, Arena arena) {
      take(count, arena);
    }

    /** Passes over the values, and gives the offsets that they have in a column. */
    private Buffer take(int count, Arena arena) {
      require(count * 4L <= input.remaining(), "a page ends early");
      Buffer bytes = input.bytes;
      Buffer offsets = arena.allocate((count + 1L) * 4);
      long start = input.take(0);
      long limit = start + input.remaining();
      long next = start;
      offsets.setInt(0, 0);
      for (int i = 1; i <= count; i++) {
        // A length that lies past the end is read from the padding, and is then too long.
        next += Integer.BYTES + (bytes.getWord(next) & 0xffff_ffffL);
        require(next <= limit, "a page ends early");
        offsets.setInt(i, (int) (next - start - 4L * i));
      }
      input.take(next - start);
      return offsets;
    }
  }

  private static final class Bits implements Decoder {
    private final Buffer bytes;
    private long bit;

    Bits(Input input) {
      this.bytes = slice(input, input.remaining());
    }

    @Override
    public Column read(int count, Arena arena) {
      require(bit + count <= bytes.size() * 8, "a page ends early");
      Buffer bits = arena.allocateBits(count);
      for (int i = 0; i < count; i += Integer.SIZE) {
        bits.setInt(i / Integer.SIZE, (int) (bytes.getWord((bit + i) >>> 3) >>> (bit & 7)));
      }
      bit += count;
      return Column.fixed(Type.BOOLEAN, count, null, bits);
    }
  }

  /** Each value as the length of what it shares with the one before, and the rest. */
  private static final class Prefixed implements Decoder {
    private final Deltas prefixes;
    private final Decoder suffixes;
    private final Buffer last;
    private int lastLength;

    Prefixed(Input input, Arena page) {
      this.prefixes = Deltas.split(input);
      this.suffixes = lengthsFirst(input);
      this.last = page.allocate(0);
    }

    @Override
    public Column read(int count, Arena arena) {
      Buffer shared = prefixes.read(count, arena);
      Column rest = suffixes.read(count, arena);
      Buffer offsets = arena.allocate((count + 1L) * 4);
      long size = 0;
      offsets.setInt(0, 0);
      for (int i = 0; i < count; i++) {
        int prefix = (int) shared.getLong(i);
        require(prefix >= 0 && prefix <= lastLength, "a prefix is too long");
        lastLength = prefix + rest.offset(i + 1) - rest.offset(i);
        size += lastLength;
        offsets.setInt(i + 1, (int) size);
      }
      if (size > Pages.MAX_BYTES) {
        throw new Unreadable("a page's values take more than 512 MiB");
      }
      Buffer data = arena.allocate(size);
      int start = 0;
      for (int i = 0; i < count; i++) {
        int prefix = (int) shared.getLong(i);
        int at = offsets.getInt(i);
        data.copy(at, i == 0 ? last : data, start, prefix);
        data.copyWords(
            at + prefix, rest.data(), rest.offset(i), rest.offset(i + 1) - rest.offset(i));
        start = at;
      }
      if (count > 0) {
        last.ensure(lastLength);
        last.copy(0, data, start, lastLength);
      }
      return Column.bytes(Type.BINARY, count, null, offsets, data);
    }
  }
}
