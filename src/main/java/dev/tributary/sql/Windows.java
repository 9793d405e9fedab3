package dev.tributary.sql;

import dev.tributary.algebra.Expr;
import dev.tributary.algebra.Plan;
import dev.tributary.algebra.Plans;
import dev.tributary.algebra.SortKey;
import dev.tributary.algebra.WindowCall;
import dev.tributary.algebra.WindowCall.Edge;
import dev.tributary.batch.Type;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.apache.calcite.rex.RexCall;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.rex.RexOver;

/** Lowers a projection's window functions: one {@link Plan.Window} for each partition and order. */
final class Windows {
  private record Layout(List<Integer> partition, List<SortKey> order) {}

  private final Row row;
  private final Map<Expr, Integer> keyColumns = new LinkedHashMap<>();
  private final Map<Layout, Map<RexOver, WindowCall>> windows = new LinkedHashMap<>();

  Windows(Row row) {
    this.row = row;
  }

  void compute(List<RexNode> expressions) {
    expressions.forEach(this::find);
    windows.forEach(
        (layout, calls) -> {
          int column = row.plan().width();
          row.extend(
              new Plan.Window(
                  row.plan(), layout.partition(), layout.order(), List.copyOf(calls.values())));
          for (var call : calls.entrySet()) {
            Expr value = new Expr.Ref(column++, call.getValue().call().type());
            row.define(call.getKey(), value.castTo(Types.of(call.getKey().getType())));
          }
        });
  }

  private void find(RexNode node) {
    if (node instanceof RexOver over) {
      CallShape.Aggregator operator = (CallShape.Aggregator) over.getAggOperator();
      SqlException.locate(operator.position, () -> add(over, operator));
    } else if (node instanceof RexCall call) {
      call.operands.forEach(this::find);
    }
  }

  private WindowCall add(RexOver over, CallShape.Aggregator operator) {
    CallShape shape = operator.shape;
    CallShape.Window window = Objects.requireNonNull(shape.window());
    List<Expr> operands = row.scalars(over.operands);
    Iterator<Expr> rest = operands.listIterator(shape.ownOperands());
    List<Integer> partition = new ArrayList<>();
    while (partition.size() < window.partitionKeys()) {
      partition.add(column(rest.next()));
    }
    List<SortKey> order = window.order().stream().map(key -> key.on(column(rest.next()))).toList();
    Type key =
        window.rows() || order.isEmpty()
            ? Type.BIGINT
            : row.plan().types().get(order.getFirst().column());
    WindowCall.Bound start = bound(window.start(), rest, key, operator);
    WindowCall.Bound end = bound(window.end(), rest, key, operator);
    WindowCall call =
        new WindowCall(shape.toCall(operands), shape.ignoreNulls(), window.rows(), start, end);
    windows
        .computeIfAbsent(new Layout(partition, order), _ -> new LinkedHashMap<>())
        .put(over, call);
    return call;
  }

  private static WindowCall.Bound bound(
      Edge edge, Iterator<Expr> offsets, Type key, CallShape.Aggregator operator) {
    if (edge != Edge.PRECEDING && edge != Edge.FOLLOWING) {
      return new WindowCall.Bound(edge, null);
    }
    Expr offset = offsets.next();
    if (!offset.columns().isEmpty()) {
      throw SqlException.at(operator.position, "A frame's offset must be a constant");
    }
    if (offset.type().equals(Type.VARCHAR) || offset.type().equals(Type.NULL)) {
      offset = offset.castTo(key.isNumber() ? key : Type.INTERVAL);
    }
    // Refuses an offset that the sort key cannot take.
    ScalarOperator.call("+", new Expr.Ref(0, key), offset);
    return new WindowCall.Bound(edge, offset);
  }

  private int column(Expr key) {
    if (key instanceof Expr.Ref ref) {
      return ref.index();
    }
    return keyColumns.computeIfAbsent(
        key,
        _ -> {
          row.extend(Plans.append(row.plan(), List.of(key)));
          return row.plan().width() - 1;
        });
  }
}
