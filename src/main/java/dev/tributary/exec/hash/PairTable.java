package dev.tributary.exec.hash;

import dev.tributary.batch.Arena;

/** Numbers pairs of ids from 0, in the order in which they first come. */
public final class PairTable {
  private final WordTable words;

  public PairTable(Arena arena) {
    words = new WordTable(arena);
  }

  public int size() {
    return words.size();
  }

  /** Adds a pair, and says whether it is new. */
  public boolean add(int first, int second) {
    int known = words.size();
    return words.id(word(first, second), true) == known;
  }

  /** Replaces each of {@code firsts} by its pair's id. No pair with a -1 is ever found. */
  void combine(int[] firsts, int[] seconds, boolean insert) {
    for (int i = 0; i < firsts.length; i++) {
      firsts[i] = words.id(word(firsts[i], seconds[i]), insert);
    }
  }

  private static long word(int first, int second) {
    return (long) first << 32 | Integer.toUnsignedLong(second);
  }
}
