package dev.tributary.source.parquet;

import dev.tributary.batch.Arena;
import dev.tributary.batch.Column;
import dev.tributary.batch.ColumnBuilder;
import dev.tributary.batch.QueryException;
import dev.tributary.batch.Type;
import dev.tributary.source.files.ColumnTest;
import org.jspecify.annotations.Nullable;

/** Drops the rows of one chunk that fail a test. Unless that is exact, it may keep more. */
final class Sifter {
  /** A dictionary is tested as a whole once it has no more than this many values for each row. */
  private static final int VALUES_PER_ROW = 4;

  final ColumnTest test;

  /** Whether testing values one by one is needed, or saves reading other columns. */
  private boolean testsValues;

  /** For NULL and then each value of the dictionary, 1 if it passes. */
  private byte @Nullable [] passes;

  private boolean failed;
  private long seen;

  Sifter(ColumnTest test, boolean savesReading) {
    this.test = test;
    this.testsValues = savesReading || test.exact();
  }

  /** Keeps those of the first {@code count} picks that may pass, and gives their count. */
  int sift(Lazy rows, int[] picks, int count, int[] scratch, Arena arena) {
    try {
      return failed ? count : keep(rows, picks, count, scratch, arena);
    } catch (QueryException e) {
      if (test.exact()) {
        throw e;
      }
      failed = true;
      return count;
    }
  }

  private int keep(Lazy rows, int[] picks, int count, int[] scratch, Arena arena) {
    int[] places = rows.places();
    seen += count;
    if (rows.dictionary() != null
        && places != null
        && rows.values().length() <= seen * VALUES_PER_ROW) {
      return lookUp(table(rows.values(), arena), places, picks, count);
    }
    if (!testsValues) {
      return count;
    }
    Column values = rows.take(picks, count, scratch, arena);
    boolean all = count == rows.rows();
    int kept = test.selector().select(_ -> values, count, arena, all ? picks : scratch);
    for (int i = 0; !all && i < kept; i++) {
      picks[i] = picks[scratch[i]];
    }
    // Text is dear to test twice.
    testsValues = test.exact() || values.type().layout() != Type.Layout.BYTES || kept <= count / 2;
    return kept;
  }

  private static int lookUp(byte[] table, int[] places, int[] picks, int count) {
    int kept = 0;
    for (int i = 0; i < count; i++) {
      int row = picks[i];
      picks[kept] = row;
      kept += table[places[row] + 1];
    }
    return kept;
  }

  private byte[] table(Column dictionary, Arena arena) {
    if (passes == null) {
      byte[] table = new byte[dictionary.length() + 1];
      int[] selected = new int[table.length];
      Column none = new ColumnBuilder(dictionary.type(), 1, arena).append(null).build();
      table[0] = (byte) test.selector().select(_ -> none, 1, arena, selected);
      int count =
          dictionary.length() == 0
              ? 0
              : test.selector().select(_ -> dictionary, dictionary.length(), arena, selected);
      for (int i = 0; i < count; i++) {
        table[selected[i] + 1] = 1;
      }
      passes = table;
    }
    return passes;
  }
}
