package dev.tributary.exec.aggregate;

import dev.tributary.algebra.Expr;
import dev.tributary.algebra.Plans;
import dev.tributary.batch.Arena;
import dev.tributary.batch.Batch;
import dev.tributary.batch.Buffer;
import dev.tributary.batch.Column;
import dev.tributary.batch.Type;
import dev.tributary.batch.hash.KeyTable;
import dev.tributary.batch.hash.PairSet;
import dev.tributary.exec.rows.Expressions;
import dev.tributary.exec.rows.MapStage;
import dev.tributary.exec.spill.FreezingStage;
import java.util.List;

/** Adds a BOOLEAN that is true in the first row of each key. */
final class FirstSeenStage extends MapStage implements FreezingStage.Keyed {
  private final Expressions groupKeys;
  private final Expressions valueKeys;
  private final KeyTable groups;
  private final KeyTable values;
  private final PairSet seen;
  private final Arena state;

  /** The last key is the one that is expected to have the most values. */
  FirstSeenStage(List<Expr> keys, Arena state) {
    this.groupKeys = new Expressions(keys.subList(0, keys.size() - 1));
    this.valueKeys = new Expressions(List.of(keys.getLast()));
    this.groups = new KeyTable(groupKeys.types(), state);
    this.values = new KeyTable(valueKeys.types(), state);
    this.seen = new PairSet(state);
    this.state = state;
  }

  @Override
  protected Batch map(Batch batch, Arena scratch) {
    Buffer first =
        seen.add(
            groups.insert(groupKeys.evaluate(batch, scratch), batch.rows(), scratch),
            values.insert(valueKeys.evaluate(batch, scratch), batch.rows(), scratch),
            scratch);
    Column mark = Column.fixed(Type.BOOLEAN, batch.rows(), null, first);
    return new Batch(Plans.concat(batch.columns(), List.of(mark)), batch.rows());
  }

  @Override
  public long bytes() {
    return state.bytes();
  }

  @Override
  public int[] find(Batch batch, Arena scratch) {
    return seen.find(
        groups.find(groupKeys.evaluate(batch, scratch), batch.rows(), scratch),
        values.find(valueKeys.evaluate(batch, scratch), batch.rows(), scratch),
        scratch);
  }
}
