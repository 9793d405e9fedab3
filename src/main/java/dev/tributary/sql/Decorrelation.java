package dev.tributary.sql;

import dev.tributary.algebra.Expr;
import dev.tributary.algebra.Plan;
import dev.tributary.algebra.Plan.Join.Kind;
import dev.tributary.algebra.Plans;
import dev.tributary.algebra.SortKey;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.calcite.sql.parser.SqlParserPos;
import org.jspecify.annotations.Nullable;

/**
 * Rewrites a subquery that reads outer columns into one that answers for all their values at once,
 * after Neumann and Kemper, "Unnesting Arbitrary Queries" (2015). The <em>domain</em> is the set of
 * those values. A rewritten plan has its own columns and then the domain's.
 */
final class Decorrelation {
  private final List<String> names;
  private final Plan domain;
  private final SqlParserPos position;

  /** {@code names} are the parameters that stand for the columns of {@code domain}. */
  Decorrelation(List<String> names, Plan domain, SqlParserPos position) {
    this.names = names;
    this.domain = domain;
    this.position = position;
  }

  boolean reads(Expr expression) {
    return expression.contains(part -> indexOf(part) >= 0);
  }

  boolean reads(Plan plan) {
    return Plans.expressions(plan).stream().anyMatch(this::reads)
        || plan.inputs().stream().anyMatch(this::reads);
  }

  private int indexOf(Expr expression) {
    return expression instanceof Expr.Parameter parameter ? names.indexOf(parameter.name()) : -1;
  }

  /** Puts {@code values} in place of the outer columns. */
  Expr bind(Expr expression, List<Expr> values) {
    return expression.rewrite(part -> indexOf(part) < 0 ? part : values.get(indexOf(part)));
  }

  List<Expr> domainOf(Plan rewritten) {
    return rewritten.refs().subList(rewritten.width() - names.size(), rewritten.width());
  }

  Plan apply(Plan plan) {
    if (!reads(plan)) {
      return new Plan.Join(Kind.INNER, plan, domain, Expr.TRUE);
    }
    return switch (plan) {
      case Plan.Filter filter -> filter(filter);
      case Plan.Project project -> {
        Plan.Project bound = (Plan.Project) overRewrittenInput(project);
        yield new Plan.Project(
            bound.input(), Plans.concat(bound.expressions(), domainOf(bound.input())));
      }
      case Plan.Sort sort -> overRewrittenInput(sort);
      case Plan.Aggregate total when total.keys().isEmpty() ->
          domainLast(totals(domain, domain.refs(), total), 0);
      case Plan.Aggregate aggregate -> domainLast(grouped(aggregate), aggregate.keys().size());
      case Plan.Window window -> {
        Plan.Window bound = (Plan.Window) overRewrittenInput(window);
        int width = window.input().width();
        List<Integer> partition = Plans.concat(window.partition(), domainColumns(width));
        yield domainLast(
            new Plan.Window(bound.input(), partition, bound.order(), bound.calls()), width);
      }
      case Plan.Limit limit -> limit(limit);
      case Plan.Union union -> Plans.mapInputs(union, this::apply);
      case Plan.Join join -> join(join);
      case Plan.AsofJoin join
          when !reads(join.right()) && !reads(join.condition()) && !reads(join.match()) -> {
        int own = join.left().width();
        Plan wider = Plans.withInputs(join, List.of(apply(join.left()), join.right()));
        yield domainLast(
            Plans.mapExpressions(wider, e -> e.renumber(i -> i < own ? i : i + names.size())), own);
      }
      default ->
          throw SqlException.unsupported(
              position, "An ASOF join or gap filling that reads outer columns");
    };
  }

  private Plan overRewrittenInput(Plan.Unary plan) {
    Plan input = apply(plan.input());
    return Plans.mapExpressions(
        Plans.withInputs(plan, List.of(input)), e -> bind(e, domainOf(input)));
  }

  /**
   * Where each outer column is equated with an inner value, those values stand in for the domain.
   */
  private Plan filter(Plan.Filter filter) {
    List<Expr> conditions = new ArrayList<>(filter.condition().conjuncts());
    List<Expr> equals = new ArrayList<>();
    for (int i = 0; i < names.size() && !reads(filter.input()); i++) {
      for (int c = 0; c < conditions.size() && equals.size() == i; c++) {
        Expr inner = equatedWith(conditions.get(c), i);
        if (inner != null) {
          equals.add(inner);
          conditions.set(c, Expr.predicate("is_not_null", inner));
        }
      }
    }
    if (equals.size() < names.size()) {
      return overRewrittenInput(filter);
    }
    conditions.replaceAll(condition -> bind(condition, equals));
    return Plans.append(Plans.filter(filter.input(), conditions), equals);
  }

