package dev.tributary.sql;

import com.google.common.collect.ImmutableList;
import dev.tributary.algebra.Expr;
import dev.tributary.batch.Type;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import org.apache.calcite.plan.RelOptCluster;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.core.AggregateCall;
import org.apache.calcite.rel.logical.LogicalProject;
import org.apache.calcite.rel.logical.LogicalUnion;
import org.apache.calcite.rel.logical.LogicalValues;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.rex.RexCall;
import org.apache.calcite.rex.RexDynamicParam;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.rex.RexWindowBounds;
import org.apache.calcite.sql.SqlCall;
import org.apache.calcite.sql.SqlDynamicParam;
import org.apache.calcite.sql.SqlIdentifier;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.SqlNode;
import org.apache.calcite.sql.SqlOperator;
import org.apache.calcite.sql.SqlUtil;
import org.apache.calcite.sql.parser.SqlParserPos;
import org.apache.calcite.sql2rel.SqlToRelConverter;
import org.apache.calcite.util.ImmutableBitSet;
import org.jspecify.annotations.Nullable;

/** Calcite's conversion of a validated query to relational algebra, with our expressions. */
final class Converter extends SqlToRelConverter {
  private static final int MAX_EXPRESSIONS = 500_000;

  private static final int MAX_NESTED_SUBQUERIES = 16;
  private static final String OUTER = "outer ";

  private static final Config SETTINGS =
      config()
          .withExpand(false)
          .withTrimUnusedFields(false)
          .withRemoveSortInSubQuery(false)
          .withAddJsonTypeOperatorEnabled(false)
          .withRelBuilderConfigTransform(_ -> Statement.BUILDER);

  /** A subquery being converted, and the values that it takes from the query around it. */
  private record Frame(int id, Blackboard outer, List<RexNode> values) {
    String name(int index) {
      return OUTER + id + "." + index;
    }
  }

  private final Validator validated;
  private final Types types;
  private final Slots slots;
  private final Deque<Frame> frames = new ArrayDeque<>();
  private final Set<Blackboard> grouped = new HashSet<>();
  private int expressions;

  Converter(Validator validator, Catalog catalog, RelOptCluster cluster, Types types, Slots slots) {
    super(null, validator, catalog, cluster, _ -> null, SETTINGS);
    this.validated = validator;
    this.types = types;
    this.slots = slots;
  }

  @Override
  protected @Nullable RexNode convertExtendedExpression(SqlNode node, Blackboard bb) {
    if (++expressions > MAX_EXPRESSIONS) {
      throw Statement.tooLarge(node.getParserPosition());
    }
    return switch (node) {
      case SqlDynamicParam slot -> slot(slot.getIndex());
      case SqlIdentifier column -> outerColumn(column, bb);
      case SqlCall call when call.getKind() == SqlKind.AS -> bb.convertExpression(call.operand(0));
      case SqlCall call when call.getOperator() instanceof Operator -> call(call, bb);
      default -> null;
    };
  }

  static boolean isOuterColumn(Expr expression) {
    return expression instanceof Expr.Parameter parameter && parameter.name().startsWith(OUTER);
  }

  private RexNode slot(int number) {
    return rexBuilder.makeDynamicParam(types.of(slots.get(number).type()), number);
  }

  /** A column of an enclosing query becomes an argument of the subquery. */
  private @Nullable RexNode outerColumn(SqlIdentifier column, Blackboard bb) {
    var qualified = bb.scope.fullyQualify(column);
    if (!OuterColumns.includes(qualified, bb.scope)) {
      if (grouped.contains(bb)) {
        throw SqlException.at(
            column.getParserPosition(), "Column '" + column + "' is not being grouped");
      }
      return null;
    }
    Frame frame = frames.poll();
    if (frame == null) {
      throw SqlException.unsupported(
          column.getParserPosition(), "A lateral reference to " + column);
    }
    RexNode value = frame.outer().convertExpression(qualified.identifier);
    frames.push(frame);
    if (!frame.values().contains(value)) {
      frame.values().add(value);
    }
    String name = frame.name(frame.values().indexOf(value));
    return slot(slots.add(new Expr.Parameter(name, Types.of(value.getType()))));
  }

  private RexNode call(SqlCall call, Blackboard bb) {
    RelDataType type = validated.deriveType(bb.scope, call);
    List<RexNode> operands = new ArrayList<>();
    for (SqlNode operand : call.getOperandList()) {
      if (operand.getKind() != SqlKind.SCALAR_QUERY) {
        operands.add(bb.convertExpression(operand));
      }
    }
    return switch (call.getOperator()) {
      case ScalarOperator operator -> scalar(call.getParserPosition(), operator, type, operands);
      case CallShape.Over over -> {
        CallShape.Aggregator operator =
            new CallShape.Aggregator(over.shape, call.getParserPosition());
        operator.type = type;
        // The frame is in the operator. To Calcite it is enough that this is a window.
        yield rexBuilder.makeOver(
            type,
            operator,
            operands,
            List.of(),
            ImmutableList.of(),
            RexWindowBounds.UNBOUNDED_PRECEDING,
            RexWindowBounds.UNBOUNDED_FOLLOWING,
            true,
            true,
            false,
            false,
            false);
      }
      default -> subquery(call, bb, type, operands);
    };
  }

