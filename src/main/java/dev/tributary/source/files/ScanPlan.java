package dev.tributary.source.files;

import dev.tributary.algebra.Expr;
import dev.tributary.algebra.Plan;
import dev.tributary.algebra.Plans;
import dev.tributary.batch.Type;
import dev.tributary.function.LikePattern;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Filters and projections over a scan.
 *
 * @param conditions those that can be put in terms of the scan's columns, in those terms
 */
record ScanPlan(Plan whole, Plan.Scan scan, List<Expr> conditions) {
  private static final Set<String> NEVER_FAIL =
      Set.of(
          "and",
          "or",
          "not",
          "is_null",
          "is_not_null",
          "not_distinct",
          "in",
          "starts_with",
          "=",
          "<>",
          "<",
          "<=",
          ">",
          ">=");

  /** Null for a plan of any other form. */
  static @Nullable ScanPlan of(Plan plan) {
    List<Expr> conditions = new ArrayList<>();
    Plan below = plan;
    for (; below instanceof Plan.Filter || below instanceof Plan.Project; below = input(below)) {
      if (below instanceof Plan.Filter filter) {
        for (Expr condition : filter.condition().conjuncts()) {
          Expr lowered = atScan(condition, filter.input());
          if (lowered != null) {
            conditions.add(lowered);
          }
        }
      }
    }
    return below instanceof Plan.Scan scan ? new ScanPlan(plan, scan, conditions) : null;
  }

  private static Plan input(Plan plan) {
    return plan.inputs().getFirst();
  }

  /**
   * An expression over a plan's rows as one over its scan's, or null if it reads what is computed.
   */
  static @Nullable Expr atScan(Expr expression, Plan plan) {
    return switch (plan) {
      case Plan.Filter filter -> atScan(expression, filter.input());
      // Inlining what is computed could multiply it, and would seldom let a row be skipped.
      case Plan.Project(Plan input, List<Expr> outputs) ->
          expression.columns().stream().anyMatch(column -> outputs.get(column) instanceof Expr.Call)
              ? null
              : atScan(Plans.inline(expression, outputs), input);
      default -> expression;
    };
  }

  /** By column, what the conditions ask of that column alone. Nested ones are left out. */
  Map<Integer, Expr> byColumn() {
    List<Type> types = scan.types();
    return conditions.stream()
        .filter(it -> onlyColumn(it) >= 0 && !types.get(onlyColumn(it)).isNested())
        .collect(
            Collectors.groupingBy(
                ScanPlan::onlyColumn,
                Collectors.collectingAndThen(Collectors.toList(), Expr::and)));
  }

  private static int onlyColumn(@Nullable Expr condition) {
    BitSet columns = condition == null ? new BitSet() : condition.columns();
    return columns.cardinality() == 1 ? columns.nextSetBit(0) : -1;
  }

  /** The columns whose own conditions fail on no value, and so may come before all the others. */
  BitSet safeColumns() {
    BitSet safe = new BitSet();
    byColumn()
        .forEach((column, condition) -> safe.set(column, !condition.contains(ScanPlan::mayFail)));
    return safe;
  }

  private static boolean mayFail(Expr node) {
    if (!(node instanceof Expr.Call call)) {
      return false;
    }
    return (call.isCall("like") || call.isCall("ilike"))
        ? !(call.argument(1) instanceof Expr.Constant(String pattern, _)
            && pattern.length() <= LikePattern.MAX_LENGTH)
        : !NEVER_FAIL.contains(call.function());
  }

  /** The plan without the conditions that each read just one of these columns. */
  Plan without(BitSet columns) {
    return without(columns, whole);
  }

  private static Plan without(BitSet columns, Plan plan) {
    if (!(plan instanceof Plan.Filter(Plan input, Expr condition))) {
      return Plans.mapInputs(plan, input -> without(columns, input));
    }
    List<Expr> left = new ArrayList<>();
    for (Expr part : condition.conjuncts()) {
      int column = onlyColumn(atScan(part, input));
      if (column < 0 || !columns.get(column)) {
        left.add(part);
      }
    }
    return Plans.filter(without(columns, input), left);
  }

  /** The scan's columns that a plan of this form gives or computes with. */
  static BitSet used(Plan plan) {
    BitSet used = new BitSet();
    used.set(0, plan.width());
    for (Plan step = plan; !(step instanceof Plan.Scan); step = input(step)) {
      if (step instanceof Plan.Project) {
        used.clear();
      }
      Plans.expressions(step).forEach(expression -> used.or(expression.columns()));
    }
    return used;
  }
}
