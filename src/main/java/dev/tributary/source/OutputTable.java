package dev.tributary.source;

import java.util.BitSet;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A table that takes rows, if its source's {@code access_mode} is {@code read_write}. */
public interface OutputTable extends SourceTable {
  /** The positions of the columns that each row must have, and that tell rows apart. */
  List<Integer> key();

  /**
   * Checks a row, and gives it or its {@link Output.Failure}.
   *
   * @param values one for each column, boxed as its type says; the row takes the array over
   * @param given the columns to write. The others keep what the table has, while a null erases it
   */
  Output.Row row(@Nullable Object[] values, BitSet given);

  /** The same for all snapshots of the table. */
  Output output();
}
