package dev.tributary.sql;

import dev.tributary.algebra.Plan.GapFill.Fill;
import dev.tributary.algebra.WindowCall.Edge;
import dev.tributary.batch.Type;
import dev.tributary.function.Functions;
import dev.tributary.function.Functions.Role;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.calcite.sql.SqlBasicCall;
import org.apache.calcite.sql.SqlCall;
import org.apache.calcite.sql.SqlIdentifier;
import org.apache.calcite.sql.SqlNode;
import org.apache.calcite.sql.parser.SqlParserPos;
import org.jspecify.annotations.Nullable;

/** A call by name with its clauses, as the grammar fills it in. */
final class CallSyntax {
  private static final Set<String> SKIP_NULLS =
      Set.of("first_value", "last_value", "nth_value", "lag", "lead");

  final String name;
  final SqlParserPos position;
  final List<SqlNode> arguments = new ArrayList<>();
  final List<SqlNode> order = new ArrayList<>();
  boolean star;
  boolean distinct;
  boolean ignoreNulls;
  boolean withinGroup;
  @Nullable SqlNode filter;

  CallSyntax(String name, SqlParserPos position) {
    this.name = name;
    this.position = position;
  }

  /** A scalar or aggregate call. */
  SqlNode toNode(Expressions x) {
    if (name.equals(CallShape.GROUPING) || Functions.exists(name, Role.AGGREGATE)) {
      List<SqlNode> operands = operands(x);
      return aggregate(shape(null), operands);
    }
    if (Functions.exists(name, Role.WINDOW)) {
      throw SqlException.at(position, name + " needs an OVER clause");
    }
    if (star || distinct || ignoreNulls || filter != null || !order.isEmpty()) {
      throw SqlException.at(position, "There is no aggregate function " + name);
    }
    return switch (name) {
      case "date" ->
          arguments.size() == 1
              ? x.cast(position, arguments.getFirst(), Type.DATE, false)
              : x.call(name, position, arguments);
      case "locf" -> filled(x, Fill.PREVIOUS);
      case "interpolate" -> filled(x, Fill.LINEAR);
      default -> x.call(name, position, arguments);
    };
  }

  /** A window call. */
  SqlNode toNode(Expressions x, WindowSyntax window) {
    if (!order.isEmpty() && !isPercentile()) {
      throw SqlException.unsupported(
          position,
          withinGroup
              ? "WITHIN GROUP with OVER, for " + name + ","
              : "ORDER BY inside a window function's arguments");
    }
    if (distinct && !Functions.exists(name, Role.AGGREGATE)) {
      throw SqlException.unsupported(position, "DISTINCT with " + name);
    }
    if (filter != null && Functions.exists(name, Role.WINDOW) && !SKIP_NULLS.contains(name)) {
      throw SqlException.unsupported(position, "FILTER with " + name);
    }
    WindowSyntax.Bound start =
        Objects.requireNonNullElse(window.start, WindowSyntax.Bound.UNBOUNDED);
    Edge from = start.edge();
    Edge to = window.end.edge();
    if (to != Edge.UNBOUNDED && from.compareTo(to) > 0) {
      throw SqlException.at(position, "The window's frame ends before it starts");
    }
    List<SqlNode> offsets =
        Stream.of(start.offset(), window.end.offset()).filter(Objects::nonNull).toList();
    if (!window.rows && !offsets.isEmpty() && window.order.size() != 1) {
      throw SqlException.at(position, "A RANGE frame with an offset needs exactly one sort key");
    }
    List<SqlNode> operands = operands(x);
    operands.addAll(window.partition);
    window.order.forEach(item -> operands.add(Ordering.key(item)));
    offsets.forEach(offset -> operands.add(window.rows ? Queries.rowCount(x, offset) : offset));
    CallShape shape =
        shape(
            new CallShape.Window(
                window.partition.size(), orderings(window.order), window.rows, from, to));
    return new CallShape.Over(shape).at(position, operands);
  }

