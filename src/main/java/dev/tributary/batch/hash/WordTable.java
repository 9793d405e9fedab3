package dev.tributary.batch.hash;

import dev.tributary.batch.Arena;
import dev.tributary.batch.Buffer;
import dev.tributary.batch.Errand;
import dev.tributary.batch.QueryException;
import dev.tributary.batch.QueryException.Code;
import dev.tributary.batch.Scope;
import java.util.function.LongUnaryOperator;

/**
 * Numbers 64-bit words from 0, in the order in which they first come.
 *
 * <p>While the words lie close together the table is <em>direct</em>: an array of ids, indexed by
 * the word. Otherwise it is hashed, with linear probing. Both take the same memory, so a stray word
 * never makes the table grow. Either holds an id plus one, and 0 where there is none.
 */
final class WordTable {
  /** A hashed slot holds a word, then its id. */
  private static final int SLOT = 16;

  private static final int DIRECT_SLOT = 4;
  private static final long INITIAL_BYTES = 64 * SLOT;

  /** A table that fits the cache is kept sparse, since a collision costs it more than a load. */
  private static final long SPARSE_BYTES = 1 << 18;

  private static final int MAX_SIZE = 1 << 29;
  private static final long GOLDEN = 0x9E3779B97F4A7C15L;

  /** In a table of this size, a lookup mostly waits for memory. */
  private static final long UNCACHED_BYTES = 1 << 22;

  /** The slots of so many rows stay in the cache between their prefetch and their use. */
  static final int BLOCK = 512;

  /** For fewer rows, waking another worker costs about what it saves. */
  private static final int MIN_SHARED_ROWS = 2048;

  /** Gives the ids of a range of rows, and changes no table. */
  interface Lookup {
    int[] ids(int from, int to);
  }

  private Arena current;
  private Arena spare;
  private Buffer slots;
  private long mask;
  private int shift;
  private int room;
  private int size;
  private long least = Long.MAX_VALUE;
  private long greatest = Long.MIN_VALUE;

  /** A direct table covers so many words from {@link #base} on. It is 0 in a hashed one. */
  private long span;

  private long base;

  /** The part of a direct table that holds ids. It is empty in a hashed one. */
  private int firstUsed;

  private int endUsed;

  /** Keeps the compiler from dropping the loads of {@link #prefetch}. */
  @SuppressWarnings("UnusedVariable")
  private long prefetched;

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

  /** The id of each word, or -1. {@code alone} is as for {@link #share}. */
  int[] findAll(Buffer words, int count, boolean alone) {
    return share(count, alone, (from, to) -> find(words, from, to));
  }

  /**
   * Looks up so many rows. A table that is being filled has one worker {@code alone}, so if it is
   * too large for the cache, others are asked to take parts of the rows.
   */
  int[] share(int count, boolean alone, Lookup lookup) {
    Scope scope = current.scope();
    int parts = Math.min(scope.parallelism(), count / MIN_SHARED_ROWS);
    long bytesInUse = span > 0 ? ((long) endUsed - firstUsed) * DIRECT_SLOT : slots.size();
    if (!alone || parts < 2 || bytesInUse < UNCACHED_BYTES) {
      return lookup.ids(0, count);
    }
    int[] ids = new int[count];
    Errand.forEach(
        parts,
        scope,
        part -> {
          int from = (int) ((long) count * part / parts);
          int to = (int) ((long) count * (part + 1) / parts);
          System.arraycopy(lookup.ids(from, to), 0, ids, from, to - from);
        });
    return ids;
  }

  /** The ids of some of the words. */
  int[] find(Buffer words, int from, int to) {
    int[] ids = new int[to - from];
    if (span > 0) {
      findDirect(words, from, ids);
      return ids;
    }
    for (int first = 0; first < ids.length; first += BLOCK) {
      int end = Math.min(ids.length, first + BLOCK);
      if (slots.size() >= UNCACHED_BYTES) {
        prefetch(words, from + first, from + end);
      }
      findHashed(words, from, ids, first, end);
    }
    return ids;
  }

