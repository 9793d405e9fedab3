package dev.tributary.source.parquet;

import dev.tributary.batch.Arena;
import dev.tributary.batch.Buffer;
import dev.tributary.batch.Codes;
import dev.tributary.batch.Column;
import dev.tributary.batch.Type;
import org.jspecify.annotations.Nullable;

/** A chunk's distinct values, in the wanted type. */
final class Dictionary {
  /** A batch of the longest value is at most this many times the size aimed for. */
  private static final int SKEW = 16;

  /** Texts up to this long are all copied as the same few words, whatever their length. */
  private static final int SHORT = 32;

  final Column values;

  /** About the bytes that one of the values takes in a column. */
  final long width;

  private final int longest;
  private final @Nullable ShortTexts texts;

  /**
   * The values, if all are short.
   *
   * @param offsets as in a column, with an empty text for NULL before the others
   * @param padded the bytes, with room to read past their end
   */
  private record ShortTexts(Buffer offsets, Buffer padded) {}

  Dictionary(Column values, Arena state) {
    this.values = state.hold(values);
    boolean bytes = values.type().layout() == Type.Layout.BYTES;
    int most = 0;
    for (int i = 0; bytes && i < values.length(); i++) {
      most = Math.max(most, values.offset(i + 1) - values.offset(i));
    }
    this.longest = most;
    this.width =
        Math.max(values.bytes(0, values.length()) / Math.max(1, values.length()), most / SKEW);
    this.texts = bytes && most <= SHORT ? shortTexts(values, state) : null;
  }

  private static ShortTexts shortTexts(Column values, Arena state) {
    int size = values.offset(values.length());
    Buffer offsets = state.allocate((values.length() + 2L) * 4);
    Buffer padded = state.allocate((long) size + SHORT);
    offsets.setInt(0, values.offset(0));
    offsets.copy(4, values.values(), 0, offsets.size() - 4);
    padded.copy(0, values.data(), 0, size);
    return new ShortTexts(offsets, padded);
  }

  /** The values at the first {@code count} indexes, which are in range or, if it is said so, -1. */
  Column gather(int[] indexes, int count, boolean hasNulls, Arena arena) {
    if (texts == null) {
      return gather(values, indexes, count, hasNulls, arena);
    }
    Buffer from = texts.offsets();
    Buffer padded = texts.padded();
    Buffer offsets = arena.allocate((count + 1L) * 4);
    Buffer data = arena.allocate((long) count * longest + SHORT);
    int size = 0;
    offsets.setInt(0, 0);
    for (int i = 0; i < count; i++) {
      long ends = from.getWord(indexes[i] * 4L + 4);
      int start = (int) ends;
      data.setWord(size, padded.getWord(start));
      if (longest > 8) {
        data.setWord(size + 8L, padded.getWord(start + 8L));
      }
      if (longest > 16) {
        data.setWord(size + 16L, padded.getWord(start + 16L));
        data.setWord(size + 24L, padded.getWord(start + 24L));
      }
      size += (int) (ends >>> Integer.SIZE) - start;
      offsets.setInt(i + 1, size);
    }
    Buffer validity = hasNulls ? validity(indexes, count, arena) : null;
    return Column.bytes(values.type(), count, validity, offsets, data.slice(0, size))
        .withCodes(Codes.of(indexes, count, values.length(), arena));
  }

  /** As {@link Column#take}, but quicker for knowing whether any index is -1. */
  static Column gather(Column values, int[] indexes, int count, boolean hasNulls, Arena arena) {
    boolean isWords = values.type().layout() == Type.Layout.LONG || values.type().isFloat();
    if (!isWords || values.validity() != null || values.length() == 0) {
      return values.take(indexes, count, arena);
    }
    Buffer from = values.values();
    Buffer words = arena.allocate(count * 8L);
    for (int i = 0; i < count; i++) {
      words.setLong(i, from.getLong(indexes[i] & ~(indexes[i] >> 31)));
    }
    return Column.fixed(
        values.type(), count, hasNulls ? validity(indexes, count, arena) : null, words);
  }

  /** A bit for each index that is not -1; absent if that is all of them. */
  static @Nullable Buffer validity(int[] indexes, int count, Arena arena) {
    Buffer validity = arena.allocate(Buffer.words(count) * 8L);
    long any = 0;
    for (int first = 0; first < count; first += Long.SIZE) {
      long nulls = 0;
      for (int i = Math.min(count, first + Long.SIZE) - 1; i >= first; i--) {
        nulls = nulls << 1 | indexes[i] >>> 31;
      }
      validity.setLong(first / Long.SIZE, ~nulls);
      any |= nulls;
    }
    return any == 0 ? null : validity;
  }
}
