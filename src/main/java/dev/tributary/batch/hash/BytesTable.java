package dev.tributary.batch.hash;

import dev.tributary.batch.Arena;
import dev.tributary.batch.Buffer;

/**
 * Numbers byte strings through a {@link WordTable}. Up to seven bytes and their length are the word
 * itself. A longer string's word is a hash, and a copy of the string confirms the match.
 */
final class BytesTable {
  /** Set in hashes, and never in a short string's word. */
  private static final long HASHED = Long.MIN_VALUE;

  private static final long MULTIPLIER = 0xD6E8FEB86659FD93L;

  /** Copies of fewer bytes than this are likely to be in the cache. */
  private static final long CACHED_BYTES = 1 << 21;

  private final WordTable words;

  /** For each long string's id, where its length and bytes lie in {@link #copies}. */
  private final Buffer places;

  private final Buffer copies;
  private long used;

  /** Keeps the compiler from dropping the loads of {@link #prefetch}. */
  @SuppressWarnings("UnusedVariable")
  private long prefetched;

  /** A row's string is the part of the data between its offsets, in units of so many bytes. */
  record Spans(Buffer offsets, Buffer data, int width) {
    long start(int row) {
      return (long) offsets.getInt(row) * width;
    }

    int length(int row) {
      return (offsets.getInt(row + 1) - offsets.getInt(row)) * width;
    }
  }

  BytesTable(WordTable words, Arena arena) {
    this.words = words;
    this.places = arena.allocate(0);
    this.copies = arena.allocate(0);
  }

  /**
   * The word under which a string is sought first. Both kinds are computed, since a column of short
   * and long strings would mispredict a branch between them.
   */
  static long word(Buffer data, long start, int length) {
    long first = data.getWord(start);
    int last = Math.max(length - 8, 0);
    long hash = mix(length * MULTIPLIER ^ first);
    for (int i = 8; i < last; i += 8) {
      hash = mix(hash ^ data.getWord(start + i));
    }
    hash = mix(hash ^ data.getWord(start + last)) | HASHED;
    long isShort = (length - 8L) >> 63;
    return (((first & Buffer.lowBytes(length)) | (long) length << 56) & isShort)
        | (hash & ~isShort);
  }

  /** The id of each string in a range of rows, or -1. Their words are left in {@code sought}. */
  int[] find(Spans spans, int from, int to, Buffer sought) {
    writeWords(spans, from, to, sought);
    int[] ids = words.find(sought, from, to);
    for (int first = 0; used > 0 && first < ids.length; first += WordTable.BLOCK) {
      int end = Math.min(ids.length, first + WordTable.BLOCK);
      if (used >= CACHED_BYTES) {
        prefetch(sought, from, ids, first, end);
      }
      confirm(spans, sought, from, ids, first, end);
    }
    return ids;
  }

  private static void writeWords(Spans spans, int from, int to, Buffer sought) {
    for (int row = from; row < to; row++) {
      sought.setLong(row, word(spans.data(), spans.start(row), spans.length(row)));
    }
  }

  private void confirm(Spans spans, Buffer sought, int from, int[] ids, int first, int end) {
    int[] hashed = new int[end - first];
    int count = 0;
    for (int i = first; i < end; i++) {
      hashed[count] = i;
      count += (int) ((sought.getLong(from + i) & ~(long) ids[i]) >>> 63);
    }
    for (int next = 0; next < count; next++) {
      int i = hashed[next];
      if (!matches(places.getLong(ids[i]), spans, from + i)) {
        ids[i] = id(sought.getLong(from + i), spans, from + i, false);
      }
    }
  }

  /**
   * Loads what confirming some ids will read. That is two dependent cache misses; taken one level
   * at a time for many rows, they overlap.
   */
  private void prefetch(Buffer sought, int from, int[] ids, int first, int end) {
    long[] starts = new long[end - first];
    for (int i = first; i < end; i++) {
      long hasCopy = (sought.getLong(from + i) & ~(long) ids[i]) >> 63;
      starts[i - first] = places.getLong(ids[i] & (int) hasCopy) & hasCopy;
    }
    long sum = 0;
    for (long start : starts) {
      sum += copies.getWord(start) + copies.getWord(Math.min(start + 24, used));
    }
    prefetched = sum;
  }

  /** As {@link WordTable#id}, for a row's string and its {@link #word}. */
  int id(long word, Spans spans, int row, boolean insert) {
    if (word >= 0) {
      return words.id(word, insert);
    }
    int known = words.size();
    // A string whose hash belongs to another one tries the next hash.
    for (long hash = word; ; hash++) {
      int id = words.id(hash | HASHED, insert);
      if (id == known) {
        copy(id, spans.data(), spans.start(row), spans.length(row));
        return id;
      }
      if (id < 0 || matches(places.getLong(id), spans, row)) {
        return id;
      }
    }
  }

  private void copy(int id, Buffer data, long start, int length) {
    places.ensure((id + 1L) * 8);
    places.setLong(id, used);
    copies.ensure(used + 4 + length);
    copies.setWord(used, length);
    copies.copy(used + 4, data, start, length);
    used += 4L + length;
  }

  private boolean matches(long place, Spans spans, int row) {
    Buffer data = spans.data();
    long start = spans.start(row);
    int length = spans.length(row);
    if ((int) copies.getWord(place) != length) {
      return false;
    }
    int last = length - 8;
    long difference = copies.getWord(place + 4 + last) ^ data.getWord(start + last);
    difference |= copies.getWord(place + 4) ^ data.getWord(start);
    for (int i = 8; i < last; i += 8) {
      difference |= copies.getWord(place + 4 + i) ^ data.getWord(start + i);
    }
    return difference == 0;
  }

  private static long mix(long word) {
    return (word * MULTIPLIER) ^ Math.multiplyHigh(word, MULTIPLIER);
  }
}
