package dev.tributary.plan;

import dev.tributary.algebra.AggregateCall;
import dev.tributary.algebra.Expr;
import dev.tributary.algebra.Inlining;
import dev.tributary.algebra.Plan;
import dev.tributary.algebra.Plan.Join.Kind;
import dev.tributary.algebra.Plans;
import dev.tributary.batch.Type;
import dev.tributary.function.Functions;
import dev.tributary.function.QuarterHours;
import dev.tributary.source.HeldTable;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Splits an aggregate into a partial one below a join or a union, where a source can run it, and a
 * final one above (Yan and Larson, "Eager Aggregation and Lazy Aggregation", 1995).
 *
 * <p>While the split is worked out, a partial key or call is a placeholder, since its position is
 * known only once all of them are.
 */
final class EagerAggregation {
  /** The final value of each is the same function of the partial values. */
  private static final Set<String> IDEMPOTENT = Set.of("min", "max", "bool_and", "bool_or");

  private static final Set<String> STRICT = Set.of("+", "-", "*", "/", "cast", "negate", "abs");
  private static final int KEY = 1 << 20;
  private static final int CALL = 1 << 21;

  private final Plan.Aggregate whole;

  /** The input's columns from this one up to {@link #end} are those that are aggregated early. */
  private final int start;

  private final int end;

  /** Whether an outer join may make up a row of NULLs in place of a partial row. */
  private final boolean optional;

  private final List<Expr> keys = new ArrayList<>();
  private final List<AggregateCall> calls = new ArrayList<>();
  private final List<AggregateCall> finalCalls = new ArrayList<>();
  private final List<Expr> outputs = new ArrayList<>();
  private boolean possible = true;

  private EagerAggregation(Plan.Aggregate whole, int start, int end, boolean optional) {
    this.whole = whole;
    this.start = start;
    this.end = end;
    this.optional = optional;
  }

  /** The same aggregate, straight over what its projections read. */
  static Plan.Aggregate inlined(Plan.Aggregate aggregate) {
    if (aggregate.input() instanceof Plan.Project project
        && aggregate.calls().stream().allMatch(call -> call.order().isEmpty())
        && Inlining.staysSmall(project)) {
      Plan direct = Plans.withInputs(aggregate, List.of(project.input()));
      return inlined(
          (Plan.Aggregate)
              Plans.mapExpressions(direct, e -> Plans.inline(e, project.expressions())));
    }
    return aggregate;
  }

  /** The split over a union, with each partial aggregate passed through {@code place}. */
  static @Nullable Plan belowUnion(
      Plan.Aggregate whole, Plan.Union union, Function<Plan.Aggregate, Plan> place) {
    EagerAggregation split = new EagerAggregation(whole, 0, union.width(), false);
    List<Expr> keys = split.splitAll();
    if (split.keys.isEmpty() && seesEmptyTotals(whole)) {
      split.keys.add(Expr.TRUE);
    }
    return split.possible
        ? split.finish(Plans.mapInputs(union, input -> place.apply(split.partial(input))), keys)
        : null;
  }

  /**
   * The split whose first half groups by quarters of an hour, where a key is a function of those.
   *
   * @param place gives a plan for the partial aggregate, or null if none is worthwhile
   */
  static @Nullable Plan byQuarterHours(
      Plan.Aggregate whole, Function<Plan.Aggregate, @Nullable Plan> place) {
    if (whole.keys().stream().allMatch(key -> QuarterHours.standInFor(key) == null)
        || whole.calls().stream().anyMatch(AggregateCall::distinct)) {
      return null;
    }
    EagerAggregation split = new EagerAggregation(whole, 0, whole.input().width(), false);
    List<Expr> keys = split.splitAll(split::liftCoarsely);
    Plan partial = split.possible ? place.apply(split.partial(whole.input())) : null;
    return partial == null ? null : split.finish(partial, keys);
  }

  private Expr liftCoarsely(Expr key) {
    Expr time = QuarterHours.standInFor(key);
    return time == null
        ? lift(key, false)
        : key.replaceColumns(_ -> placeholder(KEY, keys, time, time.type()));
  }

  /** Whether constants would take the one row that a total makes of no rows for a real one. */
  private static boolean seesEmptyTotals(Plan.Aggregate whole) {
    return !whole.keys().isEmpty()
        || whole.calls().stream()
            .flatMap(call -> call.arguments().stream())
            .anyMatch(argument -> argument.columns().isEmpty());
  }

