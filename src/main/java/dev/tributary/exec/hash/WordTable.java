package dev.tributary.exec.hash;

import dev.tributary.batch.Arena;
import dev.tributary.batch.Buffer;
import dev.tributary.batch.QueryException;
import dev.tributary.batch.QueryException.Code;

/** Numbers 64-bit words from 0, in the order in which they first come, by linear probing. */
final class WordTable {
  /** A slot holds a word, then its id plus one; 0 there marks it as free. */
  private static final int SLOT = 16;

  private static final long INITIAL_BYTES = 64 * SLOT;

  /** A table that fits the cache is kept sparse, since a collision costs it more than a load. */
  private static final long SPARSE_BYTES = 1 << 18;

  private static final int MAX_SIZE = 1 << 29;
  private static final long GOLDEN = 0x9E3779B97F4A7C15L;

  private Arena current;
  private Arena spare;
  private Buffer slots;
  private long mask;
  private int shift;
  private int room;
  private int size;

  WordTable(Arena arena) {
    current = arena.child();
    spare = arena.child();
    slots = allocate(INITIAL_BYTES);
  }

  int size() {
    return size;
  }

  /** The next id, for a key that has no word. */
  int reserve() {
    return size++;
  }

  /** The word's id. A new word gets the next id if {@code insert} is set, and otherwise -1. */
  int id(long word, boolean insert) {
    for (long at = home(word); ; at = (at + SLOT) & mask) {
      int id = (int) slots.getWord(at + 8) - 1;
      if (id < 0) {
        return insert ? occupy(at, word) : -1;
      }
      if (slots.getWord(at) == word) {
        return id;
      }
    }
  }

  private int occupy(long at, long word) {
    slots.setWord(at, word);
    slots.setWord(at + 8, ++size);
    if (size >= room) {
      grow();
    }
    return size - 1;
  }

  /** The hash's top bits pick the slot, so growing reads and writes both tables in order. */
  private long home(long word) {
    long hash = word * GOLDEN;
    return (((hash ^ (hash >>> 32)) * GOLDEN) >>> shift) * SLOT;
  }

  private void grow() {
    if (size >= MAX_SIZE) {
      throw new QueryException(
          Code.OUT_OF_MEMORY, "A step of the query has more than 500 million distinct keys");
    }
    Buffer old = slots;
    Arena owner = current;
    current = spare;
    spare = owner;
    slots = allocate(old.size() * 2);
    for (long from = 0; from < old.size(); from += SLOT) {
      if (old.getWord(from + 8) != 0) {
        long at = home(old.getWord(from));
        while (slots.getWord(at + 8) != 0) {
          at = (at + SLOT) & mask;
        }
        slots.setWord(at, old.getWord(from));
        slots.setWord(at + 8, old.getWord(from + 8));
      }
    }
    owner.close();
  }

  private Buffer allocate(long bytes) {
    long count = bytes / SLOT;
    mask = bytes - 1;
    shift = Long.numberOfLeadingZeros(count) + 1;
    room = (int) (count / (bytes <= SPARSE_BYTES ? 8 : 2));
    return current.allocateZeroed(bytes);
  }
}
