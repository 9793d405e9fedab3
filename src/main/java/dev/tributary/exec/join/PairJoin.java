package dev.tributary.exec.join;

import dev.tributary.algebra.Expr;
import dev.tributary.algebra.Plan;
import dev.tributary.batch.Arena;
import dev.tributary.batch.Batch;
import dev.tributary.batch.Buffer;
import dev.tributary.batch.Column;
import dev.tributary.batch.Positions;
import dev.tributary.exec.rows.Expressions;
import dev.tributary.exec.rows.Job;
import dev.tributary.exec.rows.RowStore;
import java.util.List;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Inner and outer joins. With no keys all right rows share a bucket, which makes a nested loop. */
final class PairJoin extends JoinStage {
  private final RowStore noLeft;
  private final boolean keepsLeft;
  private final boolean keepsRight;
  private final JoinKeys keys;
  private final @Nullable Expressions residual;
  private final RowStore store;
  private final Buckets buckets;

  /** A byte for each right row that had a match, if those without one are kept. */
  private final Buffer rightMatched;

  PairJoin(Plan.Join plan, Arena state) {
    super(
        plan.kind() == Plan.Join.Kind.INNER || plan.kind() == Plan.Join.Kind.RIGHT, state.scope());
    JoinCondition condition = JoinCondition.split(plan.condition(), plan.left().width());
    noLeft = new RowStore(plan.left().types(), state);
    keepsLeft = plan.kind() == Plan.Join.Kind.LEFT || plan.kind() == Plan.Join.Kind.FULL;
    keepsRight = plan.kind() == Plan.Join.Kind.RIGHT || plan.kind() == Plan.Join.Kind.FULL;
    keys = new JoinKeys(condition.keys(), state);
    residual =
        condition.residual().isEmpty()
            ? null
            : new Expressions(List.of(Expr.and(condition.residual())));
    store = new RowStore(plan.right().types(), state);
    buckets = new Buckets(state);
    rightMatched = state.allocate(0);
  }

  @Override
  void build(Batch right, Arena scratch) {
    store.append(right.columns(), right.rows());
    int[] ids = keys.insert(right, scratch);
    buckets.add(ids, keys.size());
  }

  @Override
  void seal(Arena scratch) {
    buckets.seal(keys.size(), null);
    rightMatched.ensureZeroed(keepsRight ? store.rows() : 0);
  }

  @Override
  int mostCandidates() {
    return buckets.largest();
  }

  @Override
  Job probe(Batch left, Arena scratch) {
    int[] ids = keys.find(left, scratch);
    if (residual == null && buckets.largest() <= 1) {
      buckets.toRows(ids);
      markRight(ids, ids.length);
      return JoinedRows.oneToOne(left, store.columns(), ids, keepsLeft);
    }
    int atOnce = Candidates.atOnce(left, store, scratch.scope());
    Candidates pairs = new Candidates(buckets, ids, atOnce, atOnce);
    boolean[] leftMatched = new boolean[left.rows()];
    Job matches = Job.chain((_, arena) -> matches(left, pairs, leftMatched, arena));
    return Job.chain(
        (part, _) ->
            part == 0 ? matches : part == 1 && keepsLeft ? unmatchedLeft(left, leftMatched) : null);
  }

  /** The matches among the next candidates, or null when there are no more. */
  private @Nullable Job matches(
      Batch left, Candidates pairs, boolean[] leftMatched, Arena scratch) {
    List<Column> right = store.columns();
    int count = pairs.next(null);
    if (count == 0) {
      return null;
    }
    if (residual != null) {
      int[] kept = new int[count];
      count = residual.select(pairs.columns(left, right, count, scratch), count, scratch, kept);
      for (int i = 0; i < count; i++) {
        pairs.leftRows[i] = pairs.leftRows[kept[i]];
        pairs.rightRows[i] = pairs.rightRows[kept[i]];
      }
    }
    for (int i = 0; keepsLeft && i < count; i++) {
      leftMatched[pairs.leftRows[i]] = true;
    }
    markRight(pairs.rightRows, count);
    return new JoinedRows(left.columns(), pairs.leftRows, right, pairs.rightRows, count);
  }

  private void markRight(int[] rows, int count) {
    for (int i = 0; keepsRight && i < count; i++) {
      // Reading first keeps workers from fighting over a line of the cache.
      if (rows[i] >= 0 && rightMatched.getByte(rows[i]) == 0) {
        rightMatched.setByte(rows[i], 1);
      }
    }
  }

  private Job unmatchedLeft(Batch left, boolean[] matched) {
    int[] rows = new int[left.rows()];
    int count = JoinedRows.where(matched, false, rows);
    return new JoinedRows(left.columns(), rows, store.columns(), Positions.none(count), count);
  }

  @Override
  Job rest() {
    return Job.chain((part, _) -> keepsRight ? unmatchedRight(part * Batch.TARGET_ROWS) : null);
  }

  private @Nullable Job unmatchedRight(int from) {
    if (from >= store.rows()) {
      return null;
    }
    int[] rows =
        IntStream.range(from, Positions.batchEnd(from, store.rows()))
            .filter(row -> rightMatched.getByte(row) == 0)
            .toArray();
    int count = rows.length;
    return new JoinedRows(noLeft.columns(), Positions.none(count), store.columns(), rows, count);
  }
}
