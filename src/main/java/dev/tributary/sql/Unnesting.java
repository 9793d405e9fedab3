package dev.tributary.sql;

import dev.tributary.algebra.AggregateCall;
import dev.tributary.algebra.Expr;
import dev.tributary.algebra.Inlining;
import dev.tributary.algebra.Plan;
import dev.tributary.algebra.Plan.Join.Kind;
import dev.tributary.algebra.Plans;
import dev.tributary.batch.Type;
import java.util.ArrayList;
import java.util.List;

/** Turns one subquery into a join with the rows that it is asked about. */
final class Unnesting {
  /** The outer rows with more columns, and the subquery's value in terms of those. */
  record Value(Plan plan, Expr expression) {}

  private final Plan outer;
  private final Plan query;
  private final String use;
  private final List<Expr> compared;
  private final List<Expr> outerValues;
  private final Decorrelation decorrelation;

  Unnesting(
      Plan outer, Plan base, SubqueryOperator.Converted subquery, List<Expr> operands, Plan query) {
    this.outer = outer;
    this.query = query;
    this.use = subquery.use;
    int split = operands.size() - subquery.outerNames.size();
    this.compared = operands.subList(0, split);
    this.outerValues = operands.subList(split, operands.size());
    boolean inBase =
        outerValues.stream().allMatch(value -> value.columns().length() <= base.width());
    Plan domain = new Plan.Aggregate(inBase ? base : outer, outerValues, List.of());
    // A domain repeats the outer query, so nested subqueries can double the plan at each level.
    if (tableUses(query) + tableUses(outer) > Statement.MAX_TABLE_USES
        || depth(query) + depth(outer) > 2 * Statement.MAX_DEPTH) {
      throw Statement.tooLarge(subquery.position);
    }
    this.decorrelation = new Decorrelation(subquery.outerNames, domain, subquery.position);
  }

  private static int tableUses(Plan plan) {
    return Math.max(1, plan.inputs().stream().mapToInt(Unnesting::tableUses).sum());
  }

  private static int depth(Plan plan) {
    return 1 + plan.inputs().stream().mapToInt(Unnesting::depth).max().orElse(0);
  }

  Value value() {
    if (use.equals(SubqueryOperator.SCALAR)) {
      return scalar();
    }
    Plan marked = join(Kind.MARK);
    Expr mark = marked.refs().getLast();
    return new Value(
        marked, compared.isEmpty() ? Expr.predicate("coalesce", mark, Expr.FALSE) : mark);
  }

  /** A SEMI, ANTI or MARK join on whether any of the subquery's rows compares true. */
  Plan join(Kind kind) {
    // Conditions on outer columns join the comparison, unless their NULL would reach a mark.
    Plan right = query;
    List<Expr> outputs = query.refs();
    List<Expr> conditions = new ArrayList<>();
    if (kind != Kind.MARK || compared.isEmpty()) {
      while (right instanceof Plan.Project project && Inlining.staysSmall(project)) {
        outputs = outputs.stream().map(e -> Plans.inline(e, project.expressions())).toList();
        right = project.input();
      }
      if (right instanceof Plan.Filter filter) {
        List<Expr> own = new ArrayList<>();
        filter
            .condition()
            .conjuncts()
            .forEach(c -> (decorrelation.reads(c) ? conditions : own).add(c));
        right = Plans.filter(filter.input(), own);
      }
    }
    int width = outer.width();
    conditions.replaceAll(condition -> decorrelation.bind(condition.shift(width), outerValues));
    for (int i = 0; i < compared.size(); i++) {
      Expr member = decorrelation.bind(outputs.get(i).shift(width), outerValues);
      conditions.add(ScalarOperator.call(use, compared.get(i), member));
    }
    if (decorrelation.reads(right)) {
      right = decorrelation.apply(right);
      conditions.addAll(Plans.sameValues(outerValues, width, decorrelation.domainOf(right)));
    } else if (conditions.isEmpty()) {
      right = new Plan.Limit(right, Expr.of(0), Expr.of(1));
    }
    return new Plan.Join(kind, outer, right, Expr.and(conditions));
  }

  private Value scalar() {
    Expr value = query.refs().getFirst();
    Plan rest = query;
    while (rest instanceof Plan.Project project && Inlining.staysSmall(project)) {
      value = Plans.inline(value, project.expressions());
      rest = project.input();
    }
    Plan.Aggregate total;
    if (rest instanceof Plan.Aggregate aggregate && aggregate.keys().isEmpty()) {
      total = aggregate;
    } else {
      // Too many rows are an error only for an outer row that asks.
      Type type = value.type();
      total =
          new Plan.Aggregate(
              query,
              List.of(),
              List.of(
                  AggregateCall.of("count", Type.BIGINT),
                  AggregateCall.of("first_value", type, query.refs().getFirst())));
      value =
          ScalarOperator.call("single_row", new Expr.Ref(0, Type.BIGINT), new Expr.Ref(1, type));
    }
    Plan joined =
        decorrelation.reads(total)
            ? decorrelation.totals(outer, outerValues, total)
            : new Plan.Join(Kind.INNER, outer, total, Expr.TRUE);
    return new Value(joined, decorrelation.bind(value.shift(outer.width()), outerValues));
  }
}
