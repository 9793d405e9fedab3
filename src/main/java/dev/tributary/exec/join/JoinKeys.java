package dev.tributary.exec.join;

import dev.tributary.batch.Arena;
import dev.tributary.batch.Batch;
import dev.tributary.batch.Column;
import dev.tributary.batch.Positions;
import dev.tributary.batch.hash.KeyTable;
import dev.tributary.exec.rows.Expressions;
import java.util.List;

/** Numbers the right side's distinct keys, and finds the left side's keys among them. */
final class JoinKeys {
  private final List<JoinCondition.Key> keys;
  private final Expressions left;
  private final Expressions right;
  private final KeyTable table;

  JoinKeys(List<JoinCondition.Key> keys, Arena state) {
    this.keys = keys;
    this.left = new Expressions(keys.stream().map(JoinCondition.Key::left).toList());
    this.right = new Expressions(keys.stream().map(JoinCondition.Key::right).toList());
    this.table = new KeyTable(right.types(), state);
  }

  /** Each right row's id, or -1 where a strict key is NULL. */
  int[] insert(Batch batch, Arena scratch) {
    List<Column> values = right.evaluate(batch, scratch);
    return clearNulls(values, table.insert(values, batch.rows(), scratch));
  }

  /** Each left row's id, or -1 where it has no match. */
  int[] find(Batch batch, Arena scratch) {
    List<Column> values = left.evaluate(batch, scratch);
    return clearNulls(values, table.find(values, batch.rows(), scratch));
  }

  /** For each left row, -1 where a strict key is NULL and otherwise 0. */
  int[] leftNulls(Batch batch, Arena scratch) {
    return clearNulls(left.evaluate(batch, scratch), new int[batch.rows()]);
  }

  int size() {
    return table.size();
  }

  private int[] clearNulls(List<Column> values, int[] ids) {
    for (int i = 0; i < keys.size(); i++) {
      if (keys.get(i).strict()) {
        Positions.clearNulls(values.get(i), ids);
      }
    }
    return ids;
  }
}
