package dev.tributary.sql;

import static java.util.Objects.requireNonNullElse;

import dev.tributary.algebra.Expr;
import dev.tributary.algebra.Plan;
import dev.tributary.algebra.Plan.Join.Kind;
import dev.tributary.algebra.Plans;
import dev.tributary.algebra.SortKey;
import dev.tributary.batch.Field;
import dev.tributary.batch.Type;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import org.apache.calcite.plan.RelOptUtil;
import org.apache.calcite.rel.RelFieldCollation;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.core.Aggregate;
import org.apache.calcite.rel.core.AsofJoin;
import org.apache.calcite.rel.core.Filter;
import org.apache.calcite.rel.core.Join;
import org.apache.calcite.rel.core.JoinRelType;
import org.apache.calcite.rel.core.Project;
import org.apache.calcite.rel.core.SetOp;
import org.apache.calcite.rel.core.Sort;
import org.apache.calcite.rel.core.TableScan;
import org.apache.calcite.rel.core.Values;
import org.apache.calcite.rex.RexCall;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.parser.SqlParserPos;

/** Turns Calcite's relational algebra into a {@link Plan}. */
final class Lowering {
  private static final Plan NO_INPUT = new Plan.Values(List.of(), List.of(List.of()));

  /** The zones of the outer columns that subqueries read, by the names of their parameters. */
  final Map<String, Expr> outerZones = new HashMap<>();

  private final Slots slots;
  private final UnaryOperator<RelNode> rules;

  Lowering(Slots slots, UnaryOperator<RelNode> rules) {
    this.slots = slots;
    this.rules = rules;
  }

  Expr slot(int number) {
    Expr value = slots.get(number);
    Expr zone = value instanceof Expr.Parameter outer ? outerZones.get(outer.name()) : null;
    return zone == null ? value : ScalarOperator.call("tz", value, zone);
  }

  Plan query(RelNode query) {
    return lower(rules.apply(query));
  }

  Plan lower(RelNode node) {
    return switch (node) {
      case TableScan scan -> Plan.Scan.of(scan.getTable().unwrapOrThrow(Catalog.Entry.class).table);
      case Values values ->
          // Calcite's stand-in for a missing FROM, whose one column nothing reads.
          new Plan.Values(
              Types.fields(values.getRowType()).stream().map(Field::type).toList(),
              Collections.nCopies(values.getTuples().size(), List.of(Expr.of(0))));
      case Filter filter ->
          filter(lower(filter.getInput()), RelOptUtil.conjunctions(filter.getCondition()));
      case Project project ->
          new Row(this, lower(project.getInput())).project(project.getProjects());
      case Aggregate aggregate -> new Aggregation(this, aggregate).plan();
      case Sort sort -> sort(sort);
      case AsofJoin join -> asofJoin(join);
      case Join join -> join(join);
      case SetOp operation -> setOperation(operation);
      default -> throw SqlException.unsupported(SqlParserPos.ZERO, node.getRelTypeName());
    };
  }

  private Plan filter(Plan input, List<RexNode> conditions) {
    Row row = new Row(this, input);
    // The plain conditions go first, so that they reach the source and spare the subqueries work.
    row.filter(conditions.stream().filter(c -> !Row.hasSubquery(c)).toList());
    conditions.stream()
        .filter(Row::hasSubquery)
        .forEach(condition -> row.filter(List.of(condition)));
    return Plans.select(row.plan(), IntStream.range(0, input.width()));
  }

  private Plan sort(Sort sort) {
    List<SortKey> keys =
        sort.getCollation().getFieldCollations().stream()
            .map(
                key ->
                    new SortKey(
                        key.getFieldIndex(),
                        key.getDirection().isDescending(),
                        key.nullDirection == RelFieldCollation.NullDirection.FIRST))
            .toList();
    Plan input = lower(sort.getInput());
    Plan sorted = keys.isEmpty() ? input : new Plan.Sort(input, keys);
    if (sort.offset == null && sort.fetch == null) {
      return sorted;
    }
    Row none = new Row(this, NO_INPUT);
    return new Plan.Limit(
        sorted,
        sort.offset == null ? Expr.of(0) : none.scalar(sort.offset),
        sort.fetch == null ? new Expr.Constant(null, Type.BIGINT) : none.scalar(sort.fetch));
  }

