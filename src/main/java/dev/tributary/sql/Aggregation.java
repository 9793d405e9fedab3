package dev.tributary.sql;

import dev.tributary.algebra.AggregateCall;
import dev.tributary.algebra.Expr;
import dev.tributary.algebra.Plan;
import dev.tributary.algebra.Plan.GapFill.Fill;
import dev.tributary.algebra.Plans;
import dev.tributary.batch.Type;
import java.util.ArrayList;
import java.util.List;
import org.apache.calcite.rel.core.Aggregate;
import org.apache.calcite.rel.core.Project;
import org.apache.calcite.rex.RexCall;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.sql.parser.SqlParserPos;
import org.apache.calcite.util.ImmutableBitSet;
import org.jspecify.annotations.Nullable;

/** Lowers an aggregate. Grouping sets become a union, each part of which a source can run whole. */
final class Aggregation {
  private final Aggregate aggregate;
  private final Plan input;

  /** What computes each of Calcite's columns, from the columns that follow those in the input. */
  private final List<Expr> definitions;

  private @Nullable GapFilling gaps;

  Aggregation(Lowering lowering, Aggregate aggregate) {
    this.aggregate = aggregate;
    Plan given =
        aggregate.getInput() instanceof Project project
            ? project(new Row(lowering, lowering.lower(project.getInput())), project.getProjects())
            : lowering.lower(aggregate.getInput());
    if (given instanceof Plan.Project(Plan below, List<Expr> values)) {
      this.input = new Plan.Project(below, Plans.concat(values, below.refs()));
      this.definitions = values.stream().map(value -> value.shift(values.size())).toList();
    } else {
      this.input = given;
      this.definitions = given.refs();
    }
  }

  private Plan project(Row row, List<RexNode> expressions) {
    for (int key : aggregate.getGroupSet()) {
      if (expressions.get(key) instanceof RexCall call && Statement.fillsGaps(call)) {
        if (gaps != null || aggregate.getGroupType() != Aggregate.Group.SIMPLE) {
          throw SqlException.at(
              call.getParserPosition(), "date_bin_gapfill stands once, in a plain GROUP BY");
        }
        Expr.Call bin =
            (Expr.Call) ((ScalarOperator) call.getOperator()).resolve(row.scalars(call.operands));
        row.define(call, bin);
        gaps =
            new GapFilling(
                row.plan(), bin, aggregate.getGroupSet().indexOf(key), call.getParserPosition());
      }
    }
    return row.project(expressions);
  }

  Plan plan() {
    List<Plan> parts = aggregate.getGroupSets().stream().map(this::groupBy).toList();
    Plan all = parts.size() == 1 ? parts.getFirst() : new Plan.Union(parts);
    List<Fill> fills = new ArrayList<>();
    aggregate.getGroupSet().forEach(_ -> fills.add(Fill.KEY));
    for (var call : aggregate.getAggCallList()) {
      CallShape.Aggregator operator = (CallShape.Aggregator) call.getAggregation();
      Fill fill = operator.shape.fill();
      if (fill != Fill.NULL && gaps == null) {
        throw SqlException.at(
            operator.position, "locf and interpolate need GROUP BY date_bin_gapfill");
      }
      if (fill == Fill.LINEAR && !Types.of(call.getType()).isNumber()) {
        throw SqlException.at(operator.position, "interpolate takes numbers");
      }
      fills.add(fill == Fill.NULL && operator.shape.function().equals("count") ? Fill.ZERO : fill);
    }
    return gaps == null ? all : gaps.fill(all, fills);
  }

  private Plan groupBy(ImmutableBitSet set) {
    List<Expr> refs = input.refs();
    List<Expr> outputs = new ArrayList<>();
    for (int key : aggregate.getGroupSet()) {
      Type type = refs.get(key).type();
      outputs.add(
          set.get(key) ? new Expr.Ref(set.indexOf(key), type) : new Expr.Constant(null, type));
    }
    List<AggregateCall> calls = new ArrayList<>();
    for (var call : aggregate.getAggCallList()) {
      CallShape.Aggregator operator = (CallShape.Aggregator) call.getAggregation();
      if (operator.shape.function().equals(CallShape.GROUPING)) {
        outputs.add(Expr.of(grouping(call.getArgList(), set, operator.position)));
      } else {
        AggregateCall lowered = call(operator, operands(operator.shape, call.getArgList()));
        outputs.add(
            new Expr.Ref(set.cardinality() + calls.size(), lowered.type())
                .castTo(Types.of(call.getType())));
        calls.add(lowered);
      }
    }
    List<Expr> keys = set.asList().stream().map(refs::get).toList();
    return Plans.project(new Plan.Aggregate(input, keys, calls), outputs);
  }

  /** A call holds its constants itself, and the arguments that its FILTER must guard. */
  private List<Expr> operands(CallShape shape, List<Integer> columns) {
    List<Expr> operands = new ArrayList<>();
    for (int column : columns) {
      Expr value = definitions.get(column);
      boolean guarded =
          shape.filtered() && operands.size() < shape.arguments() && value instanceof Expr.Call;
      operands.add(
          guarded || value.columns().isEmpty() ? value : new Expr.Ref(column, value.type()));
    }
    return operands;
  }

  private static AggregateCall call(CallShape.Aggregator operator, List<Expr> operands) {
    if (operands.stream().allMatch(operand -> operand.columns().isEmpty())
        && operands.stream().anyMatch(operand -> operand.contains(Converter::isOuterColumn))) {
      throw SqlException.unsupported(
          operator.position, "An aggregate of only the outer query's columns");
    }
    return SqlException.locate(operator.position, () -> operator.shape.toCall(operands));
  }

  /** One bit per argument, set where the grouping set leaves it out. */
  private long grouping(List<Integer> arguments, ImmutableBitSet set, SqlParserPos position) {
    long bits = 0;
    for (int argument : arguments) {
      if (!aggregate.getGroupSet().get(argument)) {
        throw SqlException.at(position, "grouping takes only GROUP BY keys");
      }
      bits = bits << 1 | (set.get(argument) ? 0 : 1);
    }
    return bits;
  }
}
