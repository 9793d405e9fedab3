package dev.tributary.exec.aggregate;

import dev.tributary.batch.Arena;
import dev.tributary.batch.Buffer;
import dev.tributary.batch.Column;
import dev.tributary.batch.Type;
import dev.tributary.exec.hash.KeyTable;
import dev.tributary.exec.hash.PairTable;
import java.util.List;

/** Drops the rows whose arguments have come before in the same scope. */
final class Distinct {
  private final KeyTable values;

  /** For each value, the first scope that had it, plus one. Many values never have a second. */
  private final Buffer firstScopes;

  private final PairTable laterScopes;

  Distinct(List<Type> types, Arena arena) {
    values = new KeyTable(types, arena);
    firstScopes = arena.allocate(0);
    laterScopes = new PairTable(arena);
  }

  Selection firstSeen(
      List<Column> arguments, int rows, Selection selection, int[] scopes, Arena scratch) {
    int[] ids = values.insert(arguments, rows, scratch);
    firstScopes.ensureZeroed(values.size() * 4L);
    int[] kept = new int[selection.count()];
    int count = 0;
    for (int i = 0; i < selection.count(); i++) {
      int row = selection.rows()[i];
      int first = firstScopes.getInt(ids[row]) - 1;
      if (first < 0) {
        firstScopes.setInt(ids[row], scopes[row] + 1);
        kept[count++] = row;
      } else if (first != scopes[row] && laterScopes.add(scopes[row], ids[row])) {
        kept[count++] = row;
      }
    }
    return new Selection(kept, count, selection.groups(), selection.oneGroup());
  }
}