  private List<SqlNode> operands(Expressions x) {
    if (star && !name.equals("count")) {
      throw SqlException.at(position, "Only count takes *");
    }
    if (ignoreNulls && !SKIP_NULLS.contains(name)) {
      throw SqlException.unsupported(position, "IGNORE NULLS with " + name);
    }
    if (isPercentile() && !order.isEmpty()) {
      takeOrderedSet(x);
    }
    List<SqlNode> operands = new ArrayList<>(arguments);
    // The call filters before it computes its arguments. But a split aggregate may compute them
    // apart from the filter, and a function that picks a row computes its value for all rows.
    boolean picks = SKIP_NULLS.contains(name);
    for (int i = 0; i < operands.size(); i++) {
      if (picks ? i == 0 : dividesOrCasts(operands.get(i))) {
        operands.set(i, guarded(x, operands.get(i)));
      }
    }
    if (filter != null) {
      operands.add(filter);
    }
    order.forEach(item -> operands.add(guarded(x, Ordering.key(item))));
    return operands;
  }

  /** The value, computed only for the rows that pass the filter. */
  private SqlNode guarded(Expressions x, SqlNode value) {
    return filter != null
            && value instanceof SqlCall
            && Trees.contains(value, SqlIdentifier.class::isInstance)
        ? x.call("case", position, filter, value, x.nothing(position))
        : value;
  }

  private static boolean dividesOrCasts(SqlNode value) {
    return Trees.contains(
        value,
        part ->
            Stream.of("/", "%", "mod", "cast")
                .anyMatch(function -> Expressions.isCall(part, function)));
  }

  private boolean isPercentile() {
    return name.contains("percentile") || name.contains("quantile");
  }

  /** {@code f(p) WITHIN GROUP (ORDER BY x)} is {@code f(x, p)}. */
  private void takeOrderedSet(Expressions x) {
    if (!withinGroup) {
      throw SqlException.at(position, name + " takes its order from WITHIN GROUP (ORDER BY …)");
    }
    if (order.size() != 1 || arguments.size() != 1) {
      throw SqlException.at(position, name + " takes one fraction and one sort key");
    }
    SqlNode item = order.removeFirst();
    if (Ordering.of(item).descending()) {
      if (name.endsWith("disc")) {
        throw SqlException.unsupported(position, name + " in descending order");
      }
      arguments.set(0, x.call("-", position, x.number("1", position), arguments.getFirst()));
    }
    arguments.addFirst(Ordering.key(item));
  }

  private CallShape shape(CallShape.@Nullable Window window) {
    return new CallShape(
        name,
        arguments.size(),
        distinct,
        filter != null,
        orderings(order),
        ignoreNulls,
        Fill.NULL,
        window);
  }

  private SqlNode filled(Expressions x, Fill fill) {
    // A selector is NULL exactly when its fields are, so filling it fills each of them.
    if (fill == Fill.PREVIOUS
        && arguments.size() == 1
        && arguments.getFirst() instanceof SqlCall item
        && Expressions.isCall(item, "item")
        && x.literal(item.operand(1)) != null
        && item.operand(0) instanceof SqlCall call
        && call.getOperator() instanceof CallShape.Aggregator selector
        && selector.shape.function().startsWith("selector_")) {
      SqlNode filled = aggregate(selector.shape.withFill(fill), call.getOperandList());
      return x.call("item", position, filled, item.operand(1));
    }
    if (arguments.size() == 1
        && arguments.getFirst() instanceof SqlCall call
        && call.getOperator() instanceof CallShape.Aggregator aggregator) {
      return aggregate(aggregator.shape.withFill(fill), call.getOperandList());
    }
    throw SqlException.at(position, name + " takes one aggregate, such as " + name + "(avg(x))");
  }

  private SqlNode aggregate(CallShape shape, List<SqlNode> operands) {
    return new SqlBasicCall(new CallShape.Aggregator(shape, position), operands, position);
  }

  private static List<Ordering> orderings(List<SqlNode> items) {
    return items.stream().map(Ordering::of).toList();
  }
}
