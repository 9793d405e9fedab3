package dev.tributary.sql;

import dev.tributary.algebra.Expr;
import dev.tributary.algebra.Plan;
import dev.tributary.algebra.Plans;
import dev.tributary.batch.Type;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.IntUnaryOperator;
import org.apache.calcite.rex.RexCall;
import org.apache.calcite.rex.RexDynamicParam;
import org.apache.calcite.rex.RexInputRef;
import org.apache.calcite.rex.RexLiteral;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.parser.SqlParserPos;

/**
 * Lowers expressions over one input. A subquery or a window function becomes a join or a window on
 * top of that input, which only ever gains columns at its end.
 */
final class Row {
  private final Lowering lowering;
  private final Map<RexNode, Expr> computed = new HashMap<>();
  private IntUnaryOperator numbering = IntUnaryOperator.identity();
  private Plan plan;

  /** The plan before its first subquery, which is all that a domain usually needs. */
  private Plan base;

  Row(Lowering lowering, Plan input) {
    this.lowering = lowering;
    this.plan = input;
    this.base = input;
  }

  static boolean hasSubquery(RexNode node) {
    return node instanceof RexCall call
        && (call.getOperator() instanceof SubqueryOperator.Converted
            || call.operands.stream().anyMatch(Row::hasSubquery));
  }

  Plan plan() {
    return plan;
  }

  void extend(Plan wider) {
    plan = wider;
  }

  /** Says which column or expression holds a node's value. */
  void define(RexNode node, Expr value) {
    computed.put(node, value);
  }

  void renumber(IntUnaryOperator columns) {
    numbering = columns;
  }

  Plan project(List<RexNode> expressions) {
    new Windows(this).compute(expressions);
    List<Expr> lowered = scalars(expressions);
    return new Plan.Project(plan, lowered);
  }

  /** Keeps the rows that pass. A lone IN, EXISTS or NOT EXISTS is a semi or anti join. */
  void filter(List<RexNode> conditions) {
    if (conditions.size() == 1 && conditions.getFirst() instanceof RexCall call) {
      boolean negated = call.isA(SqlKind.NOT);
      if ((negated ? call.operands.getFirst() : call) instanceof RexCall test
          && test.getOperator() instanceof SubqueryOperator.Converted subquery
          && (negated
              ? subquery.use.equals(SubqueryOperator.EXISTS)
              : !subquery.use.equals(SubqueryOperator.SCALAR))) {
        plan = unnesting(subquery, test).join(negated ? Plan.Join.Kind.ANTI : Plan.Join.Kind.SEMI);
        return;
      }
    }
    List<Expr> lowered = scalars(conditions);
    boolean plain = plan.equals(base);
    plan = Plans.filter(plan, lowered);
    base = plain ? plan : base;
  }

  List<Expr> scalars(List<RexNode> nodes) {
    return nodes.stream().map(this::scalar).toList();
  }

  Expr scalar(RexNode node) {
    Type type = Types.of(node.getType());
    return switch (node) {
      case RexInputRef ref -> new Expr.Ref(numbering.applyAsInt(ref.getIndex()), type);
      case RexDynamicParam slot -> lowering.slot(slot.getIndex());
      case RexLiteral literal -> new Expr.Constant(literal.getValue2(), type);
      case RexCall call when computed.containsKey(call) ->
          Objects.requireNonNull(computed.get(call));
      case RexCall call -> call(call).castTo(type);
      default -> throw SqlException.unsupported(SqlParserPos.ZERO, node.getKind().toString());
    };
  }

  private Expr call(RexCall call) {
    if (call.getOperator() instanceof SubqueryOperator.Converted subquery) {
      Unnesting.Value value = unnesting(subquery, call).value();
      plan = value.plan();
      define(call, value.expression());
      return value.expression();
    }
    List<Expr> arguments = scalars(call.operands);
    if (call.getOperator() instanceof ScalarOperator operator) {
      if (operator.function().equals(ScalarOperator.GAP_FILL)) {
        throw SqlException.at(
            call.getParserPosition(),
            "date_bin_gapfill stands only as a GROUP BY key; if its alias is also a column, group by its position");
      }
      return operator.resolve(
          arguments.stream()
              .map(a -> ColumnZones.attach(a, plan, call.getParserPosition()))
              .toList());
    }
    return call.isA(SqlKind.CAST)
        ? arguments.getFirst()
        : ScalarOperator.of(call.getKind()).resolve(arguments);
  }

  private Unnesting unnesting(SubqueryOperator.Converted subquery, RexCall call) {
    List<Expr> operands = scalars(call.operands);
    List<String> names = subquery.outerNames;
    for (int i = 0; i < names.size(); i++) {
      Expr zone =
          ColumnZones.constant(
              operands.get(operands.size() - names.size() + i), plan, subquery.position);
      if (zone != null) {
        lowering.outerZones.put(names.get(i), zone);
      }
    }
    return new Unnesting(plan, base, subquery, operands, lowering.query(subquery.query));
  }
}
