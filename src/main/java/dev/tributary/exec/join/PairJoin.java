package dev.tributary.exec.join;

import dev.tributary.algebra.Expr;
import dev.tributary.algebra.Plan;
import dev.tributary.batch.Arena;
import dev.tributary.batch.Batch;
import dev.tributary.batch.Buffer;
import dev.tributary.batch.Column;
import dev.tributary.exec.rows.Expressions;
import dev.tributary.exec.rows.Positions;
import dev.tributary.exec.rows.RowStore;
import java.util.List;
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

  /** A bit for each right row that had a match, if those without one are kept. */
  private final Buffer rightMatched;

  private boolean[] leftMatched = {};
  private @Nullable Candidates candidates;
  private boolean leftDone;
  private boolean finished;
  private int nextRight;

  PairJoin(Plan.Join plan, Arena state) {
    super(plan.kind() == Plan.Join.Kind.INNER || plan.kind() == Plan.Join.Kind.RIGHT);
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
    rightMatched.ensureZeroed(keepsRight ? Buffer.words(store.rows()) * 8L : 0);
  }

  @Override
  int mostCandidates() {
    return buckets.largest();
  }

  @Override
  void probe(Batch left, Arena scratch) {
    leftDone = false;
    if (residual != null || buckets.largest() > 1) {
      int atOnce = Candidates.atOnce(left, store, scratch.scope());
      candidates = new Candidates(buckets, keys.find(left, scratch), atOnce, atOnce);
      leftMatched = new boolean[left.rows()];
    }
  }

  @Override
  @Nullable Batch output(Batch left, Arena scratch) {
    if (leftDone) {
      return null;
    }
    if (candidates == null) {
      leftDone = true;
      int[] matches = keys.find(left, scratch);
      buckets.toRows(matches);
      markRight(matches, matches.length);
      return give(JoinedRows.oneToOne(left, store.columns(), matches, keepsLeft), scratch);
    }
    int count = candidates.next(null);
    if (count > 0) {
      return matches(left, candidates, count, scratch);
    }
    leftDone = true;
    return keepsLeft ? unmatchedLeft(left, scratch) : null;
  }

  private Batch matches(Batch left, Candidates pairs, int listed, Arena scratch) {
    List<Column> right = store.columns();
    int count = listed;
    if (residual != null) {
      int[] kept = new int[listed];
      count = residual.select(pairs.columns(left, right, listed, scratch), listed, scratch, kept);
      for (int i = 0; i < count; i++) {
        pairs.leftRows[i] = pairs.leftRows[kept[i]];
        pairs.rightRows[i] = pairs.rightRows[kept[i]];
      }
    }
    for (int i = 0; keepsLeft && i < count; i++) {
      leftMatched[pairs.leftRows[i]] = true;
    }
    markRight(pairs.rightRows, count);
    return give(
        new JoinedRows(left.columns(), pairs.leftRows, right, pairs.rightRows, count), scratch);
  }

  private void markRight(int[] rows, int count) {
    for (int i = 0; keepsRight && i < count; i++) {
      if (rows[i] >= 0) {
        rightMatched.setBit(rows[i], true);
      }
    }
  }

  private Batch unmatchedLeft(Batch left, Arena scratch) {
    int[] rows = new int[left.rows()];
    int count = JoinedRows.where(leftMatched, false, rows);
    return give(
        new JoinedRows(left.columns(), rows, store.columns(), Positions.none(count), count),
        scratch);
  }

  @Override
  public void finish(Arena scratch) {
    finished = true;
  }

  @Override
  @Nullable Batch rest(Arena scratch) {
    if (!finished || !keepsRight || nextRight == store.rows()) {
      return null;
    }
    int end = Positions.batchEnd(nextRight, store.rows());
    int[] rows = new int[end - nextRight];
    int count = 0;
    for (; nextRight < end; nextRight++) {
      rows[count] = nextRight;
      count += rightMatched.getBit(nextRight) ? 0 : 1;
    }
    return give(
        new JoinedRows(noLeft.columns(), Positions.none(count), store.columns(), rows, count),
        scratch);
  }
}
