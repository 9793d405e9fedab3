package dev.tributary.plan;

import dev.tributary.algebra.Expr;
import dev.tributary.algebra.Plan;
import dev.tributary.algebra.Plans;
import dev.tributary.batch.QueryException;
import dev.tributary.batch.Type;
import dev.tributary.exec.kernel.Evaluator;
import dev.tributary.source.HeldTable;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Folds a request's values into a plan, so that {@code ({host} IS NULL OR host = {host})} reaches
 * the source as a plain condition or not at all.
 */
final class Binding {
  private static final Set<String> COMPARISONS =
      Set.of("=", "<>", "<", "<=", ">", ">=", "like", "ilike");
  private static final Set<String> LIST_TAKERS = Set.of("in", "is_null", "is_not_null");

  private final Map<String, Expr.Constant> values;
  private final Set<String> lists;

  Binding(Map<String, Expr.Constant> values) {
    this(values, Set.of());
  }

  /** {@code lists} names the parameters whose list stands for the members of an IN. */
  Binding(Map<String, Expr.Constant> values, Set<String> lists) {
    this.values = values;
    this.lists = lists;
  }

  Plan bind(Plan unbound) {
    if (unbound instanceof Plan.Scan(HeldTable table, List<Integer> columns)
        && values.containsKey(table.path().getFirst())) {
      return rows(table.path().getFirst(), columns, unbound.types());
    }
    Plan plan =
        Plans.mapExpressions(
            Plans.mapInputs(unbound, this::bind),
            e -> unbound instanceof Plan.AsofJoin ? foldSides(e) : bind(e));
    return switch (plan) {
      case Plan.Filter(Plan input, Expr.Constant condition) ->
          condition.equals(Expr.TRUE) ? input : empty(plan);
      case Plan.Filter filter
          when filter.condition().conjuncts().stream().anyMatch(Binding::isNull) ->
          empty(plan);
      case Plan.Limit limit -> limit(limit);
      case Plan.Join join when join.kind() == Plan.Join.Kind.INNER && isUnit(join.right()) ->
          Plans.filter(join.left(), join.condition().conjuncts());
      case Plan.Join join
          when join.kind() == Plan.Join.Kind.INNER
              && join.inputs().stream().anyMatch(Binding::isEmpty) ->
          empty(plan);
      case Plan.Project _, Plan.Filter _, Plan.Sort _ when isEmpty(plan.inputs().getFirst()) ->
          empty(plan);
      default -> plan;
    };
  }

  /** What takes the place of the held table that has a parameter's name. */
  private Plan rows(String parameter, List<Integer> columns, List<Type> types) {
    List<List<Expr>> rows = new ArrayList<>();
    for (Object row : Objects.requireNonNullElse(items(parameter), List.of())) {
      List<Expr> cells = new ArrayList<>(columns.size());
      for (int column : columns) {
        cells.add(new Expr.Constant(((List<?>) row).get(column), types.get(cells.size())));
      }
      rows.add(cells);
    }
    return new Plan.Values(types, rows);
  }

  private @Nullable List<?> items(String parameter) {
    return (List<?>) Objects.requireNonNull(values.get(parameter)).value();
  }

  private Expr bind(Expr expression) {
    return (lists.isEmpty() ? expression : expression.rewrite(this::spread)).rewrite(this::fold);
  }

  /** Puts a list's elements where the plan has one of them, and answers a test for a null list. */
  private Expr spread(Expr expression) {
    if (!(expression instanceof Expr.Call call)
        || !LIST_TAKERS.contains(call.function())
        || !(uncast(call.arguments().getLast()) instanceof Expr.Parameter list)
        || !lists.contains(list.name())) {
      return expression;
    }
    List<?> items = items(list.name());
    if (!call.isCall("in")) {
      return (items == null) == call.isCall("is_null") ? Expr.TRUE : Expr.FALSE;
    }
    if (items == null || items.isEmpty()) {
      return items == null ? new Expr.Constant(null, Type.BOOLEAN) : Expr.FALSE;
    }
    List<Expr> arguments = new ArrayList<>(List.of(call.argument(0)));
    for (Object item : items) {
      Expr member = new Expr.Constant(item, list.type());
      arguments.add(call.argument(1).rewrite(part -> part.equals(list) ? member : part));
    }
    return new Expr.Call("in", arguments, call.type());
  }

