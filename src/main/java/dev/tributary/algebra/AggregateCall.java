package dev.tributary.algebra;

import dev.tributary.batch.Type;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * An aggregate function, under its canonical name, over expressions of the input. {@code count}
 * with no argument counts rows.
 *
 * @param filter only rows for which this is true take part
 * @param order the order in which rows take part, where that matters
 */
public record AggregateCall(
    String function,
    List<Expr> arguments,
    boolean distinct,
    @Nullable Expr filter,
    List<SortKey> order,
    Type type) {

  public static AggregateCall of(String function, Type type, Expr... arguments) {
    return new AggregateCall(function, List.of(arguments), false, null, List.of(), type);
  }

  /** The same call over the rows whose first argument is not NULL, as IGNORE NULLS asks. */
  public AggregateCall withoutNulls() {
    Expr present = Expr.predicate("is_not_null", arguments.getFirst());
    Expr condition = filter == null ? present : Expr.predicate("and", filter, present);
    return new AggregateCall(function, arguments, distinct, condition, order, type);
  }
}
