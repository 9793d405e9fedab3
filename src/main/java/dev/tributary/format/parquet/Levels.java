package dev.tributary.format.parquet;

import dev.tributary.batch.Column;
import dev.tributary.batch.Type;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * The entries that some rows have at one depth of the schema.
 *
 * @param rows each entry's row in the column of this depth, or -1 if it ended further up
 * @param definitions how many of the optional and repeated steps so far each entry has
 * @param repetitions at which list each entry goes on, where 0 starts a row; absent outside lists
 * @param isDense whether every entry is known to have a row, and so the same definition level
 */
@SuppressWarnings("ArrayRecordComponent") // Never compared.
record Levels(int[] rows, byte[] definitions, byte @Nullable [] repetitions, boolean isDense) {

  /** There must be a row. */
  static Levels of(int[] rows) {
    return new Levels(rows, new byte[rows.length], null, true);
  }

  int count() {
    return rows.length;
  }

  /** Steps into an optional column. */
  Levels present(Column column) {
    boolean typed = column.type().kind() != Type.Kind.NULL;
    byte[] deeper = new byte[rows.length];
    if (isDense && typed && column.validity() == null) {
      Arrays.fill(deeper, (byte) (definitions[0] + 1));
      return new Levels(rows, deeper, repetitions, true);
    }
    int[] kept = new int[rows.length];
    for (int i = 0; i < rows.length; i++) {
      kept[i] = typed && rows[i] >= 0 && !column.isNull(rows[i]) ? rows[i] : -1;
      deeper[i] = (byte) (definitions[i] + 1 + (kept[i] >> 31));
    }
    return new Levels(kept, deeper, repetitions, false);
  }

  /** Steps into the elements of a list, which is the {@code depth}th from the top. */
  Levels elements(Column list, int depth) {
    int total = 0;
    for (int i = 0; i < rows.length; i++) {
      total += rows[i] < 0 ? 1 : Math.max(1, list.offset(rows[i] + 1) - list.offset(rows[i]));
    }
    int[] elements = new int[total];
    byte[] defined = new byte[total];
    byte[] repeated = new byte[total];
    Arrays.fill(repeated, (byte) depth);
    for (int i = 0, at = 0; i < rows.length; i++) {
      repeated[at] = repetitions == null ? 0 : repetitions[i];
      int from = rows[i] < 0 ? 0 : list.offset(rows[i]);
      int to = rows[i] < 0 ? 0 : list.offset(rows[i] + 1);
      if (from == to) {
        elements[at] = -1;
        defined[at++] = definitions[i];
      }
      for (int element = from; element < to; element++) {
        elements[at] = element;
        defined[at++] = (byte) (definitions[i] + 1);
      }
    }
    return new Levels(elements, defined, repeated, false);
  }
}
