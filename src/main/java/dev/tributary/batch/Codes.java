package dev.tributary.batch;

import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * A hint that a column repeats few values: rows with the same code have the same value, so work on
 * one of them serves all. Rows with different codes may be equal too. Any operator may ignore or
 * drop it.
 *
 * @param numbers an int for each row, below {@code limit}. Only a NULL has 0.
 */
public record Codes(Buffer numbers, int limit) {
  /** With fewer rows for each code, working on every row costs about the same. */
  private static final int MIN_ROWS_PER_CODE = 4;

  /** For rows taken from so many values, where -1 gave NULL; absent if they repeat too little. */
  public static @Nullable Codes of(int[] places, int count, int values, Arena arena) {
    if (!pays(values, count)) {
      return null;
    }
    Buffer numbers = arena.allocate(count * 4L);
    for (int i = 0; i < count; i++) {
      numbers.setInt(i, places[i] + 1);
    }
    return new Codes(numbers, values + 1);
  }

  private static boolean pays(int values, int rows) {
    return values < rows / MIN_ROWS_PER_CODE;
  }

  /** Whether working by code saves time on so many rows. */
  public boolean paysFor(int rows) {
    return pays(limit - 1, rows);
  }

  public int get(int row) {
    return numbers.getInt(row);
  }

  @Nullable Codes take(int[] rows, int count, Arena arena) {
    if (!paysFor(count)) {
      return null;
    }
    Buffer taken = arena.allocate(count * 4L);
    for (int i = 0; i < count; i++) {
      taken.setInt(i, get(Math.max(rows[i], 0)) & ~(rows[i] >> 31));
    }
    return new Codes(taken, limit);
  }

  /** The first of some rows to have each code, in their order. */
  public int[] firstRows(int[] rows, int count, boolean mayBeNull) {
    boolean[] seen = new boolean[limit];
    int[] firsts = new int[mayBeNull ? limit : limit - 1];
    int found = 0;
    for (int i = 0; i < count && found < firsts.length; i++) {
      int code = get(rows[i]);
      if (!seen[code]) {
        seen[code] = true;
        firsts[found++] = rows[i];
      }
    }
    return Arrays.copyOf(firsts, found);
  }

  /** For each of so many rows, the result of that one of the {@link #firstRows} with its code. */
  public int[] spread(int[] firsts, int[] results, int rows) {
    int[] byCode = new int[limit];
    for (int i = 0; i < firsts.length; i++) {
      byCode[get(firsts[i])] = results[i];
    }
    int[] spread = new int[rows];
    for (int row = 0; row < rows; row++) {
      spread[row] = byCode[get(row)];
    }
    return spread;
  }
}
