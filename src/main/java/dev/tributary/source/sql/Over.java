package dev.tributary.source.sql;

import dev.tributary.algebra.Expr;
import dev.tributary.algebra.Plan;
import dev.tributary.algebra.SortKey;
import dev.tributary.algebra.WindowCall;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A window function to be spelled.
 *
 * @param layout the PARTITION BY and the ORDER BY
 * @param frame absent if its bounds are RANGE offsets, or reach further than {@link #MAX_ROWS}
 */
public record Over(Call call, String layout, @Nullable String frame) {
  /** A source may aggregate a moving frame afresh for each row. */
  private static final long MAX_ROWS = 100;

  /** {@code function OVER (…)}, with no frame. */
  public String unframed(String function) {
    return function + " OVER (" + layout + ")";
  }

  public String framed(String function, String bounds) {
    return function + " OVER (" + layout + " " + bounds + ")";
  }

  /**
   * How many rows away {@code lag} or {@code lead} looks, if it is a constant and has no default.
   */
  public @Nullable Long distance() {
    return switch (call.arity()) {
      case 1 -> Long.valueOf(1);
      case 2 ->
          call.value(1) instanceof Long rows && rows >= 0 && rows <= Integer.MAX_VALUE
              ? rows
              : null;
      default -> null;
    };
  }

  /**
   * The window's input with its calls added, in a SELECT of its own so that nothing moves below.
   */
  static Select write(Select.Context context, Plan.Window window, Select rows) {
    Dialect dialect = context.dialect();
    Select plain = rows.ungrouped().unordered();
    // ClickHouse loses every row of a Distributed table if a window straight over it reads no
    // column.
    boolean keyless =
        Stream.concat(window.partition().stream(), window.order().stream().map(SortKey::column))
            .allMatch(key -> plain.columns().get(key).level() == Sql.Level.CONSTANT);
    Select input =
        keyless || plain.columns().stream().anyMatch(Sql.Applied.class::isInstance)
            ? plain.nest()
            : plain;
    List<Sql> columns = input.columns();
    String partition =
        window.partition().stream()
            .map(columns::get)
            .filter(key -> key.level() != Sql.Level.CONSTANT)
            .map(key -> dialect.groupKey(key).text())
            .distinct()
            .collect(Collectors.joining(", "));
    String order =
        Expressions.order(window.order(), columns).stream()
            .map(dialect::sortKey)
            .collect(Collectors.joining(", "));
    String layout =
        (partition.isEmpty() ? "" : "PARTITION BY " + partition)
            + (order.isEmpty() ? "" : " ORDER BY " + order);
    List<Sql> all = new ArrayList<>(columns);
    for (WindowCall function : window.calls()) {
      var own = function.call();
      Call call =
          Call.of(
              own.function(), context.expressions().write(own.arguments(), columns), own.type());
      boolean simple = !own.distinct() && own.filter() == null && !function.ignoreNulls();
      String text = simple ? dialect.window(new Over(call, layout, frame(function))) : null;
      if (text == null) {
        throw new NotExact("this use of " + call.describe() + " in a window");
      }
      all.add(new Sql.Opaque(text, own.type(), true));
    }
    return input.project(all).nest();
  }

  private static @Nullable String frame(WindowCall call) {
    String start = bound(call.start(), call.rows(), "PRECEDING");
    String end = bound(call.end(), call.rows(), "FOLLOWING");
    // Sources refuse some frames that are always empty, and recompute those that only shrink.
    boolean holdsItsRow =
        call.start().edge() != WindowCall.Edge.FOLLOWING
            && call.end().edge() != WindowCall.Edge.PRECEDING;
    boolean shrinks =
        call.start().edge() != WindowCall.Edge.UNBOUNDED
            && call.end().edge() == WindowCall.Edge.UNBOUNDED;
    return start == null || end == null || !holdsItsRow || shrinks
        ? null
        : (call.rows() ? "ROWS" : "RANGE") + " BETWEEN " + start + " AND " + end;
  }

  private static @Nullable String bound(WindowCall.Bound bound, boolean rows, String direction) {
    return switch (bound.edge()) {
      case UNBOUNDED -> "UNBOUNDED " + direction;
      case CURRENT_ROW -> "CURRENT ROW";
      case PRECEDING, FOLLOWING ->
          rows
                  && bound.offset() instanceof Expr.Constant(Long count, _)
                  && count >= 0
                  && count <= MAX_ROWS
              ? count + " " + bound.edge()
              : null;
    };
  }
}
