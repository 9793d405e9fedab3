package dev.tributary.sql;

import dev.tributary.algebra.WindowCall.Edge;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.apache.calcite.sql.SqlIdentifier;
import org.apache.calcite.sql.SqlNode;
import org.jspecify.annotations.Nullable;

/** An OVER or WINDOW clause, as the grammar fills it in. */
final class WindowSyntax {
  record Bound(Edge edge, @Nullable SqlNode offset) {
    static final Bound UNBOUNDED = new Bound(Edge.UNBOUNDED, null);
    static final Bound CURRENT_ROW = new Bound(Edge.CURRENT_ROW, null);

    static Bound offset(boolean preceding, SqlNode offset) {
      return new Bound(preceding ? Edge.PRECEDING : Edge.FOLLOWING, offset);
    }
  }

  final List<SqlNode> partition = new ArrayList<>();
  final List<SqlNode> order = new ArrayList<>();
  @Nullable SqlIdentifier base;
  boolean rows;
  @Nullable Bound start;
  Bound end = Bound.CURRENT_ROW;

  /** Takes from the window that this one names whatever it does not say itself. */
  WindowSyntax inherit(Map<String, WindowSyntax> named) {
    if (base == null) {
      return this;
    }
    WindowSyntax parent = named.get(base.getSimple());
    if (parent == null) {
      throw SqlException.at(base.getParserPosition(), "Window '" + base + "' not found");
    }
    if (!partition.isEmpty() || (!order.isEmpty() && !parent.order.isEmpty())) {
      throw SqlException.at(base.getParserPosition(), "Window '" + base + "' cannot be overridden");
    }
    partition.addAll(parent.partition);
    order.addAll(parent.order);
    if (start == null) {
      rows = parent.rows;
      start = parent.start;
      end = parent.end;
    }
    base = null;
    return this;
  }
}
