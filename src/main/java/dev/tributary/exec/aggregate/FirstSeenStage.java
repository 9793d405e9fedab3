package dev.tributary.exec.aggregate;

import dev.tributary.algebra.Expr;
import dev.tributary.batch.Arena;
import dev.tributary.batch.Batch;
import dev.tributary.batch.Buffer;
import dev.tributary.batch.Column;
import dev.tributary.batch.Type;
import dev.tributary.exec.hash.KeyTable;
import dev.tributary.exec.rows.Expressions;
import dev.tributary.exec.rows.Lists;
import dev.tributary.exec.rows.MapStage;
import dev.tributary.exec.spill.FreezingStage;
import java.util.List;

/** Adds a BOOLEAN that is true in the first row of each key. */
final class FirstSeenStage extends MapStage implements FreezingStage.Keyed {
  private final Expressions keys;
  private final KeyTable table;
  private final Arena state;

  FirstSeenStage(List<Expr> keys, Arena state) {
    this.keys = new Expressions(keys);
    this.table = new KeyTable(this.keys.types(), state);
    this.state = state;
  }

  @Override
  protected Batch map(Batch batch, Arena scratch) {
    int known = table.size();
    int[] ids = table.insert(keys.evaluate(batch, scratch), batch.rows(), scratch);
    Buffer first = scratch.allocateBits(batch.rows());
    for (int row : table.firstRows(ids, known)) {
      first.setBit(row, true);
    }
    Column mark = Column.fixed(Type.BOOLEAN, batch.rows(), null, first);
    return new Batch(Lists.concat(batch.columns(), List.of(mark)), batch.rows());
  }

  @Override
  public long bytes() {
    return state.bytes();
  }

  @Override
  public int[] find(Batch batch, Arena scratch) {
    return table.find(keys.evaluate(batch, scratch), batch.rows(), scratch);
  }
}
