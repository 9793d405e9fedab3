package dev.tributary.source;

import dev.tributary.algebra.Expr;
import dev.tributary.algebra.Plan;
import dev.tributary.algebra.SortKey;
import org.jspecify.annotations.Nullable;

/**
 * How far a top-N has come: a row that sorts after the last of its best rows so far cannot be in
 * the result. A source may leave such rows out, and may give its rows in any order.
 */
public final class Cutoff {
  private final SortKey key;
  private final Expr column;
  private final boolean breaksTies;
  private volatile Expr condition = Expr.TRUE;

  public Cutoff(Plan.Sort sort) {
    this.key = sort.keys().getFirst();
    this.column = sort.refs().get(key.column());
    this.breaksTies = sort.keys().size() > 1;
  }

  /** The sort's first key. */
  public SortKey key() {
    return key;
  }

  /** True for each row still to come that may be wanted. It reads only the key, and cannot fail. */
  public Expr condition() {
    return condition;
  }

  /** The sort holds enough rows whose keys are this one or come before it. */
  public void reach(@Nullable Object last) {
    Expr isNull = Expr.predicate("is_null", column);
    if (last == null) {
      Expr ties = key.nullsFirst() ? isNull : Expr.TRUE;
      Expr before = key.nullsFirst() ? Expr.FALSE : Expr.predicate("is_not_null", column);
      condition = breaksTies ? ties : before;
      return;
    }
    String comparison = (key.descending() ? ">" : "<") + (breaksTies ? "=" : "");
    Expr before = Expr.predicate(comparison, column, new Expr.Constant(last, column.type()));
    condition = key.nullsFirst() ? Expr.predicate("or", before, isNull) : before;
  }
}
