package dev.tributary.algebra;

import dev.tributary.batch.Type;
import java.util.ArrayList;
import java.util.List;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Builds and rebuilds plans. */
public final class Plans {
  private Plans() {}

  /** The same operator over other inputs, which have the same columns. */
  public static Plan withInputs(Plan plan, List<Plan> in) {
    return switch (plan) {
      case Plan.Scan _, Plan.Values _ -> plan;
      case Plan.Fetch _ -> new Plan.Fetch(in.getFirst());
      case Plan.Filter p -> new Plan.Filter(in.getFirst(), p.condition());
      case Plan.Project p -> new Plan.Project(in.getFirst(), p.expressions());
      case Plan.Aggregate p -> new Plan.Aggregate(in.getFirst(), p.keys(), p.calls());
      case Plan.Sort p -> new Plan.Sort(in.getFirst(), p.keys());
      case Plan.Limit p -> new Plan.Limit(in.getFirst(), p.offset(), p.fetch());
      case Plan.Window p -> new Plan.Window(in.getFirst(), p.partition(), p.order(), p.calls());
      case Plan.GapFill p ->
          new Plan.GapFill(in.getFirst(), p.time(), p.stride(), p.first(), p.last(), p.fills());
      case Plan.Union _ -> new Plan.Union(in);
      case Plan.Join p -> new Plan.Join(p.kind(), in.getFirst(), in.getLast(), p.condition());
      case Plan.AsofJoin p ->
          new Plan.AsofJoin(p.outer(), in.getFirst(), in.getLast(), p.condition(), p.match());
    };
  }

  public static Plan mapInputs(Plan plan, UnaryOperator<Plan> change) {
    return withInputs(plan, plan.inputs().stream().map(change).toList());
  }

  /** Changes the expressions of one operator, and not those of its inputs. */
  public static Plan mapExpressions(Plan plan, UnaryOperator<Expr> f) {
    return switch (plan) {
      case Plan.Scan _, Plan.Fetch _, Plan.Sort _, Plan.Union _ -> plan;
      case Plan.Values p ->
          new Plan.Values(p.types(), p.rows().stream().map(r -> map(r, f)).toList());
      case Plan.Filter p -> new Plan.Filter(p.input(), f.apply(p.condition()));
      case Plan.Project p -> new Plan.Project(p.input(), map(p.expressions(), f));
      case Plan.Aggregate p ->
          new Plan.Aggregate(
              p.input(), map(p.keys(), f), p.calls().stream().map(c -> map(c, f)).toList());
      case Plan.Limit p -> new Plan.Limit(p.input(), f.apply(p.offset()), f.apply(p.fetch()));
      case Plan.Window p ->
          new Plan.Window(
              p.input(), p.partition(), p.order(), p.calls().stream().map(c -> map(c, f)).toList());
      case Plan.GapFill p ->
          new Plan.GapFill(
              p.input(),
              p.time(),
              f.apply(p.stride()),
              f.apply(p.first()),
              f.apply(p.last()),
              p.fills());
      case Plan.Join p -> new Plan.Join(p.kind(), p.left(), p.right(), f.apply(p.condition()));
      case Plan.AsofJoin p ->
          new Plan.AsofJoin(
              p.outer(), p.left(), p.right(), f.apply(p.condition()), f.apply(p.match()));
    };
  }

  /** The expressions of one operator. */
  public static List<Expr> expressions(Plan plan) {
    List<Expr> all = new ArrayList<>();
    mapExpressions(
        plan,
        expression -> {
          all.add(expression);
          return expression;
        });
    return all;
  }

  public static AggregateCall map(AggregateCall call, UnaryOperator<Expr> f) {
    return new AggregateCall(
        call.function(),
        map(call.arguments(), f),
        call.distinct(),
        optional(call.filter(), f),
        call.order(),
        call.type());
  }

  private static WindowCall map(WindowCall call, UnaryOperator<Expr> f) {
    return new WindowCall(
        map(call.call(), f),
        call.ignoreNulls(),
        call.rows(),
        map(call.start(), f),
        map(call.end(), f));
  }

  private static WindowCall.Bound map(WindowCall.Bound bound, UnaryOperator<Expr> f) {
    return new WindowCall.Bound(bound.edge(), optional(bound.offset(), f));
  }

  private static List<Expr> map(List<Expr> expressions, UnaryOperator<Expr> f) {
    return expressions.stream().map(f).toList();
  }

  private static @Nullable Expr optional(@Nullable Expr expression, UnaryOperator<Expr> f) {
    return expression == null ? null : f.apply(expression);
  }

  /** A filter, unless there is no condition. */
  public static Plan filter(Plan input, List<Expr> conditions) {
    return conditions.isEmpty() ? input : new Plan.Filter(input, Expr.and(conditions));
  }

  /** A projection, merged into one below where nothing is then computed twice, or none if idle. */
  public static Plan project(Plan input, List<Expr> expressions) {
    if (input instanceof Plan.Project below && inlines(expressions, below.expressions())) {
      return project(below.input(), map(expressions, e -> inline(e, below.expressions())));
    }
    return expressions.equals(input.refs()) ? input : new Plan.Project(input, expressions);
  }

  private static boolean inlines(List<Expr> outer, List<Expr> inner) {
    int[] uses = new int[inner.size()];
    for (Expr expression : outer) {
      expression.replaceColumns(
          ref -> {
            uses[ref.index()]++;
            return ref;
          });
    }
    return IntStream.range(0, uses.length)
        .noneMatch(i -> uses[i] > 1 && inner.get(i) instanceof Expr.Call);
  }

  /** An expression over a projection's output, as one over its input. */
  public static Expr inline(Expr expression, List<Expr> projection) {
    return expression.replaceColumns(ref -> projection.get(ref.index()));
  }

  /** These columns of the input, in this order. */
  public static Plan select(Plan input, IntStream columns) {
    return project(input, columns.mapToObj(input.refs()::get).toList());
  }

  /** The input's columns, then more. */
  public static Plan append(Plan input, List<Expr> more) {
    return more.isEmpty() ? input : new Plan.Project(input, concat(input.refs(), more));
  }

  public static <T> List<T> concat(List<? extends T> first, List<? extends T> second) {
    List<T> all = new ArrayList<>(first);
    all.addAll(second);
    return all;
  }

  /** The condition that each left expression is not distinct from the right input's column. */
  public static List<Expr> sameValues(List<Expr> left, int leftWidth, List<Expr> right) {
    return IntStream.range(0, left.size())
        .<Expr>mapToObj(
            i -> Expr.predicate("not_distinct", left.get(i), right.get(i).shift(leftWidth)))
        .toList();
  }

  /** The input's columns, then each row's number from 1 within its partition. */
  public static Plan numberRows(Plan input, List<Integer> partition, List<SortKey> order) {
    WindowCall.Bound whole = new WindowCall.Bound(WindowCall.Edge.UNBOUNDED, null);
    AggregateCall number = AggregateCall.of("row_number", Type.BIGINT);
    return new Plan.Window(
        input, partition, order, List.of(new WindowCall(number, false, true, whole, whole)));
  }
}
