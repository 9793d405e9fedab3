package dev.tributary.batch.hash;

import dev.tributary.batch.Arena;
import dev.tributary.batch.Buffer;
import dev.tributary.batch.Positions;

/** Numbers pairs of ids from 0, in the order in which they first come. */
final class PairTable {
  /** Words of more bits are unlikely to fill a direct table, and are not worth renaming again. */
  private static final int MAX_DENSE_BITS = 26;

  private final WordTable words;

  /** A pair's word has its second id in so many low bits. Fewer keep the words close together. */
  private int bits;

  PairTable(Arena arena) {
    words = new WordTable(arena);
  }

  int size() {
    return words.size();
  }

  /** Each pair's id, as {@link WordTable#id} gives it. No pair with a -1 is ever found. */
  int[] ids(int[] firsts, int[] seconds, boolean insert, Arena scratch) {
    if (insert) {
      makeRoom(firsts, seconds);
    }
    Buffer sought = words(firsts, seconds, scratch);
    int[] ids = words.findAll(sought, firsts.length, insert);
    if (insert) {
      for (int row : Positions.negative(ids)) {
        ids[row] = words.id(sought.getLong(row), true);
      }
    }
    return ids;
  }

  private void makeRoom(int[] firsts, int[] seconds) {
    int before = bits;
    int needed = bitsOf(seconds);
    if (needed > before) {
      int wider = bitsOf(firsts) + needed > MAX_DENSE_BITS ? Integer.SIZE : needed;
      words.rename(word -> (word >>> before << wider) | (word & ((1L << before) - 1)));
      bits = wider;
    }
  }

  private static int bitsOf(int[] ids) {
    int all = 0;
    for (int id : ids) {
      all |= id;
    }
    return Integer.SIZE - Integer.numberOfLeadingZeros(all);
  }

  /** The word is negative, as no stored one is, if an id is -1 or the second does not fit. */
  private Buffer words(int[] firsts, int[] seconds, Arena scratch) {
    Buffer sought = scratch.allocate(firsts.length * 8L);
    long greatest = (1L << bits) - 1;
    for (int i = 0; i < firsts.length; i++) {
      sought.setLong(i, (long) firsts[i] << bits | seconds[i] | (greatest - seconds[i]) >> 63);
    }
    return sought;
  }
}
