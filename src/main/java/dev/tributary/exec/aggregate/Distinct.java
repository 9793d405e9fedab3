package dev.tributary.exec.aggregate;

import dev.tributary.batch.Arena;
import dev.tributary.batch.Buffer;
import dev.tributary.batch.Column;
import dev.tributary.batch.Positions;
import dev.tributary.batch.Type;
import dev.tributary.batch.hash.KeyTable;
import dev.tributary.batch.hash.PairSet;
import java.util.List;

/** Drops the rows whose arguments have come before in the same scope. */
final class Distinct {
  private final KeyTable values;
  private final PairSet seen;

  Distinct(List<Type> types, Arena arena) {
    values = new KeyTable(types, arena);
    seen = new PairSet(arena);
  }

  Selection firstSeen(
      List<Column> arguments, int rows, Selection selection, int[] scopes, Arena scratch) {
    int[] ids = values.insert(arguments, rows, scratch);
    Buffer fresh =
        seen.add(
            Positions.pick(scopes, selection.rows(), selection.count()),
            Positions.pick(ids, selection.rows(), selection.count()),
            scratch);
    int[] kept = new int[selection.count()];
    int count = 0;
    for (int i = 0; i < kept.length; i++) {
      kept[count] = selection.rows()[i];
      count += fresh.getBit(i) ? 1 : 0;
    }
    return new Selection(kept, count, selection.groups(), selection.oneGroup());
  }
}
