package dev.tributary.exec.sort;

import dev.tributary.batch.Arena;
import dev.tributary.batch.Buffer;
import dev.tributary.batch.Scope;

/**
 * A stable sort of signed words, each with a position, from the most significant digit. Every step
 * spreads only the range of words that it finds, so narrow and clustered keys take few passes.
 */
final class RadixSort {
  private static final int INSERTION_ROWS = 32;
  private static final int MAX_DIGIT_BITS = 11;

  private final Scope scope;
  private final Buffer words;
  private final Buffer positions;
  private final Buffer spareWords;
  private final Buffer sparePositions;
  private final int wanted;

  /** Only the first {@code wanted} places, and the words that tie with them, end up in order. */
  RadixSort(Buffer words, Buffer positions, int wanted, Arena arena) {
    this.scope = arena.scope();
    this.words = words;
    this.positions = positions;
    this.spareWords = arena.allocate(words.size());
    this.sparePositions = arena.allocate(words.size() / 2);
    this.wanted = wanted;
  }

  void sort(int from, int to) {
    if (to - from <= INSERTION_ROWS) {
      insertionSort(from, to);
      return;
    }
    scope.check();
    long min = words.getLong(from);
    long max = min;
    int ascending = from + 1;
    while (ascending < to && words.getLong(ascending) >= max) {
      max = words.getLong(ascending++);
    }
    if (ascending == to) {
      return;
    }
    for (int i = ascending; i < to; i++) {
      min = Math.min(min, words.getLong(i));
      max = Math.max(max, words.getLong(i));
    }
    int digitBits = Math.min(MAX_DIGIT_BITS, 32 - Integer.numberOfLeadingZeros(to - from));
    int shift = Math.max(0, 64 - Long.numberOfLeadingZeros(max - min) - digitBits);
    int[] ends = spread(from, to, min, shift, (int) ((max - min) >>> shift) + 1);
    int start = from;
    for (int digit = 0; shift > 0 && digit < ends.length && start < wanted; digit++) {
      if (ends[digit] - start > 1) {
        sort(start, ends[digit]);
      }
      start = ends[digit];
    }
  }

  /** Orders a range by one digit, and gives the end of each digit's part. */
  private int[] spread(int from, int to, long min, int shift, int digits) {
    int[] next = new int[digits];
    for (int i = from; i < to; i++) {
      next[(int) ((words.getLong(i) - min) >>> shift)]++;
    }
    for (int digit = 0, start = 0; digit < digits; digit++) {
      int count = next[digit];
      next[digit] = from + start;
      start += count;
    }
    // Every range uses the start of the spare buffers, which so stays in the cache.
    for (int i = from; i < to; i++) {
      long word = words.getLong(i);
      int target = next[(int) ((word - min) >>> shift)]++ - from;
      spareWords.setLong(target, word);
      sparePositions.setInt(target, positions.getInt(i));
    }
    words.copy(from * 8L, spareWords, 0, (to - from) * 8L);
    positions.copy(from * 4L, sparePositions, 0, (to - from) * 4L);
    return next;
  }

  private void insertionSort(int from, int to) {
    for (int i = from + 1; i < to; i++) {
      long word = words.getLong(i);
      int position = positions.getInt(i);
      int at = i;
      for (; at > from && words.getLong(at - 1) > word; at--) {
        words.setLong(at, words.getLong(at - 1));
        positions.setInt(at, positions.getInt(at - 1));
      }
      words.setLong(at, word);
      positions.setInt(at, position);
    }
  }
}