  private Plan join(Join join) {
    Plan left = lower(join.getLeft());
    Plan right = lower(join.getRight());
    Kind kind = Kind.valueOf(join.getJoinType().name());
    Plan product = new Plan.Join(Kind.INNER, left, right, Expr.TRUE);
    if (!Row.hasSubquery(join.getCondition())) {
      return new Plan.Join(kind, left, right, new Row(this, product).scalar(join.getCondition()));
    }
    if (kind == Kind.INNER) {
      return filter(product, RelOptUtil.conjunctions(join.getCondition()));
    }
    return new OuterJoinSubqueries(this, left, right).join(kind, join.getCondition());
  }

  private Plan asofJoin(AsofJoin join) {
    Plan left = lower(join.getLeft());
    Plan right = lower(join.getRight());
    Row row = new Row(this, new Plan.Join(Kind.INNER, left, right, Expr.TRUE));
    Expr match = leftFirst(row, join.getMatchCondition(), left.width(), "[<>]=?");
    List<Expr> keys =
        RelOptUtil.conjunctions(join.getCondition()).stream()
            .filter(key -> !row.scalar(key).equals(Expr.TRUE))
            .map(key -> leftFirst(row, key, left.width(), "="))
            .toList();
    boolean outer = join.getJoinType() == JoinRelType.LEFT_ASOF;
    return new Plan.AsofJoin(outer, left, right, Expr.and(keys), match);
  }

  /** An ASOF join's condition as {@code left comparison right}. */
  private static Expr leftFirst(Row row, RexNode condition, int leftWidth, String comparisons) {
    if (!Row.hasSubquery(condition)
        && row.scalar(condition) instanceof Expr.Call call
        && call.function().matches(comparisons)) {
      String function = call.function();
      String mirrored = requireNonNullElse(Expr.mirrored(function), function);
      for (int first = 0; first < 2; first++) {
        Expr left = call.argument(first);
        Expr right = call.argument(1 - first);
        if (!left.columns().isEmpty()
            && left.columns().length() <= leftWidth
            && right.columns().nextSetBit(0) >= leftWidth) {
          return Expr.predicate(first == 0 ? function : mirrored, left, right);
        }
      }
    }
    throw SqlException.at(
        condition instanceof RexCall call ? call.getParserPosition() : SqlParserPos.ZERO,
        "An ASOF join takes one inequality and any equalities, each between its two sides");
  }

  private Plan setOperation(SetOp operation) {
    List<Plan> inputs = operation.getInputs().stream().map(this::lower).toList();
    if (operation.kind == SqlKind.UNION) {
      List<Plan> flat = new ArrayList<>();
      inputs.forEach(
          input ->
              flat.addAll(input instanceof Plan.Union union ? union.inputs() : List.of(input)));
      Plan all = new Plan.Union(flat);
      return operation.all ? all : distinct(all);
    }

    Kind kind = operation.kind == SqlKind.INTERSECT ? Kind.SEMI : Kind.ANTI;
    return inputs.stream().reduce((a, b) -> match(kind, operation.all, a, b)).orElseThrow();
  }

  /** Under ALL, the nth copy of a row is matched with the nth copy on the other side. */
  private static Plan match(Kind kind, boolean all, Plan first, Plan second) {
    Plan left = all ? numbered(first) : distinct(first);
    Plan right = all ? numbered(second) : second;
    Expr same = Expr.and(Plans.sameValues(left.refs(), left.width(), right.refs()));
    return Plans.select(new Plan.Join(kind, left, right, same), IntStream.range(0, first.width()));
  }

  private static Plan distinct(Plan input) {
    return new Plan.Aggregate(input, input.refs(), List.of());
  }

  private static Plan numbered(Plan input) {
    return Plans.numberRows(input, IntStream.range(0, input.width()).boxed().toList(), List.of());
  }
}