  private void findDirect(Buffer words, int from, int[] ids) {
    for (int i = 0; i < ids.length; i++) {
      long index = words.getLong(from + i) - base;
      // All ones inside the span. A word outside it reads the first slot, and ignores it.
      long inside = (~index & (index - span)) >> 63;
      ids[i] = (slots.getInt((int) (index & inside)) & (int) inside) - 1;
    }
  }

  private void findHashed(Buffer words, int from, int[] ids, int first, int end) {
    for (int i = first; i < end; i++) {
      ids[i] = probe(words.getLong(from + i));
    }
  }

  /** Loads the words' first slots in a loop that does nothing else, so that the misses overlap. */
  private void prefetch(Buffer words, int from, int to) {
    long[] homes = new long[to - from];
    for (int i = 0; i < homes.length; i++) {
      homes[i] = home(words.getLong(from + i));
    }
    long sum = 0;
    for (long at : homes) {
      sum += slots.getWord(at);
    }
    prefetched = sum;
  }

  /** The word's id. A new word gets the next id if {@code insert} is set, and otherwise -1. */
  int id(long word, boolean insert) {
    int id = span == 0 ? probe(word) : covers(word) ? slots.getInt((int) (word - base)) - 1 : -1;
    return id < 0 && insert ? add(word) : id;
  }

  private int probe(long word) {
    for (long at = home(word); ; at = (at + SLOT) & mask) {
      int id = (int) slots.getWord(at + 8) - 1;
      if (id < 0 || slots.getWord(at) == word) {
        return id;
      }
    }
  }

  /** Gives each id another word, by a function that keeps the words' order. */
  void rename(LongUnaryOperator renaming) {
    if (least <= greatest) {
      least = renaming.applyAsLong(least);
      greatest = renaming.applyAsLong(greatest);
      rebuild(slots.size(), true, renaming);
    }
  }

  private int add(long word) {
    least = Math.min(least, word);
    greatest = Math.max(greatest, word);
    if (++size >= room) {
      if (size >= MAX_SIZE) {
        throw new QueryException(
            Code.OUT_OF_MEMORY, "A step of the query has more than 500 million distinct keys");
      }
      rebuild(slots.size() * 2, true, LongUnaryOperator.identity());
    } else if (span > 0 && !covers(word)) {
      // It stays hashed until it grows, so that no order of words rebuilds it again and again.
      rebuild(slots.size(), false, LongUnaryOperator.identity());
    }
    put(word, size);
    return size - 1;
  }

  private boolean covers(long word) {
    return Long.compareUnsigned(word - base, span) < 0;
  }

  /** The hash's top bits pick the slot, so growing reads and writes both tables in order. */
  private long home(long word) {
    long hash = word * GOLDEN;
    return (((hash ^ (hash >>> 32)) * GOLDEN) >>> shift) * SLOT;
  }

  private void put(long word, int stored) {
    if (span > 0) {
      int index = (int) (word - base);
      slots.setInt(index, stored);
      firstUsed = Math.min(firstUsed, index);
      endUsed = Math.max(endUsed, index + 1);
      return;
    }
    long at = home(word);
    while (slots.getWord(at + 8) != 0) {
      at = (at + SLOT) & mask;
    }
    slots.setWord(at, word);
    slots.setWord(at + 8, stored);
  }

  private void rebuild(long bytes, boolean mayBeDirect, LongUnaryOperator renaming) {
    Buffer old = slots;
    long oldBase = base;
    boolean wasHashed = span == 0;
    int from = firstUsed;
    int to = endUsed;
    firstUsed = Integer.MAX_VALUE;
    endUsed = 0;
    Arena owner = current;
    current = spare;
    spare = owner;
    slots = allocate(bytes);
    long fitting = Math.min(bytes / DIRECT_SLOT, Integer.MAX_VALUE);
    span = mayBeDirect && Long.compareUnsigned(greatest - least, fitting) < 0 ? fitting : 0;
    base = least - (span - 1 - (greatest - least)) / 2;
    for (int i = from; i < to; i++) {
      if (old.getInt(i) != 0) {
        put(renaming.applyAsLong(oldBase + i), old.getInt(i));
      }
    }
    for (long at = 0; wasHashed && at < old.size(); at += SLOT) {
      if (old.getWord(at + 8) != 0) {
        put(renaming.applyAsLong(old.getWord(at)), (int) old.getWord(at + 8));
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