  private static Expr uncast(Expr value) {
    return value instanceof Expr.Call call && call.isCall("cast")
        ? uncast(call.argument(0))
        : value;
  }

  private static Plan limit(Plan.Limit limit) {
    Long offset = (Long) Evaluator.constant(limit.offset());
    Long fetch = (Long) Evaluator.constant(limit.fetch());
    long skipped = offset == null ? 0 : offset;
    if (skipped < 0 || (fetch != null && fetch < 0)) {
      throw new QueryException(
          QueryException.Code.INVALID_VALUE, "LIMIT and OFFSET cannot be negative");
    }
    if (fetch == null && skipped == 0) {
      return limit.input();
    }
    return fetch != null && fetch == 0
        ? empty(limit)
        : new Plan.Limit(limit.input(), Expr.of(skipped), limit.fetch());
  }

  private static Plan empty(Plan plan) {
    return new Plan.Values(plan.types(), List.of());
  }

  private static boolean isEmpty(Plan plan) {
    return plan instanceof Plan.Values values && values.rows().isEmpty();
  }

  /** One row of no columns, with which a join changes nothing. */
  private static boolean isUnit(Plan plan) {
    return plan instanceof Plan.Values values && values.rows().equals(List.of(List.of()));
  }

  /** An ASOF join's comparisons stay comparisons, even with NULL. */
  private Expr foldSides(Expr condition) {
    if (!(condition instanceof Expr.Call call)) {
      return condition;
    }
    return withArguments(
        call,
        call.arguments().stream()
            .map(part -> call.isCall("and") ? foldSides(part) : bind(part))
            .toList());
  }

  private Expr fold(Expr expression) {
    if (expression instanceof Expr.Parameter parameter) {
      return Objects.requireNonNull(values.get(parameter.name()));
    }
    if (!(expression instanceof Expr.Call call)) {
      return expression;
    }
    if (call.arguments().stream().allMatch(Expr.Constant.class::isInstance)) {
      return Evaluator.fold(call);
    }
    return switch (call.function()) {
      case "and" -> junction(call, Expr.TRUE, Expr.FALSE);
      case "or" -> junction(call, Expr.FALSE, Expr.TRUE);
      case "case" -> choice(call);
      case "coalesce" -> coalesce(call);
      default ->
          COMPARISONS.contains(call.function())
                  && call.arguments().stream().anyMatch(Binding::isNull)
              ? new Expr.Constant(null, Type.BOOLEAN)
              : call;
    };
  }

  private static Expr junction(Expr.Call call, Expr idle, Expr decisive) {
    if (call.arguments().contains(decisive)) {
      return decisive;
    }
    return withArguments(
        call, call.arguments().stream().filter(term -> !term.equals(idle)).toList());
  }

  private static Expr choice(Expr.Call call) {
    List<Expr> parts = new ArrayList<>();
    int i = 0;
    for (; i + 1 < call.arguments().size() && !call.argument(i).equals(Expr.TRUE); i += 2) {
      if (!(call.argument(i) instanceof Expr.Constant)) {
        parts.addAll(call.arguments().subList(i, i + 2));
      }
    }
    parts.add(call.argument(Math.min(i + 1, call.arguments().size() - 1)));
    return withArguments(call, parts);
  }

  private static Expr coalesce(Expr.Call call) {
    List<Expr> candidates = call.arguments().stream().filter(value -> !isNull(value)).toList();
    return candidates.getFirst() instanceof Expr.Constant first
        ? first
        : withArguments(call, candidates);
  }

  private static Expr withArguments(Expr.Call call, List<Expr> arguments) {
    return arguments.size() == 1
        ? arguments.getFirst()
        : new Expr.Call(call.function(), arguments, call.type());
  }

  private static boolean isNull(Expr expression) {
    return expression instanceof Expr.Constant constant && constant.value() == null;
  }
}
