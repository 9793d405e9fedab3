package dev.tributary.exec.hash;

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

  BytesTable(WordTable words, Arena arena) {
    this.words = words;
    this.places = arena.allocate(0);
    this.copies = arena.allocate(0);
  }

  /** The word under which a string is sought first. */
  static long word(Buffer data, long start, int length) {
    if (length < 8) {
      return (data.getWord(start) & ((1L << (8 * length)) - 1)) | (long) length << 56;
    }
    int last = length - 8;
    long hash = length * MULTIPLIER;
    for (int i = 0; i < last; i += 8) {
      hash = mix(hash ^ data.getWord(start + i));
    }
    return mix(hash ^ data.getWord(start + last)) | HASHED;
  }

  /**
   * Loads what looking up some words will read. A lookup is three dependent cache misses; taken one
   * level at a time for the whole batch, they overlap.
   */
  void prefetch(Buffer sought, int count) {
    if (used < CACHED_BYTES) {
      return;
    }
    int[] ids = new int[count];
    int found = 0;
    for (int i = 0; i < count; i++) {
      ids[found] = sought.getLong(i) < 0 ? words.id(sought.getLong(i), false) : -1;
      found += ids[found] < 0 ? 0 : 1;
    }
    long[] starts = new long[found];
    for (int i = 0; i < found; i++) {
      starts[i] = places.getLong(ids[i]);
    }
    long sum = 0;
    for (long start : starts) {
      sum += copies.getWord(start) + copies.getWord(Math.min(start + 24, used));
    }
    prefetched = sum;
  }

  /** As {@link WordTable#id}, for a string and its {@link #word}. */
  int id(long word, Buffer data, long start, int length, boolean insert) {
    return length < 8 ? words.id(word, insert) : longId(word, data, start, length, insert);
  }

  private int longId(long word, Buffer data, long start, int length, boolean insert) {
    int known = words.size();
    // A string whose hash belongs to another one tries the next hash.
    for (long hash = word; ; hash++) {
      int id = words.id(hash | HASHED, insert);
      if (id == known) {
        copy(id, data, start, length);
        return id;
      }
      if (id < 0 || matches(places.getLong(id), data, start, length)) {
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

  private boolean matches(long place, Buffer data, long start, int length) {
    if ((int) copies.getWord(place) != length) {
      return false;
    }
    int last = length - 8;
    long difference = copies.getWord(place + 4 + last) ^ data.getWord(start + last);
    for (int i = 0; i < last; i += 8) {
      difference |= copies.getWord(place + 4 + i) ^ data.getWord(start + i);
    }
    return difference == 0;
  }

  private static long mix(long word) {
    return (word * MULTIPLIER) ^ Math.multiplyHigh(word, MULTIPLIER);
  }
}
