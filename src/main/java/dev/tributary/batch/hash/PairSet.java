package dev.tributary.batch.hash;

import dev.tributary.batch.Arena;
import dev.tributary.batch.Buffer;

/**
 * A set of pairs of ids, such as a group and a value. Ids are dense, so the pairs of 64
 * neighbouring second ids share one entry, with a bit each.
 */
public final class PairSet {
  private final PairTable blocks;
  private final Buffer bits;

  public PairSet(Arena arena) {
    blocks = new PairTable(arena);
    bits = arena.allocate(0);
  }

  /** Adds the pairs in their order, and gives a bitmap of those that were new. */
  public Buffer add(int[] firsts, int[] seconds, Arena scratch) {
    int[] ids = blocks.ids(firsts, blocksOf(seconds), true, scratch);
    bits.ensureZeroed(blocks.size() * 8L);
    Buffer added = scratch.allocate(Buffer.words(ids.length) * 8L);
    for (int first = 0; first < ids.length; first += 64) {
      long fresh = 0;
      for (int i = first; i < Math.min(ids.length, first + 64); i++) {
        long before = bits.getLong(ids[i]);
        bits.setLong(ids[i], before | 1L << seconds[i]);
        fresh |= (~before >>> seconds[i] & 1) << i;
      }
      added.setLong(first >>> 6, fresh);
    }
    return added;
  }

  /** For each pair 0 if the set has it, and otherwise -1. It has no pair with a -1. */
  public int[] find(int[] firsts, int[] seconds, Arena scratch) {
    int[] ids = blocks.ids(firsts, blocksOf(seconds), false, scratch);
    for (int i = 0; i < ids.length; i++) {
      ids[i] = ids[i] < 0 ? -1 : (int) (bits.getLong(ids[i]) >>> seconds[i] & 1) - 1;
    }
    return ids;
  }

  private static int[] blocksOf(int[] seconds) {
    int[] blocks = new int[seconds.length];
    for (int i = 0; i < blocks.length; i++) {
      blocks[i] = seconds[i] >> 6;
    }
    return blocks;
  }
}
