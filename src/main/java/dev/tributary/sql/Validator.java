package dev.tributary.sql;

import dev.tributary.algebra.Expr;
import dev.tributary.batch.Field;
import dev.tributary.batch.Type;
import java.util.ArrayDeque;
import java.util.Collections;
import java.util.Deque;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.sql.SqlAsofJoin;
import org.apache.calcite.sql.SqlCall;
import org.apache.calcite.sql.SqlDynamicParam;
import org.apache.calcite.sql.SqlIdentifier;
import org.apache.calcite.sql.SqlJoin;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.SqlNode;
import org.apache.calcite.sql.SqlSelect;
import org.apache.calcite.sql.fun.SqlStdOperatorTable;
import org.apache.calcite.sql.validate.SqlAbstractConformance;
import org.apache.calcite.sql.validate.SqlValidatorImpl;
import org.apache.calcite.sql.validate.SqlValidatorScope;
import org.jspecify.annotations.Nullable;

/** Calcite's validator checks names, scopes and grouping; the function table gives every type. */
final class Validator extends SqlValidatorImpl {
  private static final Config CONFIG =
      Config.DEFAULT
          .withIdentifierExpansion(true)
          .withTypeCoercionEnabled(false)
          .withCallRewrite(false)
          .withConformance(
              new SqlAbstractConformance() {
                @Override
                public boolean isSortByAlias() {
                  return false;
                }
              });

  private final Types types;
  private final Slots slots;
  private final Deque<SelectNames> enclosing = new ArrayDeque<>();

  /** Calls with their arguments, since a type may depend on a constant further down. */
  private final IdentityHashMap<SqlNode, Expr> resolved = new IdentityHashMap<>();

  /**
   * Calcite asks for each column whether its query aggregates, and searches all columns each time.
   */
  private final Set<SqlSelect> plain = Collections.newSetFromMap(new IdentityHashMap<>());

  Validator(Catalog catalog, Types types, Slots slots) {
    super(SqlStdOperatorTable.instance(), catalog, types, CONFIG);
    this.types = types;
    this.slots = slots;
  }

  @Override
  protected void validateSelect(SqlSelect select, RelDataType targetRowType) {
    SelectNames names = new SelectNames(this, select, slots, enclosing.peek());
    names.resolve();
    if (select.getGroup() != null || select.getHaving() != null || hasAggregate(select)) {
      OuterColumns.hide(select, getWhereScope(select));
    }
    if (!isAggregate(select)) {
      plain.add(select);
    }
    enclosing.push(names);
    super.validateSelect(select, targetRowType);
    enclosing.pop();
    for (SqlNode count : new @Nullable SqlNode[] {select.getOffset(), select.getFetch()}) {
      if (count != null) {
        count.validateExpr(this, getEmptyScope());
      }
    }
  }

  @Override
  public boolean isAggregate(SqlSelect select) {
    return !plain.contains(select) && super.isAggregate(select);
  }

  /** Calcite lets an ASOF join compare only bare columns. {@link Lowering} checks the sides. */
  @Override
  protected void validateJoin(SqlJoin join, SqlValidatorScope scope) {
    if (!(join instanceof SqlAsofJoin)) {
      super.validateJoin(join, scope);
      return;
    }
    SqlValidatorScope both = Objects.requireNonNull(getJoinScope(join));
    validateFrom(join.getLeft(), unknownType, both);
    validateFrom(join.getRight(), unknownType, both);
    for (int operand = FromColumns.CONDITION; operand < join.operandCount(); operand++) {
      SqlNode condition = expand(join.operand(operand), both);
      join.setOperand(operand, condition);
      validateWhereOrOn(both, condition, "ON");
    }
  }

  private static boolean hasAggregate(SqlSelect select) {
    return select.getSelectList().stream()
        .anyMatch(item -> Trees.contains(item, Trees::isAggregate));
  }

