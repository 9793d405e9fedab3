package dev.tributary.source.iceberg;

import dev.tributary.batch.Arena;
import dev.tributary.batch.Batch;
import dev.tributary.batch.Column;
import dev.tributary.source.files.Part;
import dev.tributary.source.parquet.Wanted;
import java.io.IOException;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Some of one data file's rows that are deleted by their values.
 *
 * @param columns what must be read of the file to tell them
 */
record Deletes(List<Wanted> columns, Marker marker) {
  /** It is safe on any thread. */
  interface Marker {
    /** Sets the flags of the deleted rows, of which it is given the {@code columns}. */
    void mark(List<Column> columns, boolean[] deleted, Arena scratch);
  }

  /** The rows that remain. Their first columns are kept; those of the deletes follow, in order. */
  static Part.Rows drop(Part.Rows rows, int width, List<Deletes> deletes) {
    return state -> {
      Part.Cursor cursor = rows.open(state);
      return new Part.Cursor() {
        @Override
        public @Nullable Batch next(Arena scratch) throws IOException {
          Batch batch = cursor.next(scratch);
          return batch == null ? null : drop(scratch.adopt(batch), width, deletes, scratch);
        }

        @Override
        public void close() {
          cursor.close();
        }
      };
    };
  }

  private static Batch drop(Batch batch, int width, List<Deletes> deletes, Arena scratch) {
    boolean[] deleted = new boolean[batch.rows()];
    int from = width;
    for (Deletes some : deletes) {
      int to = from + some.columns.size();
      some.marker.mark(batch.columns().subList(from, to), deleted, scratch);
      from = to;
    }
    int[] kept = new int[batch.rows()];
    int count = 0;
    for (int row = 0; row < deleted.length; row++) {
      kept[count] = row;
      count += deleted[row] ? 0 : 1;
    }
    Batch scanned = new Batch(batch.columns().subList(0, width), batch.rows());
    return count == batch.rows() ? scanned : scratch.adopt(scanned).take(kept, count, scratch);
  }
}