  /**
   * The split over one side of a join, whose other side stays as it is.
   *
   * @param place gives a plan for the partial aggregate, or null if none is worthwhile
   */
  static @Nullable Plan belowJoin(
      Plan.Aggregate whole,
      Plan.Join join,
      int side,
      Function<Plan.Aggregate, @Nullable Plan> place) {
    Kind kind = join.kind();
    int width = join.left().width();
    boolean optional = kind == Kind.FULL || kind == (side == 0 ? Kind.RIGHT : Kind.LEFT);
    Plan input = join.inputs().get(side);
    EagerAggregation split =
        new EagerAggregation(whole, side * width, side * width + input.width(), optional);
    List<Expr> keys = split.splitAll();
    List<Expr> conditions = new ArrayList<>();
    for (Expr condition : join.condition().conjuncts()) {
      boolean equality = condition.isCall("=") || condition.isCall("not_distinct");
      // A column that is compared in any other way is likely to differ from row to row.
      split.possible &= equality || !split.readsOwn(condition) || split.isOwn(condition);
      conditions.add(split.lift(condition, false));
    }
    boolean hidden = side == 1 && (kind == Kind.SEMI || kind == Kind.ANTI);
    Plan partial =
        !split.possible || hidden || kind == Kind.MARK || split.keys.isEmpty()
            ? null
            : place.apply(split.partial(input));
    if (partial == null) {
      return null;
    }
    Expr condition = split.resolve(Expr.and(conditions));
    return split.finish(
        side == 0
            ? new Plan.Join(kind, partial, join.right(), condition)
            : new Plan.Join(kind, join.left(), partial, condition),
        keys);
  }

  /**
   * A partial aggregate that was itself split, less its own final half: each row stays a group of
   * its own, since the aggregate above merges them anyway.
   */
  static Plan ungrouped(Plan split) {
    if (split instanceof Plan.Project project) {
      return Plans.project(ungrouped(project.input()), project.expressions());
    }
    if (!(split instanceof Plan.Aggregate aggregate)
        || aggregate.calls().stream().anyMatch(call -> call.filter() != null)) {
      return split;
    }
    List<Expr> values =
        aggregate.calls().stream()
            .map(call -> call.arguments().getFirst().castTo(call.type()))
            .toList();
    return Plans.project(aggregate.input(), Plans.concat(aggregate.keys(), values));
  }

  /** Splits the calls, and gives the final keys. */
  private List<Expr> splitAll() {
    return splitAll(key -> lift(key, optional));
  }

  private List<Expr> splitAll(UnaryOperator<Expr> lifting) {
    List<Expr> finalKeys = whole.keys().stream().map(lifting).toList();
    IntStream.range(0, finalKeys.size())
        .forEach(i -> outputs.add(new Expr.Ref(i, finalKeys.get(i).type())));
    whole.calls().forEach(call -> outputs.add(split(call).castTo(call.type())));
    return finalKeys;
  }

  private Plan.Aggregate partial(Plan input) {
    UnaryOperator<Expr> own = expression -> expression.shift(-start);
    return (Plan.Aggregate) Plans.mapExpressions(new Plan.Aggregate(input, keys, calls), own);
  }

  private Plan finish(Plan input, List<Expr> finalKeys) {
    return Plans.project(
        Plans.mapExpressions(new Plan.Aggregate(input, finalKeys, finalCalls), this::resolve),
        outputs);
  }

  private Expr resolve(Expr expression) {
    int added = keys.size() + calls.size() - (end - start);
    return expression.renumber(
        i ->
            i >= CALL
                ? start + keys.size() + i - CALL
                : i >= KEY ? start + i - KEY : i >= end ? i + added : i);
  }

  /** The call's value, over the final aggregate's columns. */
  private Expr split(AggregateCall call) {
    String function = call.function();
    possible &= call.order().isEmpty();
    if (IDEMPOTENT.contains(function) && isEarly(call)) {
      return total(function, null, early(call));
    }
    if (IDEMPOTENT.contains(function) || call.distinct()) {
      // How often a value occurs does not matter.
      return last(Plans.map(call, argument -> lift(argument, optional)));
    }
    return switch (function) {
      case "count" -> call("coalesce", weighted(call), Expr.of(0));
      case "sum" -> weighted(call);
      case "avg" -> {
        Expr sum = weighted(like(call, "sum")).castTo(Type.DOUBLE);
        yield call("/", sum, weighted(like(call, "count")).castTo(Type.DOUBLE));
      }
      default -> impossible(call.type());
    };
  }

  /** The total of a count or a sum. */
  private Expr weighted(AggregateCall call) {
    if (isEarly(call) && !call.arguments().isEmpty()) {
      return total("sum", null, early(call));
    }
    Expr filter = call.filter() == null ? null : lift(call.filter(), optional);
    if (call.function().equals("count")) {
      List<Expr> present = new ArrayList<>(filter == null ? List.of() : List.of(filter));
      call.arguments()
          .forEach(
              argument -> present.add(lift(Expr.predicate("is_not_null", argument), optional)));
      return total("sum", present.isEmpty() ? null : Expr.and(present), rows());
    }
    Expr value = call.arguments().getFirst();
    if (!readsOwn(value)) {
      return total("sum", filter, call("*", widened(value), rows()));
    }
    for (int i = 0; i < 2 && value instanceof Expr.Call product && product.isCall("*"); i++) {
      Expr factor = product.argument(1 - i);
      AggregateCall sum = aggregate("sum", null, product.argument(i));
      if (isEarly(sum) && !readsOwn(factor)) {
        return total("sum", filter, sumOfProducts(sum, factor));
      }
    }
    return impossible(call.type());
  }

