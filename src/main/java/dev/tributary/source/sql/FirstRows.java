package dev.tributary.source.sql;

import dev.tributary.algebra.Expr;
import dev.tributary.algebra.Plan;
import dev.tributary.algebra.Plans;
import dev.tributary.algebra.SortKey;
import java.util.List;

/** Cuts a window's input where only the lowest row numbers of each partition are wanted. */
final class FirstRows {
  private FirstRows() {}

  static Select of(Select.Context context, Plan.Window window, List<Expr> wanted, Select rows) {
    long most = wanted.stream().mapToLong(c -> bound(window, c)).min().orElse(Long.MAX_VALUE);
    boolean onlyNumbers =
        window.calls().stream().allMatch(call -> call.call().function().equals("row_number"));
    if (!onlyNumbers || most < 1 || most > Integer.MAX_VALUE) {
      return rows;
    }
    Select input = rows.ungrouped();
    List<Sql> keys =
        window.partition().stream()
            .map(input.columns()::get)
            .filter(key -> key.level() != Sql.Level.CONSTANT)
            .map(key -> asStored(context.dialect(), key))
            .distinct()
            .toList();
    String clause = keys.isEmpty() ? null : context.dialect().limitEach(most, Sql.texts(keys));
    if (clause == null) {
      return rows;
    }
    List<Ordering> byKeys = keys.stream().map(key -> new Ordering(key, false, false)).toList();
    List<SortKey> within =
        window.order().stream().filter(key -> !window.partition().contains(key.column())).toList();
    return input
        .sort(Plans.concat(byKeys, Expressions.order(within, input.columns())))
        .limitEach(clause)
        .nest();
  }

  /** Stored values are cheaper to sort, and at worst split a partition, which keeps more rows. */
  private static Sql asStored(Dialect dialect, Sql key) {
    return key instanceof Sql.Stored stored && dialect.sortsAsStored(stored.column())
        ? new Sql.Opaque(stored.raw(), key.type(), key.nullable())
        : key;
  }

  /** The greatest value that the condition allows one of the window's results. */
  private static long bound(Plan.Window window, Expr condition) {
    if (condition instanceof Expr.Call call && call.arguments().size() == 2) {
      for (int side = 0; side < 2; side++) {
        if (call.argument(side) instanceof Expr.Ref result
            && result.index() >= window.input().width()
            && call.argument(1 - side) instanceof Expr.Constant(Long value, _)
            && call.function().matches(side == 0 ? "=|<=?" : "=|>=?")) {
          return value;
        }
      }
    }
    return Long.MAX_VALUE;
  }
}