  @Override
  protected void validateQualifyClause(SqlSelect select) {
    SqlNode qualify = select.getQualify();
    if (qualify != null) {
      SqlValidatorScope scope = getSelectScope(select);
      SqlNode expanded = expand(qualify, scope);
      select.setQualify(expanded);
      expanded.validateExpr(this, scope);
      if (isAggregate(select)) {
        scope.validateExpr(expanded);
      }
    }
  }

  @Override
  protected void inferUnknownTypes(RelDataType inferred, SqlValidatorScope scope, SqlNode node) {
    // Nothing has an unknown type.
  }

  @Override
  public @Nullable SqlCall makeNullaryCall(SqlIdentifier name) {
    return null;
  }

  @Override
  public RelDataType deriveType(SqlValidatorScope scope, SqlNode node) {
    if (node instanceof SqlIdentifier name && name.isStar()) {
      throw SqlException.at(name.getParserPosition(), "* stands only in the select list");
    }
    Expr typed = resolve(scope, node);
    if (typed == null) {
      return super.deriveType(scope, node);
    }
    RelDataType type = types.of(typed.type());
    setValidatedNodeType(node, type);
    if (node instanceof SqlCall call
        && call.getOperator() instanceof CallShape.Aggregator operator) {
      operator.type = type;
    }
    return type;
  }

  private @Nullable Expr resolve(SqlValidatorScope scope, SqlNode node) {
    if (node instanceof SqlDynamicParam slot) {
      return slots.get(slot.getIndex());
    }
    if (!(node instanceof SqlCall call)
        || !(call.getOperator() instanceof Operator || Trees.isAggregate(call))) {
      return null;
    }
    Expr known = resolved.get(call);
    if (known == null) {
      known = SqlException.locate(call.getParserPosition(), () -> resolveCall(scope, call));
      slots.infer(known);
      resolved.put(call, known);
    }
    return known;
  }

  private Expr resolveCall(SqlValidatorScope scope, SqlCall call) {
    SqlValidatorScope inner = scope.getOperandScope(call);
    if (call.getKind() == SqlKind.SCALAR_QUERY) {
      return Expr.TRUE; // The call around it has the type.
    }
    if (call.getOperator() instanceof SubqueryOperator operator) {
      return subquery(inner, operator.getName(), call);
    }
    List<Expr> operands = call.getOperandList().stream().map(o -> operand(inner, o)).toList();
    if (call.getOperator() instanceof ScalarOperator operator) {
      return operator.resolve(operands);
    }
    if (call.getOperandList().stream().anyMatch(o -> Trees.contains(o, Trees::isWindow))) {
      throw SqlException.at(
          call.getParserPosition(), "A window function cannot stand inside this function");
    }
    return call.getOperator() instanceof CallShape.Over over
        ? over.shape.resolve(operands)
        : ((CallShape.Aggregator) call.getOperator()).shape.resolve(operands);
  }

  private Expr operand(SqlValidatorScope scope, SqlNode node) {
    Type type = Types.of(deriveType(scope, node));
    Expr known = resolve(scope, node);
    return known == null || Trees.isAggregate(node) || Trees.isWindow(node)
        ? new Expr.Ref(0, type)
        : known;
  }

  private Expr subquery(SqlValidatorScope scope, String use, SqlCall call) {
    SqlNode query = SubqueryOperator.query(call);
    query.validate(this, scope);
    List<Field> columns = Types.fields(getValidatedNodeType(query));
    if (use.equals(SubqueryOperator.EXISTS)) {
      return new Expr.Ref(0, Type.BOOLEAN);
    }
    int expected = Math.max(call.operandCount() - 1, 1);
    if (columns.size() != expected) {
      throw SqlException.at(
          query.getParserPosition(),
          "The subquery gives " + columns.size() + " columns instead of " + expected);
    }
    if (use.equals(SubqueryOperator.SCALAR)) {
      return new Expr.Ref(0, columns.getFirst().type());
    }
    for (int i = 0; i < expected; i++) {
      Expr member = new Expr.Ref(0, columns.get(i).type());
      slots.infer(ScalarOperator.call(use, operand(scope, call.operand(i)), member));
    }
    return new Expr.Ref(0, Type.BOOLEAN);
  }
}
