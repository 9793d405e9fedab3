package dev.tributary.source.parquet;

import dev.tributary.batch.Arena;
import dev.tributary.batch.Column;
import dev.tributary.batch.ColumnBuilder;
import dev.tributary.batch.QueryException;
import dev.tributary.batch.Type;
import dev.tributary.source.SourceQuery;
import org.jspecify.annotations.Nullable;

/**
 * Drops rows by the condition on one column. The engine tests what is left, so it may keep more.
 */
final class Sifter {
  private final SourceQuery.Selector selector;

  /** Whether testing values one by one saves reading other columns. */
  private boolean testsValues;

  /** For NULL and then each value of the dictionary, 1 if it passes. */
  private byte @Nullable [] passes;

  private boolean testsDictionary = true;

  Sifter(SourceQuery.Selector selector, boolean testsValues) {
    this.selector = selector;
    this.testsValues = testsValues;
  }

  /** Keeps those of the first {@code count} picks that may pass, and gives their count. */
  int sift(Lazy rows, int[] picks, int count, int[] scratch, Arena arena) {
    int[] places = rows.places();
    byte[] table = rows.dictionary() == null ? null : table(rows.values(), arena);
    if (table != null && places != null) {
      int kept = 0;
      for (int i = 0; i < count; i++) {
        int row = picks[i];
        picks[kept] = row;
        kept += table[places[row] + 1];
      }
      return kept;
    }
    if (!testsValues) {
      return count;
    }
    Column values = rows.take(picks, count, scratch, arena);
    try {
      int kept = selector.select(_ -> values, count, arena, scratch);
      if (count == rows.rows()) {
        System.arraycopy(scratch, 0, picks, 0, kept);
      } else {
        for (int i = 0; i < kept; i++) {
          picks[i] = picks[scratch[i]];
        }
      }
      // Text is dear to test twice.
      testsValues = values.type().layout() != Type.Layout.BYTES || kept <= count / 2;
      return kept;
    } catch (QueryException e) {
      testsValues = false;
      return count;
    }
  }

  private byte @Nullable [] table(Column dictionary, Arena arena) {
    if (testsDictionary) {
      testsDictionary = false;
      byte[] table = new byte[dictionary.length() + 1];
      int[] selected = new int[table.length];
      Column none = new ColumnBuilder(dictionary.type(), 1, arena).append(null).build();
      try {
        table[0] = (byte) selector.select(_ -> none, 1, arena, selected);
        int count =
            dictionary.length() == 0
                ? 0
                : selector.select(_ -> dictionary, dictionary.length(), arena, selected);
        for (int i = 0; i < count; i++) {
          table[selected[i] + 1] = 1;
        }
        passes = table;
      } catch (QueryException e) {
        testsValues = false;
      }
    }
    return passes;
  }
}
