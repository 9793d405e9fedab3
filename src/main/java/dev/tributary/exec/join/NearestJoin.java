package dev.tributary.exec.join;

import dev.tributary.algebra.Expr;
import dev.tributary.algebra.Plan;
import dev.tributary.algebra.SortKey;
import dev.tributary.batch.Arena;
import dev.tributary.batch.Batch;
import dev.tributary.batch.Column;
import dev.tributary.batch.Positions;
import dev.tributary.batch.QueryException;
import dev.tributary.batch.QueryException.Code;
import dev.tributary.exec.rows.Expressions;
import dev.tributary.exec.rows.Job;
import dev.tributary.exec.rows.RowStore;
import dev.tributary.exec.sort.RowOrder;
import dev.tributary.exec.sort.Sorter;
import java.util.List;

/** ASOF joins: each bucket is sorted by the right side's value, and searched by halves. */
final class NearestJoin extends JoinStage {
  private final boolean outer;
  private final JoinKeys keys;
  private final Expressions leftValue;
  private final Expressions rightValue;

  /** Whether the match is the last right value below the left one, or else the first above it. */
  private final boolean backward;

  /** Whether equal right values lie before the point that the search finds. */
  private final boolean passesEqual;

  private final RowStore store;
  private final RowStore values;
  private final Buckets buckets;

  NearestJoin(Plan.AsofJoin plan, Arena state) {
    super(!plan.outer(), state.scope());
    int width = plan.left().width();
    JoinCondition condition = JoinCondition.split(plan.condition(), width);
    if (!condition.residual().isEmpty()) {
      throw new QueryException(
          Code.INVALID_SQL, "The ON of an ASOF join takes only equalities of its two sides");
    }
    Expr.Call match = (Expr.Call) plan.match();
    RowOrder.requireOrdered(match.argument(0).type());
    outer = plan.outer();
    keys = new JoinKeys(condition.keys(), state);
    leftValue = new Expressions(List.of(match.argument(0)));
    rightValue = new Expressions(List.of(match.argument(1).renumber(column -> column - width)));
    backward = match.isCall(">") || match.isCall(">=");
    passesEqual = match.isCall(">=") || match.isCall("<");
    store = new RowStore(plan.right().types(), state);
    values = new RowStore(rightValue.types(), state);
    buckets = new Buckets(state);
  }

  @Override
  void build(Batch right, Arena scratch) {
    List<Column> value = rightValue.evaluate(right, scratch);
    int[] ids = keys.insert(right, scratch);
    Positions.clearNulls(value.getFirst(), ids);
    store.append(right.columns(), right.rows());
    values.append(value, right.rows());
    buckets.add(ids, keys.size());
  }

  @Override
  void seal(Arena scratch) {
    List<SortKey> ascending = List.of(SortKey.ascending(0));
    buckets.seal(keys.size(), Sorter.sort(values.columns(), ascending, values.rows(), scratch));
    values.keep(buckets.rows(), buckets.start(keys.size()));
  }

  @Override
  int mostCandidates() {
    return 1;
  }

  @Override
  Job probe(Batch left, Arena scratch) {
    Column sought = leftValue.evaluate(left, scratch).getFirst();
    Column sorted = values.columns().getFirst();
    int[] matches = keys.find(left, scratch);
    Positions.clearNulls(sought, matches);
    for (int row = 0; row < matches.length; row++) {
      matches[row] = matches[row] < 0 ? -1 : nearest(matches[row], sorted, sought, row);
    }
    return JoinedRows.oneToOne(left, store.columns(), matches, outer);
  }

  private int nearest(int id, Column sorted, Column sought, int row) {
    int low = buckets.start(id);
    int high = buckets.end(id);
    while (low < high) {
      int middle = (low + high) >>> 1;
      if (RowOrder.compareValues(sorted, middle, sought, row) < (passesEqual ? 1 : 0)) {
        low = middle + 1;
      } else {
        high = middle;
      }
    }
    int place = backward ? low - 1 : low;
    return place >= buckets.start(id) && place < buckets.end(id) ? buckets.row(place) : -1;
  }
}
