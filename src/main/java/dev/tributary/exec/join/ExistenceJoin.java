package dev.tributary.exec.join;

import static java.util.Objects.requireNonNull;

import dev.tributary.algebra.Plan;
import dev.tributary.algebra.Plans;
import dev.tributary.batch.Arena;
import dev.tributary.batch.Batch;
import dev.tributary.batch.Buffer;
import dev.tributary.batch.Column;
import dev.tributary.batch.Positions;
import dev.tributary.batch.Type;
import dev.tributary.exec.rows.Expressions;
import dev.tributary.exec.rows.Job;
import dev.tributary.exec.rows.RowStore;
import java.util.ArrayDeque;
import java.util.List;
import java.util.Queue;
import java.util.function.IntFunction;
import org.jspecify.annotations.Nullable;

/**
 * Semi, anti and mark joins, which ask of each left row only whether it has a match.
 *
 * <p>A mark is NULL when no pair is true and one is unknown. A NULL in a strict key makes a pair
 * unknown though its hashes differ, so rows without a match search again by the other keys alone: a
 * row with such a NULL among all right rows, and any other among the right rows with such a NULL.
 */
final class ExistenceJoin extends JoinStage {
  /** Pairs to test until one of a left row is true or, if they cannot be true, unknown. */
  private record Search(Candidates pairs, boolean untilUnknown) {}

  private final Plan.Join.Kind kind;
  private final JoinKeys keys;
  private final Buckets equal;

  /** The keys that are not strict, if a NULL in a strict one matters. */
  private final @Nullable JoinKeys looseKeys;

  private final Buckets loose;
  private final Buckets looseWithNull;

  /** The whole condition, if the keys alone do not decide. Only then are right rows held. */
  private final @Nullable Expressions condition;

  private final boolean hasResidual;
  private final RowStore store;

  ExistenceJoin(Plan.Join plan, Arena state) {
    super(plan.kind() == Plan.Join.Kind.SEMI, state.scope());
    JoinCondition split = JoinCondition.split(plan.condition(), plan.left().width());
    List<JoinCondition.Key> lenient = split.keys().stream().filter(key -> !key.strict()).toList();
    kind = plan.kind();
    int threeValued = kind == Plan.Join.Kind.MARK ? split.keys().size() - lenient.size() : 0;
    hasResidual = !split.residual().isEmpty();
    keys = new JoinKeys(split.keys(), state);
    looseKeys = threeValued > 0 ? new JoinKeys(lenient, state) : null;
    condition = hasResidual || threeValued > 1 ? new Expressions(List.of(plan.condition())) : null;
    equal = new Buckets(state);
    loose = new Buckets(state);
    looseWithNull = new Buckets(state);
    store = new RowStore(plan.right().types(), state);
  }

  @Override
  void build(Batch right, Arena scratch) {
    int[] ids = keys.insert(right, scratch);
    if (condition != null) {
      store.append(right.columns(), right.rows());
    }
    if (hasResidual) {
      equal.add(ids, keys.size());
    }
    if (looseKeys != null) {
      int[] looseIds = looseKeys.insert(right, scratch);
      loose.add(looseIds, looseKeys.size());
      looseWithNull.add(only(looseIds, ids, true), looseKeys.size());
    }
  }

  @Override
  void seal(Arena scratch) {
    if (hasResidual) {
      equal.seal(keys.size(), null);
    }
    if (looseKeys != null) {
      loose.seal(looseKeys.size(), null);
      looseWithNull.seal(looseKeys.size(), null);
    }
  }

  @Override
  int mostCandidates() {
    return condition == null ? 1 : Math.max(equal.largest(), loose.largest());
  }

  @Override
  Job probe(Batch left, Arena scratch) {
    return new Probe(left, scratch);
  }

  /** The ids of the rows that have, or have not, a -1 in {@code nulls}; -1 for the others. */
  private static int[] only(int[] ids, int[] nulls, boolean withNull) {
    int[] kept = new int[ids.length];
    for (int row = 0; row < ids.length; row++) {
      kept[row] = (nulls[row] < 0) == withNull ? ids[row] : -1;
    }
    return kept;
  }

  private final class Probe implements Job {
    private final Batch left;
    private final int pairsAtOnce;
    private final Queue<Search> searches = new ArrayDeque<>();
    private final boolean[] matched;

    /** Whether some pair of the left row was true or unknown. */
    private final boolean[] possible;

    private boolean done;

    Probe(Batch left, Arena scratch) {
      this.left = left;
      pairsAtOnce = Candidates.atOnce(left, store, scratch.scope());
      matched = new boolean[left.rows()];
      possible = new boolean[left.rows()];
      int[] ids = keys.find(left, scratch);
      if (hasResidual) {
        searches.add(new Search(new Candidates(equal, ids, 1, pairsAtOnce), false));
      } else {
        for (int row = 0; row < ids.length; row++) {
          matched[row] = ids[row] >= 0;
          possible[row] = matched[row];
        }
      }
      if (looseKeys != null) {
        int[] looseIds = looseKeys.find(left, scratch);
        int[] nulls = keys.leftNulls(left, scratch);
        searchUnknown(loose, only(looseIds, nulls, true));
        searchUnknown(looseWithNull, only(looseIds, nulls, false));
      }
    }

    private void searchUnknown(Buckets buckets, int[] ids) {
      if (condition != null) {
        searches.add(new Search(new Candidates(buckets, ids, 1, pairsAtOnce), true));
        return;
      }
      for (int row = 0; row < ids.length; row++) {
        possible[row] |= ids[row] >= 0 && buckets.start(ids[row]) < buckets.end(ids[row]);
      }
    }

    @Override
    public @Nullable Batch next(Arena scratch) {
      for (; !searches.isEmpty(); searches.remove()) {
        Search search = searches.element();
        int count = search.pairs().next(search.untilUnknown() ? possible : matched);
        if (count > 0) {
          test(search.pairs(), count, scratch);
          return Batch.NOT_YET;
        }
      }
      if (done) {
        return null;
      }
      done = true;
      return kind == Plan.Join.Kind.MARK ? marked(scratch) : filtered(scratch);
    }

    private void test(Candidates pairs, int count, Arena scratch) {
      IntFunction<Column> columns = pairs.columns(left, store.columns(), count, scratch);
      Column truth = requireNonNull(condition).evaluate(columns, count, scratch).getFirst();
      for (int i = 0; i < count; i++) {
        boolean unknown = truth.isNull(i);
        boolean holds = !unknown && truth.values().getBit(i);
        matched[pairs.leftRows[i]] |= holds;
        possible[pairs.leftRows[i]] |= holds || unknown;
      }
    }

    private Batch marked(Arena scratch) {
      Buffer values = scratch.allocateBits(left.rows());
      Buffer validity = scratch.allocateBits(left.rows());
      for (int row = 0; row < left.rows(); row++) {
        values.setBit(row, matched[row]);
        validity.setBit(row, matched[row] == possible[row]);
      }
      Column mark = Column.fixed(Type.BOOLEAN, left.rows(), validity, values);
      return new Batch(Plans.concat(left.columns(), List.of(mark)), left.rows());
    }

    private Batch filtered(Arena scratch) {
      int[] rows = new int[left.rows()];
      int count = JoinedRows.where(matched, kind == Plan.Join.Kind.SEMI, rows);
      return count == 0
          ? Batch.NOT_YET
          : new Batch(
              count == left.rows()
                  ? left.columns()
                  : Positions.take(left.columns(), rows, count, scratch),
              count);
    }
  }
}