  private @Nullable Expr equatedWith(Expr condition, int outerColumn) {
    if (condition instanceof Expr.Call call && condition.isCall("=")) {
      for (int side = 0; side < 2; side++) {
        if (indexOf(call.argument(side)) == outerColumn && !reads(call.argument(1 - side))) {
          return call.argument(1 - side);
        }
      }
    }
    return null;
  }

  /** The aggregate's keys, the domain's columns, then its calls. */
  private Plan grouped(Plan.Aggregate aggregate) {
    Plan.Aggregate bound = (Plan.Aggregate) overRewrittenInput(aggregate);
    return new Plan.Aggregate(
        bound.input(), Plans.concat(bound.keys(), domainOf(bound.input())), bound.calls());
  }

  /** Each row of {@code rows}, then the aggregate without keys for that row's {@code values}. */
  Plan totals(Plan rows, List<Expr> values, Plan.Aggregate total) {
    Plan groups = grouped(total);
    int width = rows.width();
    Plan join =
        new Plan.Join(
            Kind.LEFT, rows, groups, Expr.and(Plans.sameValues(values, width, groups.refs())));
    List<Expr> outputs = new ArrayList<>(rows.refs());
    for (int i = 0; i < total.calls().size(); i++) {
      Expr value = join.refs().get(width + names.size() + i);
      boolean counts = total.calls().get(i).function().equals("count");
      outputs.add(counts ? ScalarOperator.call("coalesce", value, Expr.of(0)) : value);
    }
    return new Plan.Project(join, outputs);
  }

  private Plan limit(Plan.Limit limit) {
    List<SortKey> order = limit.input() instanceof Plan.Sort sort ? sort.keys() : List.of();
    Plan input = apply(limit.input() instanceof Plan.Sort sort ? sort.input() : limit.input());
    Plan numbered = Plans.numberRows(input, domainColumns(limit.width()), order);
    Expr offset = ScalarOperator.call("coalesce", limit.offset(), Expr.of(0));
    Expr rank = ScalarOperator.call("-", numbered.refs().getLast(), offset);
    Expr within = Expr.predicate("coalesce", Expr.predicate("<=", rank, limit.fetch()), Expr.TRUE);
    Plan kept = Plans.filter(numbered, List.of(Expr.predicate(">", rank, Expr.of(0)), within));
    return Plans.select(kept, IntStream.range(0, input.width()));
  }

  /** The domain goes to each side that reads it, and to each side whose rows are all kept. */
  private Plan join(Plan.Join join) {
    Kind kind = join.kind();
    boolean toRight = reads(join.right()) || kind == Kind.RIGHT || kind == Kind.FULL;
    boolean toLeft = reads(join.left()) || !toRight || (kind != Kind.INNER && kind != Kind.RIGHT);
    Plan left = toLeft ? apply(join.left()) : join.left();
    Plan right = toRight ? apply(join.right()) : join.right();
    int own = join.left().width();
    int width = left.width();
    List<Expr> onRight =
        toRight ? domainOf(right).stream().map(e -> e.shift(width)).toList() : List.of();
    List<Expr> values = toLeft && kind != Kind.RIGHT ? domainOf(left) : onRight;
    Expr condition = bind(join.condition().renumber(i -> i < own ? i : i - own + width), values);
    List<Expr> same = toLeft && toRight ? Plans.sameValues(domainOf(left), 0, onRight) : List.of();
    Plan joined =
        new Plan.Join(kind, left, right, Expr.and(Plans.concat(condition.conjuncts(), same)));

    List<Expr> refs = joined.refs();
    List<Expr> outputs =
        Plans.concat(refs.subList(0, own), refs.subList(width, width + join.width() - own));
    for (int i = 0; i < values.size(); i++) {
      outputs.add(
          kind == Kind.FULL
              ? ScalarOperator.call("coalesce", values.get(i), onRight.get(i))
              : values.get(i));
    }
    return new Plan.Project(joined, outputs);
  }

  private List<Integer> domainColumns(int first) {
    return IntStream.range(first, first + names.size()).boxed().toList();
  }

  /** Moves the domain's columns, which start at {@code first}, to the end. */
  private Plan domainLast(Plan plan, int first) {
    int end = first + names.size();
    IntStream others =
        IntStream.concat(IntStream.range(0, first), IntStream.range(end, plan.width()));
    return Plans.select(plan, IntStream.concat(others, IntStream.range(first, end)));
  }
}
