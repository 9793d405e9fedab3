package dev.tributary.exec.join;

import dev.tributary.batch.Arena;
import dev.tributary.batch.Buffer;
import org.jspecify.annotations.Nullable;

/** The right rows of each key id, which lie together in one list of <i>places</i>. */
final class Buckets {
  private final Arena state;
  private final Arena building;
  private final Buffer ids;

  /** Per id, how many rows it has; once sealed, its first place. */
  private final Buffer starts;

  private final Buffer rows;
  private int rowCount;
  private int largest;
  private boolean idsAreRows = true;

  Buckets(Arena state) {
    this.state = state;
    this.building = state.child();
    this.ids = building.allocate(0);
    this.starts = state.allocate(0);
    this.rows = state.allocate(0);
  }

  /** Adds the next rows, whose ids are below {@code idCount}. A row with -1 is in no bucket. */
  void add(int[] batch, int idCount) {
    ids.ensure(((long) rowCount + batch.length) * 4);
    starts.ensureZeroed(idCount * 4L);
    for (int id : batch) {
      idsAreRows &= id == rowCount;
      ids.setInt(rowCount++, id);
      if (id >= 0) {
        starts.setInt(id, starts.getInt(id) + 1);
      }
    }
  }

  /** Ends the adding. Each bucket keeps its rows in the given order, or else as they came. */
  void seal(int idCount, @Nullable Buffer order) {
    starts.ensureZeroed((idCount + 1L) * 4);
    int end = 0;
    for (int id = 0; id <= idCount; id++) {
      largest = Math.max(largest, starts.getInt(id));
      end += starts.getInt(id);
      starts.setInt(id, end);
    }
    state.scope().check();
    rows.ensure(end * 4L);
    for (int i = rowCount - 1; i >= 0; i--) {
      int row = order == null ? i : order.getInt(i);
      int id = ids.getInt(row);
      if (id >= 0) {
        int place = starts.getInt(id) - 1;
        starts.setInt(id, place);
        rows.setInt(place, row);
      }
    }
    building.close();
  }

  /** The size of the largest bucket. */
  int largest() {
    return largest;
  }

  int start(int id) {
    return starts.getInt(id);
  }

  int end(int id) {
    return starts.getInt(id + 1);
  }

  /** The row at each place. */
  Buffer rows() {
    return rows;
  }

  int row(int place) {
    return rows.getInt(place);
  }

  /** Replaces each id by its only row, or by -1. No bucket may have more than one. */
  void toRows(int[] found) {
    for (int i = 0; !idsAreRows && i < found.length; i++) {
      int id = found[i];
      found[i] = id < 0 || start(id) == end(id) ? -1 : row(start(id));
    }
  }
}
