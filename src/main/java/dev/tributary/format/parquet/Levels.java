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
 */
record Levels(int[] rows, byte[] definitions, byte @Nullable [] repetitions, int count) {

  static Levels of(int[] rows) {
    return new Levels(rows, new byte[rows.length], null, rows.length);
  }

  /** Steps into an optional column. */
  Levels present(Column column) {
    int[] kept = rows;
    if (column.validity() != null || column.type().kind() == Type.Kind.NULL) {
      kept = new int[count];
      boolean typed = column.type().kind() != Type.Kind.NULL;
      for (int i = 0; i < count; i++) {
        kept[i] = typed && rows[i] >= 0 && !column.isNull(rows[i]) ? rows[i] : -1;
      }
    }
    byte[] deeper = new byte[count];
    for (int i = 0; i < count; i++) {
      deeper[i] = (byte) (definitions[i] + 1 + (kept[i] >> 31));
    }
    return new Levels(kept, deeper, repetitions, count);
  }

  /** Steps into the elements of a list, which is the {@code depth}th from the top. */
  Levels elements(Column list, int depth) {
    int total = 0;
    for (int i = 0; i < count; i++) {
      total += rows[i] < 0 ? 1 : Math.max(1, list.offset(rows[i] + 1) - list.offset(rows[i]));
    }
    int[] elements = new int[total];
    byte[] defined = new byte[total];
    byte[] repeated = new byte[total];
    Arrays.fill(repeated, (byte) depth);
    for (int i = 0, at = 0; i < count; i++) {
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
    return new Levels(elements, defined, repeated, total);
  }
}