  /**
   * A partial row's sum times a factor. An infinite factor makes NaN of a zero, or of values of
   * both signs, which the sum hides and the extremes show.
   */
  private Expr sumOfProducts(AggregateCall sum, Expr factor) {
    Expr scaled = call("*", early(sum), factor);
    if (isFinite(factor, whole.input())) {
      return scaled;
    }
    Expr least = call("*", early(like(sum, "min")), factor);
    Expr greatest = call("*", early(like(sum, "max")), factor);
    Expr infinity = new Expr.Constant(Double.POSITIVE_INFINITY, Type.DOUBLE);
    return call(
        "case", call("<", call("abs", factor), infinity), scaled, call("+", least, greatest));
  }

  private static boolean isFinite(Expr number, Plan input) {
    return switch (number) {
      case Expr _ when !number.type().isFloat() -> number.type().isNumber();
      case Expr.Call cast when cast.isCall("cast") ->
          // Narrowing to a REAL can overflow.
          cast.type().equals(Type.DOUBLE) && isFinite(cast.argument(0), input);
      case Expr.Ref ref -> isFiniteColumn(ref.index(), input);
      default -> false;
    };
  }

  private static boolean isFiniteColumn(int column, Plan plan) {
    return switch (plan) {
      case Plan.Scan scan ->
          scan.table() instanceof HeldTable held && held.isFinite(scan.columns().get(column));
      case Plan.Project project -> isFinite(project.expressions().get(column), project.input());
      case Plan.Join join when column < join.left().width() -> isFiniteColumn(column, join.left());
      case Plan.Join join -> isFiniteColumn(column - join.left().width(), join.right());
      default -> false;
    };
  }

  private static Expr widened(Expr number) {
    return number.type().isInteger() ? number.castTo(Type.HUGEINT) : number;
  }

  /** How many rows a partial row stands for. */
  private Expr rows() {
    Expr count = early(AggregateCall.of("count", Type.BIGINT));
    return optional ? call("coalesce", count, Expr.of(1)) : count;
  }

  /** Whether the call reads only the early side, and ignores a row that an outer join made up. */
  private boolean isEarly(AggregateCall call) {
    Expr filter = call.filter();
    return call.arguments().stream()
            .allMatch(argument -> isOwn(argument) && (!optional || isStrict(argument)))
        && (filter == null || isOwn(filter));
  }

  private static boolean isStrict(Expr expression) {
    return !expression.contains(
        part -> part instanceof Expr.Call call && !STRICT.contains(call.function()));
  }

  private boolean readsOwn(Expr expression) {
    return !expression.columns().get(start, end).isEmpty();
  }

  private boolean isOwn(Expr expression) {
    return readsOwn(expression)
        && expression.columns().stream().allMatch(column -> column >= start && column < end);
  }

  /**
   * Makes partial keys of what the expression reads on the early side.
   *
   * @param afterJoin whether it also sees rows that an outer join made up
   */
  private Expr lift(Expr expression, boolean afterJoin) {
    if (isOwn(expression) && (!afterJoin || isStrict(expression))) {
      return placeholder(KEY, keys, expression, expression.type());
    }
    if (expression instanceof Expr.Call call && (call.isCall("=") || call.isCall("not_distinct"))) {
      return Expr.predicate(
          call.function(), lift(call.argument(0), afterJoin), lift(call.argument(1), afterJoin));
    }
    return expression.replaceColumns(
        column -> {
          if (!isOwn(column)) {
            return column;
          }
          // Grouping takes -0.0 for 0.0, which the rest of the expression might tell apart.
          possible &= !column.type().isFloat();
          return placeholder(KEY, keys, column, column.type());
        });
  }

  private Expr early(AggregateCall call) {
    return placeholder(CALL, calls, call, call.type());
  }

  private Expr total(String function, @Nullable Expr filter, Expr value) {
    return last(aggregate(function, filter, value));
  }

  private Expr last(AggregateCall call) {
    return placeholder(whole.keys().size(), finalCalls, call, call.type());
  }

  private static <T> Expr placeholder(int first, List<T> all, T item, Type type) {
    if (!all.contains(item)) {
      all.add(item);
    }
    return new Expr.Ref(first + all.indexOf(item), type);
  }

  private Expr impossible(Type type) {
    possible = false;
    return new Expr.Constant(null, type);
  }

  private static AggregateCall like(AggregateCall call, String function) {
    return aggregate(function, call.filter(), call.arguments().getFirst());
  }

  private static AggregateCall aggregate(String function, @Nullable Expr filter, Expr value) {
    Expr.Call typed = Functions.resolve(function, Functions.Role.AGGREGATE, List.of(value));
    return new AggregateCall(function, typed.arguments(), false, filter, List.of(), typed.type());
  }

  private static Expr call(String function, Expr... arguments) {
    return Functions.resolve(function, Functions.Role.SCALAR, List.of(arguments));
  }
}
