package dev.tributary.format.parquet;

import java.util.Arrays;

/** The distinct values of a column chunk, numbered in the order of their arrival. */
final class Dictionary {
  private static final int MAX_ENTRIES = 1 << 15;
  private static final long GOLDEN = 0x9E3779B97F4A7C15L;

  /** The entries in the PLAIN encoding, which is the dictionary's page. */
  final Bytes page = new Bytes();

  private final Stored stored;
  private final int maxBytes;

  /** Whether a value fits a word, and so is its own key. */
  private final boolean narrow;

  /** Open-addressed, and holds an entry's number plus one. */
  private int[] slots = new int[32];

  private long[] keys = new long[8];
  private int[] starts = new int[9];
  private int entries;

  Dictionary(Stored stored, int maxBytes) {
    this.stored = stored;
    this.maxBytes = maxBytes;
    this.narrow = stored.width > 0 && stored.width <= Long.BYTES;
  }

  int entries() {
    return entries;
  }

  long heapBytes() {
    return page.array.length + 28L * keys.length;
  }

  /**
   * Numbers the values of a page. If that would not pay, it says false and forgets the page's new
   * values; from then on only its own page may be read.
   */
  boolean encode(Bytes plain, int count, long[] numbers) {
    int before = entries;
    // In a long page of mostly new values, the dictionary is only a second copy.
    int most = Math.min(MAX_ENTRIES, before + Math.max(256, count / 2));
    for (int i = 0, at = 0; i < count; i++) {
      if (stored.width == Long.BYTES) {
        i = numberKnownWords(plain, i, count, numbers);
        at = i * Long.BYTES;
        if (i == count) {
          break;
        }
      }
      int size = stored.size(plain, at);
      numbers[i] = number(plain, at, size);
      at += size;
      if (entries > most || page.length > maxBytes) {
        entries = before;
        page.length = starts[before];
        return false;
      }
    }
    return true;
  }

  /**
   * Stops at the first value that is new. A loop that adds nothing keeps its table in registers.
   */
  private int numberKnownWords(Bytes plain, int from, int count, long[] numbers) {
    for (int i = from; i < count; i++) {
      long key = plain.word(i * Long.BYTES);
      int slot = slot(key);
      int entry;
      while ((entry = slots[slot] - 1) >= 0 && keys[entry] != key) {
        slot = (slot + 1) & (slots.length - 1);
      }
      if (entry < 0) {
        return i;
      }
      numbers[i] = entry;
    }
    return count;
  }

  private int number(Bytes plain, int at, int size) {
    long key = 0;
    int done = 0;
    for (; size - done > Long.BYTES; done += Long.BYTES) {
      key = Long.rotateLeft((key ^ plain.word(at + done)) * GOLDEN, 29);
    }
    key ^= plain.word(at + done) & -1L >>> (Long.SIZE - 8 * (size - done));
    for (int slot = slot(key); ; slot = (slot + 1) & (slots.length - 1)) {
      int entry = slots[slot] - 1;
      if (entry < 0) {
        return add(slot, key, plain, at, size);
      }
      if (keys[entry] == key && (narrow || startsAlike(plain, at, starts[entry], done))) {
        return entry;
      }
    }
  }

  /** Two values with the same key, and the same words before their last, are equal. */
  private boolean startsAlike(Bytes plain, int at, int start, int bytes) {
    if (bytes == 0) {
      return stored.size(page, start) == stored.size(plain, at);
    }
    for (int done = 0; done < bytes; done += Long.BYTES) {
      if (plain.word(at + done) != page.word(start + done)) {
        return false;
      }
    }
    return true;
  }

  private int slot(long key) {
    return (int) (((key ^ (key >>> 32)) * GOLDEN) >>> 40) & (slots.length - 1);
  }

  private int add(int slot, long key, Bytes plain, int at, int size) {
    page.write(plain.array, at, size);
    keys[entries++] = key;
    starts[entries] = page.length;
    slots[slot] = entries;
    if (entries == keys.length) {
      grow();
    }
    return entries - 1;
  }

  private void grow() {
    keys = Arrays.copyOf(keys, 2 * entries);
    starts = Arrays.copyOf(starts, 2 * entries + 1);
    slots = new int[2 * slots.length];
    for (int entry = 0; entry < entries; entry++) {
      int slot = slot(keys[entry]);
      while (slots[slot] != 0) {
        slot = (slot + 1) & (slots.length - 1);
      }
      slots[slot] = entry + 1;
    }
  }
}
