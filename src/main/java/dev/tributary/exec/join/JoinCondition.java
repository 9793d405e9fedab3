package dev.tributary.exec.join;

import dev.tributary.algebra.Expr;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * A join's condition, as keys to hash and a residual to test on each pair of rows with equal keys.
 *
 * @param residual over the left columns and then the right ones
 */
record JoinCondition(List<Key> keys, List<Expr> residual) {
  /**
   * Two expressions that must be equal, each over its own side's columns.
   *
   * @param strict whether a NULL matches nothing, as under {@code =}
   */
  record Key(Expr left, Expr right, boolean strict) {}

  static JoinCondition split(Expr condition, int leftWidth) {
    List<Key> keys = new ArrayList<>();
    List<Expr> residual = new ArrayList<>();
    for (Expr conjunct : condition.conjuncts()) {
      Key key = key(conjunct, leftWidth);
      if (key == null) {
        residual.add(conjunct);
      } else {
        keys.add(key);
      }
    }
    return new JoinCondition(keys, residual);
  }

  /** The places of the strict keys. */
  List<Integer> strictKeys() {
    return IntStream.range(0, keys.size()).filter(i -> keys.get(i).strict()).boxed().toList();
  }

  private static @Nullable Key key(Expr conjunct, int leftWidth) {
    if (conjunct instanceof Expr.Call call && (call.isCall("=") || call.isCall("not_distinct"))) {
      for (int side = 0; side < 2; side++) {
        Expr left = call.argument(side);
        Expr right = call.argument(1 - side);
        if (left.columns().length() <= leftWidth && right.columns().get(0, leftWidth).isEmpty()) {
          return new Key(left, right.renumber(column -> column - leftWidth), call.isCall("="));
        }
      }
    }
    return null;
  }
}
