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

  /** Texts up to this long are copied as two words each, whatever their length. */
  private static final int SHORT = 16;

  final Column values;

  /** About the bytes that one of the values takes in a column. */
  final long width;

  /** The bytes with room to read past their end, if all the values are short. */
  private final @Nullable Buffer padded;

  private final int longest;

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
    if (bytes && most <= SHORT) {
      int size = values.offset(values.length());
      padded = state.allocate((long) size + SHORT);
      padded.copy(0, values.data(), 0, size);
    } else {
      padded = null;
    }
  }

  /** The values at the first {@code count} indexes, all of which are in range. */
  Column gather(int[] indexes, int count, Arena arena) {
    if (padded != null) {
      Buffer from = values.values();
      Buffer offsets = arena.allocate((count + 1L) * 4);
      Buffer data = arena.allocate((long) count * longest + SHORT);
      int size = 0;
      offsets.setInt(0, 0);
      for (int i = 0; i < count; i++) {
        long ends = from.getWord(indexes[i] * 4L);
        int start = (int) ends;
        data.setWord(size, padded.getWord(start));
        if (longest > Long.BYTES) {
          data.setWord(size + 8L, padded.getWord(start + 8L));
        }
        size += (int) (ends >>> Integer.SIZE) - start;
        offsets.setInt(i + 1, size);
      }
      return Column.bytes(values.type(), count, null, offsets, data.slice(0, size))
          .withCodes(Codes.of(indexes, count, values.length(), arena));
    }
    return gather(values, indexes, count, arena);
  }

  /** As {@link Column#take}, but quicker for knowing that no index is -1. */
  static Column gather(Column values, int[] indexes, int count, Arena arena) {
    boolean isWords = values.type().layout() == Type.Layout.LONG || values.type().isFloat();
    if (!isWords || values.validity() != null) {
      return values.take(indexes, count, arena);
    }
    Buffer from = values.values();
    Buffer words = arena.allocate(count * 8L);
    for (int i = 0; i < count; i++) {
      words.setLong(i, from.getLong(indexes[i]));
    }
    return Column.fixed(values.type(), count, null, words);
  }
}