  private RexNode scalar(
      SqlParserPos position, ScalarOperator operator, RelDataType type, List<RexNode> operands) {
    if (operator.function().equals("condition")) {
      return cast(operands.getFirst(), Type.BOOLEAN);
    }
    SqlOperator standard = ScalarOperator.STANDARD.get(operator.function());
    if (Set.of("and", "or", "not").contains(operator.function())) {
      operands.replaceAll(operand -> cast(operand, Type.BOOLEAN));
    } else if (operator.getKind() == SqlKind.EQUALS
        && operands.stream().noneMatch(RexDynamicParam.class::isInstance)
        && !operands.getFirst().getType().equals(operands.getLast().getType())) {
      // Equality across types is not transitive, and the rules would take it to be.
      return rexBuilder.makeCall(position, type, new ScalarOperator("mixed =", null), operands);
    }
    if (operator.getKind() == SqlKind.AND || operator.getKind() == SqlKind.OR) {
      List<RexNode> flat = new ArrayList<>();
      operands.forEach(
          o -> flat.addAll(o.isA(operator.getKind()) ? ((RexCall) o).operands : List.of(o)));
      return rexBuilder.makeCall(position, type, Objects.requireNonNull(standard), flat);
    }
    return rexBuilder.makeCall(position, type, standard == null ? operator : standard, operands);
  }

  private RexNode subquery(SqlCall call, Blackboard bb, RelDataType type, List<RexNode> operands) {
    if (frames.size() == MAX_NESTED_SUBQUERIES) {
      throw SqlException.at(
          call.getParserPosition(), "Subqueries nest more than " + MAX_NESTED_SUBQUERIES + " deep");
    }
    Frame frame = new Frame(expressions, bb, new ArrayList<>());
    frames.push(frame);
    RelNode query = convertQueryRecursive(SubqueryOperator.query(call), false, null).project();
    frames.pop();
    List<String> names = new ArrayList<>();
    frame.values().forEach(_ -> names.add(frame.name(names.size())));
    operands.addAll(frame.values());
    String use = call.getOperator().getName();
    var operator =
        new SubqueryOperator.Converted(frame.id(), use, query, names, call.getParserPosition());
    return rexBuilder.makeCall(call.getParserPosition(), type, operator, operands);
  }

  private RexNode cast(RexNode value, Type target) {
    return Types.of(value.getType()).equals(target)
        ? value
        : rexBuilder.makeCall(types.of(target), new ScalarOperator("cast", target), List.of(value));
  }

  /** A projection of {@code values} in the types of {@code row}. */
  private RelNode project(RelNode input, List<? extends RexNode> values, RelDataType row) {
    List<RexNode> converted = new ArrayList<>();
    Types.fields(row)
        .forEach(field -> converted.add(cast(values.get(converted.size()), field.type())));
    return LogicalProject.create(input, List.of(), converted, row.getFieldNames(), Set.of());
  }

  /** The validator lets a subquery read any outer column, also one that is not grouped. */
  @Override
  protected RelNode createAggregate(
      Blackboard bb,
      ImmutableBitSet keys,
      ImmutableList<ImmutableBitSet> sets,
      List<AggregateCall> calls) {
    grouped.add(bb);
    return super.createAggregate(bb, keys, sets, calls);
  }

  @Override
  protected RelNode convertSetOp(SqlCall call) {
    RelNode operation = super.convertSetOp(call);
    RelDataType row = validated.getValidatedNodeType(call);
    return operation.copy(
        operation.getTraitSet(),
        operation.getInputs().stream()
            .map(input -> project(input, rexBuilder.identityProjects(input.getRowType()), row))
            .toList());
  }

  /** Calcite's own way with VALUES in FROM would leave each row in its own types. */
  @Override
  protected void convertFrom(Blackboard bb, @Nullable SqlNode from, @Nullable List<String> names) {
    if (from instanceof SqlCall values && values.getKind() == SqlKind.VALUES) {
      bb.setRoot(convertValues(values, null), true);
    } else {
      super.convertFrom(bb, from, names);
    }
  }

  @Override
  public RelNode convertValues(SqlCall values, @Nullable RelDataType target) {
    Blackboard bb = createBlackboard(validated.getOverScope(values), null, false);
    RelDataType row = validated.getValidatedNodeType(values);
    RelNode oneRow = LogicalValues.createOneRow(cluster);
    List<RelNode> rows = new ArrayList<>();
    for (SqlNode tuple : values.getOperandList()) {
      List<RexNode> fields =
          ((SqlCall) tuple)
              .getOperandList().stream().map(SqlUtil::stripAs).map(bb::convertExpression).toList();
      rows.add(project(oneRow, fields, row));
    }
    return rows.size() == 1 ? rows.getFirst() : LogicalUnion.create(rows, true);
  }
}
