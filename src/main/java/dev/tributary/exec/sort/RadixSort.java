package dev.tributary.exec.sort;

import dev.tributary.batch.Arena;
import dev.tributary.batch.Buffer;
import dev.tributary.batch.Errand;
import dev.tributary.batch.Scope;
import java.util.function.IntUnaryOperator;
import java.util.stream.IntStream;

/**
 * A stable sort of signed words, each with a position, from the most significant digit. Every step
 * spreads only the range of words that it finds, so narrow and clustered keys take few passes.
 */
final class RadixSort {
  private static final int INSERTION_ROWS = 32;
  private static final int MAX_DIGIT_BITS = 11;

  /** About how many rows another worker takes at a time. */
  private static final int SHARE_ROWS = 1 << 16;

  private final Scope scope;
  private final Buffer words;
  private final Buffer positions;
  private final Buffer spareWords;
  private final Buffer sparePositions;
  private final int wanted;

  /** Only the first {@code wanted} places, and the words that tie with them, end up in order. */
  RadixSort(Buffer words, Buffer positions, int wanted, Arena arena) {
    this(
        arena.scope(),
        words,
        positions,
        arena.allocate(words.size()),
        arena.allocate(words.size() / 2),
        wanted);
  }

  private RadixSort(
      Scope scope,
      Buffer words,
      Buffer positions,
      Buffer spareWords,
      Buffer sparePositions,
      int wanted) {
    this.scope = scope;
    this.words = words;
    this.positions = positions;
    this.spareWords = spareWords;
    this.sparePositions = sparePositions;
    this.wanted = wanted;
  }

  /** A sort for a part of a range, which may run beside those for its other parts. */
  RadixSort part(int offset, int length) {
    return new RadixSort(
        scope,
        words,
        positions,
        spareWords.slice(offset * 8L, length * 8L),
        sparePositions.slice(offset * 4L, length * 4L),
        wanted);
  }

  /**
   * Where a range is cut for the workers, from its start to its end.
   *
   * @param nextCut the first place, from the given one on, at which it may be cut
   */
  int[] cuts(int from, int to, IntUnaryOperator nextCut) {
    IntStream.Builder cuts = IntStream.builder();
    for (int cut = from;
        cut < to;
        cut = to - cut < 2 * SHARE_ROWS ? to : nextCut.applyAsInt(cut + SHARE_ROWS)) {
      cuts.add(cut);
    }
    return cuts.add(to).build().toArray();
  }

  /** Whether a range is worth sharing with other workers. */
  boolean shares(int from, int to) {
    return Math.min(to, wanted) - from >= 2 * SHARE_ROWS && scope.parallelism() > 1;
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
    if (shift == 0) {
      return;
    }
    if (!shares(from, to)) {
      sortDigits(ends, 0, from, to);
      return;
    }
    int[] cuts = cuts(from, to, place -> ends[digitAt(ends, place - 1)]);
    Errand.forEach(
        cuts.length - 1,
        scope,
        i ->
            part(cuts[i] - from, cuts[i + 1] - cuts[i])
                .sortDigits(ends, digitAt(ends, cuts[i]), cuts[i], cuts[i + 1]));
  }

  private void sortDigits(int[] ends, int firstDigit, int from, int to) {
    for (int digit = firstDigit, start = from;
        start < Math.min(to, wanted);
        start = ends[digit++]) {
      if (ends[digit] - start > 1) {
        sort(start, ends[digit]);
      }
    }
  }

  private static int digitAt(int[] ends, int place) {
    int digit = 0;
    while (ends[digit] <= place) {
      digit++;
    }
    return digit;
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
